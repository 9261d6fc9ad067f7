"""Compiled kernels on disk: a file for each kernel, signature and machine, which holds its own checksum.

There is no index and a file is replaced whole, so writers need no lock. Whatever is wrong with a file, it is a miss.
"""

import hashlib
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import caching, compiler, runtime, serialize

from puzzlekit._io.files import write_atomically
from puzzlekit._jit.sources import cache_folder

_CHECKSUM = 32  # bytes


def attach_cache(dispatcher: Any, function: Any, sources: str, on_miss: Callable[[], None]) -> None:
    """Cache what `dispatcher` makes of `function`, for as long as the hash of its `sources` stays the same."""
    dispatcher._cache = _Cache(function, sources, on_miss)


class _Cache(caching.NullCache):  # type: ignore[misc]
    def __init__(self, function: Any, sources: str, on_miss: Callable[[], None]) -> None:
        self._function, self._sources, self._on_miss = function, sources, on_miss

    def load_overload(self, signature: Any, context: Any) -> Any:
        runtime.rtsys.initialize(context)  # numba's own cache also loads all that compiling needs: half a second
        path = self._path(signature, context)
        with suppress(Exception):
            content = path.read_bytes()
            if content[:_CHECKSUM] == _checksum(path, content[_CHECKSUM:]):
                return compiler.CompileResult._rebuild(context, *pickle.loads(content[_CHECKSUM:]))
        self._on_miss()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if not compiled.library.has_dynamic_globals:  # addresses that hold only in this process
            path, content = self._path(signature, compiled.target_context), serialize.dumps(compiled._reduce())
            with suppress(OSError):
                write_atomically(path, _checksum(path, content) + content)

    def _path(self, signature: Any, context: Any) -> Path:
        code, closure = self._function.__code__, [cell.cell_contents for cell in self._function.__closure__ or ()]
        place = code.co_filename, code.co_firstlineno  # machine code holds it, for tracebacks: copies cannot share
        kernel = self._sources, self._function.__module__, place, serialize.dumps(closure), signature
        versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
        settings = context.codegen().magic_tuple(), numba.config.BOUNDSCHECK, numba.config.OPT
        key = hashlib.sha256(repr((kernel, versions, settings)).encode()).hexdigest()[:24]
        return cache_folder() / f"{code.co_name}-{key}.kernel"


def _checksum(path: Path, content: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + content).digest()
