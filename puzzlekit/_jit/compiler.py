"""The decorators that turn Python functions into machine code."""

import functools
import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs

Function = TypeVar("Function", bound=Callable[..., Any])

# Without numba's runtime (_nrt) a function cannot allocate, but neither does it count references to the arrays that
# it is passed, which would make the inner loops ten times slower. numba cannot type `:=` in a kernel's condition.
_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, cannot allocate, and is cached on disk.

    It should return a scalar: an interrupt that lands while a tuple is being returned surfaces as SystemError.
    """
    compiled = numba.njit(**_OPTIONS)(function)
    usual_folder = numba.config.CACHE_DIR
    folder = _cache_folder(Path(function.__code__.co_filename).parent)
    if folder is not None:
        numba.config.CACHE_DIR = str(folder)
        try:
            compiled.enable_caching()
        finally:
            numba.config.CACHE_DIR = usual_folder
    return cast(Function, compiled)


def inline(function: Function) -> Function:
    """Compile a helper into the kernels that call it. Python itself must not call it."""
    return cast(Function, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))


def open_kernel(function: Function) -> Function:
    """Compile a function that both Python and other kernels can call. It releases the GIL, and cannot allocate."""
    return cast(Function, numba.njit(forceinline=True, **_OPTIONS)(function))


@functools.cache
def _cache_folder(sources: Path) -> Path | None:
    """Where to cache the kernels defined in `sources`, or None if nothing can be written.

    numba notices an edit only in a kernel's own file. So the folder is named by a hash of all that the kernel may
    call: the files beside it, and those of this package.
    """
    digest = hashlib.sha256()
    for file in sorted({*sources.glob("*.py"), *Path(__file__).parent.glob("*.py")}):
        digest.update(file.read_bytes())
    folder = Path(numba.config.CACHE_DIR or platformdirs.user_cache_dir("puzzlekit")) / digest.hexdigest()[:16]
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None
