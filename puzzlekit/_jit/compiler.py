"""The decorators that turn Python functions into machine code. numba is imported when the first of them is needed.

Under NUMBA_DISABLE_JIT=1, and inside `plain.uncompiled`, the same functions run as plain Python.
"""

from __future__ import annotations

import functools
import hashlib
import inspect
import os
import pkgutil
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast, overload

from puzzlekit._errors import InputError
from puzzlekit._io.progress import notify
from puzzlekit._jit import clock, plain
from puzzlekit._jit.mistakes import is_numbas

Function = TypeVar("Function", bound=Callable[..., Any])

# Without numba's runtime (_nrt) a function cannot allocate, but neither does it count references to the arrays that
# it is passed, which would make the inner loops ten times slower. numba cannot type `:=` in a kernel's condition.
_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^ *(?:from|import) (puzzlekit[\w.]*)(?: import (\([^)]*|.*))?", re.MULTILINE)

_first_job = iter([True])
_has_one_job = False
_first_read: dict[Path, bytes] = {}


# Called when a kernel is not in the cache. A worker replaces it, so that its caller explains the wait.
note_compiling: Callable[[], None] = functools.cache(
    lambda: notify("Compiling kernels. This is off the clock, and later runs find them in the cache.")
)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, cannot allocate, and is cached on disk.

    It should return a scalar: an interrupt that lands while a tuple is being returned surfaces as SystemError.
    """
    return cast(Function, Kernel(function))


def inline(function: Function) -> Function:
    """Compile a helper into the kernels that call it. Python itself should not call it."""
    return cast(Function, functools.update_wrapper(_Inline(function), function))


def intrinsic(function: Function) -> Function:
    """Mark a function as the plain twin of its namesake in `llvm`, which compiled code uses."""
    return cast(Function, functools.update_wrapper(_Intrinsic(function), function))


def raiser(function: Function) -> Function:
    """Compile a helper that raises an exception with numbers in it, which takes an allocation. Pass it no array."""
    return cast(Function, Kernel(function, _nrt=True, no_cpython_wrapper=True))


def public(function: Function) -> Function:
    """Compile a helper that a user calls, from Python or from compiled code."""
    return cast(Function, Public(function, forceinline=True))


@overload
def open_kernel(function: Function, *, boundscheck: bool = True) -> Function: ...
@overload
def open_kernel(*, boundscheck: bool = True) -> Callable[[Function], Function]: ...
def open_kernel(function: Callable[..., Any] | None = None, *, boundscheck: bool = True) -> Any:
    """Compile a function of your own with numba. Python and other kernels can call it.

    It releases the GIL and cannot allocate, so make its arrays in Python and pass them in. Before each run it is
    compiled again if a global or a helper that it uses has changed. With NUMBA_DISABLE_JIT=1 it runs as plain Python,
    which a debugger can step through.

    Parameters
    ----------
    boundscheck
        Whether an index past the end of an array raises IndexError. For timing, write `@kernel(boundscheck=False)`.

    Examples
    --------
    >>> @pk.sudoku.kernels.kernel
    ... def double(number):
    ...     return 2 * number
    >>> double(21)
    42
    """
    if function is None:
        return functools.partial(open_kernel, boundscheck=boundscheck)
    return UserKernel(function, boundscheck=bool(boundscheck))


def expect_one_job() -> None:
    """Say that this process has only one run to make, so that a small one is not worth loading numba for."""
    global _has_one_job
    _has_one_job = True


def may_skip_compiling() -> bool:
    """Whether a small job should run uncompiled: the only job of a command, or the first one of a newcomer."""
    is_first = next(_first_job, False) and "numba" not in sys.modules
    return is_first and (_has_one_job or not any(cache_folder().glob("*.kernel")))


def cache_folder() -> Path:
    """Where compiled kernels are kept."""
    import platformdirs

    return Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("puzzlekit"))


def _compile(function: Callable[..., Any], **options: bool) -> Any:
    with clock.stopped():
        from puzzlekit._jit.internals import jit

        return jit(function, _OPTIONS | options) or functools.partial(plain.run, function)


class _Lazy:
    """Stands for a function in compiled code, where numba goes by the `_numba_type_` of what it does not know."""

    __qualname__: str
    compiled: Any

    @property
    def _numba_type_(self) -> Any:
        return self.compiled._numba_type_

    def __reduce__(self) -> Any:
        return self.__qualname__

    def __repr__(self) -> str:
        return f"<kernel {self.__qualname__}>"


class _Inline(_Lazy, functools.partial[Any]):
    @functools.cached_property
    def compiled(self) -> Any:
        return _compile(self.func, forceinline=True, no_cpython_wrapper=True)


class _Intrinsic(_Lazy, functools.partial[Any]):
    @functools.cached_property
    def _numba_type_(self) -> Any:
        from puzzlekit._jit.internals import type_of_intrinsic

        return type_of_intrinsic(pkgutil.resolve_name(f"puzzlekit._jit.llvm:{self.func.__name__}"))


class Kernel(_Lazy):
    """A function that Python may call. It is compiled, with these `options` of numba's, when first needed."""

    def __init__(self, function: Callable[..., Any], **options: bool) -> None:
        functools.update_wrapper(self, function)
        self.py_func, self._options = function, options
        self._sources = source_hash(function.__code__.co_filename)  # now, before an edit that is not loaded

    @functools.cached_property
    def compiled(self) -> Any:
        compiled = _compile(self.py_func, **self._options)
        from puzzlekit._jit.internals import attach_cache

        attach_cache(compiled, self.py_func, self._sources, cache_folder, lambda: note_compiling())
        return compiled

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        """Compiled code does not say where it failed. So name the user's kernel that was called, or was passed."""
        try:
            return plain.run(self.py_func, *arguments, **named) if plain.is_on() else self.compiled(*arguments, **named)
        except (IndexError, ValueError) as error:
            if own := next((one for one in (self, *arguments) if isinstance(one, UserKernel)), None):
                error.args = (f"{error}, in the kernel {own.py_func.__name__} or in one that it calls",)
            raise


class Public(Kernel):
    """A helper that users call. It compiles for all that it is meant for, so if it does not, the call is wrong."""

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        try:
            return super().__call__(*arguments, **named)
        except Exception as error:
            if not is_numbas(error):
                raise
        wanted = ", ".join(inspect.signature(self.py_func).parameters)
        given = ", ".join(type(one).__name__ for one in (*arguments, *named.values()))
        raise InputError(f"kernels.{self.__qualname__} takes ({wanted}), but got ({given})")


class UserKernel(Kernel):
    """A user's function. It is not cached on disk, and a copy for a worker is made from the function."""

    def __init__(self, function: Callable[..., Any], boundscheck: bool) -> None:
        functools.update_wrapper(self, function)
        self.py_func, self.boundscheck = function, boundscheck
        self.start_afresh()

    def start_afresh(self) -> None:
        """To numba it is then another function, so a kernel that gets it as an argument is compiled anew too."""
        self.compiled = _compile(self.py_func, forceinline=True, boundscheck=self.boundscheck)

    def __reduce__(self) -> Any:
        return UserKernel, (self.py_func, self.boundscheck)


def source_hash(file: str) -> str:
    """A hash of `file` and of the kit's files that it imports, directly or not. numba would look only at the first."""
    files, digest = [Path(file), Path(__file__).with_name("llvm.py")], hashlib.sha256()
    for each in files:
        hashed, imported = _read(each, each.stat().st_mtime_ns)
        digest.update(_first_read.setdefault(each, hashed) + hashed)  # after an edit, either may be what is loaded
        files += [other for other in imported if other not in files]
    return digest.hexdigest()


@functools.cache
def _read(file: Path, _modified: int) -> tuple[bytes, list[Path]]:
    """The hash of a file, and the kit's files that it imports."""
    content, candidates = file.read_bytes(), []
    for module, names in _IMPORT.findall(content.decode(errors="replace")):
        path = _ROOT.joinpath(*module.split("."))
        inside = re.findall(r"\w+", f"__init__ {names}") if path.is_dir() else ()
        candidates += [path.with_suffix(".py"), *(path / f"{name}.py" for name in inside)]
    return hashlib.sha256(content).digest(), [path for path in dict.fromkeys(candidates) if path.is_file()]
