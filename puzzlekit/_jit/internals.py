"""All that leans on numba's private names. `tests/jit/test_internals.py` says which of them a new numba has moved.

Importing this loads numba, and from then on the clock stands still whenever numba compiles.
"""

import functools
import gzip
import hashlib
import importlib
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from types import FunctionType
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import caching, compiler, entrypoints, event, registry, runtime, serialize
from numba.experimental import jitclass
from numba.experimental.jitclass.base import JitClassType

from puzzlekit._io.files import write_atomically
from puzzlekit._jit import clock

Recipe = tuple[Callable[..., Any], tuple[Any, ...]]  # as `__reduce__` gives it


class _ClockStopper(event.Listener):  # type: ignore[misc]
    def on_start(self, _: object) -> None:
        clock.stop()

    def on_end(self, _: object) -> None:
        clock.resume()


event.register("numba:compiler_lock", _ClockStopper())
entrypoints.init_all()  # numba would do these two at the first call of a function, and before it takes its lock
numba.typeof((np.empty(0),))


def jit(function: Callable[..., Any], options: dict[str, object]) -> Any:
    """numba's dispatcher for `function`, or None if compiling is turned off."""
    return None if numba.config.DISABLE_JIT else numba.njit(**options)(function)


def type_of_intrinsic(intrinsic: object) -> Any:
    registry.cpu_target.typing_context.refresh()
    return registry.cpu_target.typing_context.resolve_value_type(intrinsic)


def forget_machine_code(dispatcher: Any) -> None:
    """Have a jitted function compiled anew when it is next called. Unlike `recompile`, this cannot fail."""
    if getattr(dispatcher, "overloads", None):
        dispatcher._make_finalizer()()
        dispatcher._reset_overloads()
        dispatcher.disable_compile(False)


def seed_compiled_code(first: int, second: int) -> None:
    """Seed this thread's `random` and `np.random` in jitted functions, which are apart from Python's."""
    helpers: Any = importlib.import_module("numba._helperlib")
    helpers.rnd_seed(helpers.rnd_get_py_state_ptr(), first)
    helpers.rnd_seed(helpers.rnd_get_np_state_ptr(), second)


def attach_cache(dispatcher: Any, *settings: Any) -> None:
    """Keep what `dispatcher` compiles on disk. The `settings` are the fields of `_Cache`."""
    dispatcher._cache = _Cache(*settings)


@dataclass
class _Cache(caching.NullCache):  # type: ignore[misc]
    """A file for each kernel, signature and machine, which holds its own name. gzip adds a checksum.

    There is no index and a file is replaced whole, so writers need no lock. A file with any fault is a miss.
    """

    function: Any
    sources: str  # a hash of all that the function may call or read
    folder: Callable[[], Path]
    on_miss: Callable[[], None]

    def load_overload(self, signature: Any, context: Any) -> Any:
        runtime.rtsys.initialize(context)  # numba's own cache also loads all that compiling needs: half a second
        if _takes_a_function(signature):
            return None
        path = self._path(signature, context)
        with suppress(Exception):
            name, parts = pickle.loads(gzip.decompress(path.read_bytes()))
            if name == path.name:
                return compiler.CompileResult._rebuild(context, *parts)
        self.on_miss()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if not (compiled.library.has_dynamic_globals or _takes_a_function(signature)):  # good only in this process
            path = self._path(signature, compiled.target_context)
            with suppress(OSError):
                write_atomically(path, gzip.compress(serialize.dumps((path.name, compiled._reduce())), compresslevel=0))

    def _path(self, signature: Any, context: Any) -> Path:
        code, closure = self.function.__code__, [cell.cell_contents for cell in self.function.__closure__ or ()]
        place = code.co_filename, code.co_firstlineno  # machine code holds it, for tracebacks: copies cannot share
        kernel = self.sources, self.function.__module__, place, serialize.dumps(closure), signature
        versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
        settings = context.codegen().magic_tuple(), numba.config.BOUNDSCHECK, numba.config.OPT
        key = hashlib.sha256(repr((kernel, versions, settings)).encode()).hexdigest()[:24]
        return self.folder() / f"{code.co_name}-{key}.kernel"


def _takes_a_function(signature: Any) -> bool:
    return "Dispatcher(" in str(signature)


def recipe_of(value: Any) -> Recipe | None:
    """How to make `value` again from its source, if it is a jitted function or has to do with a jitclass."""
    if numba.extending.is_jitted(value):
        options = value.targetoptions | {"locals": value.locals}
        return _jitted, (value.py_func, [] if value._can_compile else value.nopython_signatures, options)
    if isinstance(value, numba.types.ClassType):
        return _class_type, (value.class_name, _members(value), dict(value.struct))
    if isinstance(value, numba.types.ClassInstanceType):
        return getattr, (value.class_type, "instance_type")
    if isinstance(value, JitClassType):
        return _class, (value.class_type,)
    kind = getattr(type(value), "_numba_type_", None)
    if isinstance(kind, numba.types.ClassInstanceType):
        return _instance, (kind.class_type, {field: getattr(value, field) for field in kind.struct})
    return None


def _jitted(function: Callable[..., Any], signatures: list[Any], options: dict[str, Any]) -> Any:
    return numba.jit(signatures or None, **options)(function)


def _members(kind: Any) -> dict[str, Any]:
    """Those of the plain class that a jitclass was made from, which is its base."""
    members = {name: member for base in _class(kind).__mro__[:0:-1] for name, member in vars(base).items()}
    members.pop("__annotate_func__", None)  # on Python 3.14, numba takes a class's annotations for a method
    return {name: one for name, one in members.items() if isinstance(one, FunctionType | staticmethod | property)}


def _class_type(name: str, members: dict[str, Any], fields: dict[str, Any]) -> Any:
    class Base:
        """Has what only a class statement gives, and numba expects from Python 3.13 on, such as `__firstlineno__`."""

    return jitclass(type(name, (Base,), members), fields).class_type


def _class(kind: Any) -> Any:
    """The jitclass that has this type. Only numba's table of annotations leads back to it."""
    return next(made for made, other in numba.extending.as_numba_type.lookup.items() if other == kind.instance_type)


def _instance(kind: Any, fields: dict[str, Any]) -> Any:
    instance = _blank_maker(kind)()
    for name, value in fields.items():
        setattr(instance, name, value)
    return instance


@functools.cache
def _blank_maker(kind: Any) -> Any:
    """A function that makes an instance with zeroed fields. It is compiled while `__init__` does nothing."""
    made, initialise = _class(kind), kind.jit_methods["__init__"]
    kind.jit_methods["__init__"] = numba.njit(lambda self: None)
    try:
        return numba.njit(())(lambda: made())
    finally:
        kind.jit_methods["__init__"] = initialise
