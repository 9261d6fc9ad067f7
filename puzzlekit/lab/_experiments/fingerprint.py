"""Hashes of the code that a run depends on, which are the same in every process and change when the code does."""

import copyreg
import dis
import functools
import hashlib
import importlib.util
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import numpy as np

from puzzlekit._core.strategy import Strategy
from puzzlekit._errors import InputError
from puzzlekit._io.names import short_hash
from puzzlekit._jit.mistakes import is_library

CACHED_FUNCTION = type(functools.cache(len))

_CLASS_BOOKKEEPING = {"_abc_impl", "__dict__", "__weakref__", "__slotnames__", "__firstlineno__", "__module__"}


def is_numbas(value: object) -> bool:
    """Whether numba made `value`. If so it is loaded, and asking does not load it."""
    return str(type(value).__module__).startswith("numba.")


def _is_own_module(module: ModuleType) -> bool:
    """Whether `module` is a notebook, or Python source that the user may edit."""
    file = getattr(module, "__file__", None) or ""
    return module.__name__ == "__main__" or (file.endswith(".py") and not is_library(file))


class Fingerprint:
    """A hash of a strategy and of all that it reaches: code, options, defaults, closures, globals and helpers.

    What belongs to a library counts by its name. Line numbers, comments and file names do not count.
    """

    def __init__(self, strategy: Strategy) -> None:
        self.modules: set[ModuleType] = set()  # the user's own, which a worker may not have
        self._met: dict[int, tuple[object, str]] = {}  # holds each value, so that its id is not used again
        files = [_file_hash(word) for word in strategy.command or ()]
        try:
            self.digest = self._hash((strategy.name, strategy.base, strategy.options, files))
        except RecursionError:
            raise InputError(f"{strategy.name} uses something nested too deeply: make it inside the function") from None

    def functions(self) -> list[FunctionType]:
        """The user's own functions that it reaches."""
        met = (value for value, _ in self._met.values())
        return [one for one in met if isinstance(one, FunctionType) and not is_library(one.__code__.co_filename)]

    def _hash(self, value: Any) -> str:
        if value is None or type(value) in (bool, int, float, complex, str, bytes):
            return repr(value)
        if id(value) not in self._met:
            self._met[id(value)] = value, "a cycle"
            self._met[id(value)] = value, short_hash(type(value).__name__, *map(self._hash, self._parts(value)))
        return self._met[id(value)][1]

    def _parts(self, value: Any) -> Any:
        """The values that make `value` what it is."""
        if type(value) in (tuple, list):
            return value
        if type(value) in (dict, MappingProxyType):
            return list(value.items())
        if isinstance(value, set | frozenset):
            return sorted(map(self._hash, value))
        if not isinstance(value, type) and hasattr(type(value), "as_input") and hasattr(value, "digest"):  # an instance
            return [value.digest]
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            return str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).digest()
        if isinstance(value, CodeType):
            return _code_parts(value)
        if isinstance(value, FunctionType):
            return self._function_parts(value)
        if isinstance(value, ModuleType):
            return _public_names(value) if self._is_own(value.__name__) else [value.__name__]
        if is_numbas(value) and (parts := _numba_parts(value)):
            return parts
        if isinstance(value, type):
            return _class_parts(value) if self._is_own(value.__module__) else (value.__module__, value.__qualname__)
        return _wrapper_parts(value) or _pickled_parts(value)

    def _function_parts(self, function: FunctionType) -> Any:
        code, names = function.__code__, function.__globals__
        closure = list(_closure_values(function))
        if is_library(code.co_filename):
            return function.__module__, function.__qualname__, closure, getattr(function, "__wrapped__", None)
        self._is_own(function.__module__)
        used = {name: names[name] for name in sorted(names_in(code, "LOAD_GLOBAL", "LOAD_NAME")) if name in names}
        imported = [_import_hashes(name) for name in sorted(names_in(code, "IMPORT_NAME"))]
        return code, function.__defaults__, function.__kwdefaults__, vars(function), closure, used, imported

    def _is_own(self, module_name: str) -> bool:
        module = sys.modules.get(module_name)
        if module is not None and _is_own_module(module):
            self.modules.add(module)
        return module in self.modules


def _code_parts(code: CodeType) -> Any:
    shape = code.co_argcount, code.co_kwonlyargcount, code.co_flags, code.co_exceptiontable
    return code.co_code, code.co_consts, code.co_names, code.co_varnames, shape


def _closure_values(function: FunctionType) -> Iterator[object]:
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # the variable has no value yet
            yield cell.cell_contents


def names_in(code: CodeType, *operations: str) -> set[str]:
    """The names that these `operations` take, in `code` and in the functions inside it."""
    inner = (names_in(constant, *operations) for constant in code.co_consts if isinstance(constant, CodeType))
    return {step.argval for step in dis.get_instructions(code) if step.opname in operations}.union(*inner)


def _import_hashes(module_name: str) -> list[str | None]:
    """The hashes of the user's files behind an import in a function's body, which a worker makes from its disk."""
    try:
        spec = importlib.util.find_spec(module_name.partition(".")[0])
    except (ImportError, ValueError):
        return []
    if spec is None or not spec.has_location or is_library(str(spec.origin)):
        return []
    files = [file for folder in spec.submodule_search_locations or () for file in Path(folder).rglob("*.py")]
    return [_file_hash(str(file)) for file in sorted(files) or [Path(str(spec.origin))]]


def _public_names(module: ModuleType) -> Any:
    return [(name, value) for name, value in vars(module).items() if not name.startswith("__")]


def _class_parts(cls: type) -> Any:
    return (
        cls.__name__,
        cls.__bases__,
        {name: item for name, item in vars(cls).items() if name not in _CLASS_BOOKKEEPING},
    )


def _numba_parts(value: Any) -> Any:
    """What stands behind a jitted function or class, or a type, whose pickle differs in every process."""
    from numba import types

    from puzzlekit._jit.native.jitclasses import recipe_of

    if recipe := recipe_of(value):
        return recipe[1]
    if isinstance(value, types.Type):
        inner = [part for part in vars(value).values() if isinstance(part, types.Type) and part is not value]
        return re.sub(r"#\w+|0x\w+", "", str(value)), [part for part in inner if recipe_of(part)]
    return (value.__wrapped__, getattr(value, "targetoptions", None)) if hasattr(value, "__wrapped__") else None


def _wrapper_parts(value: Any) -> Any:
    """What stands behind a cached function or a method's decorator, neither of which pickles as its code."""
    if isinstance(value, property):
        return value.fget, value.fset
    if isinstance(value, functools.cached_property):
        return [value.func]
    if isinstance(value, CACHED_FUNCTION | staticmethod | classmethod):
        return [value.__wrapped__]
    return None


def _pickled_parts(value: Any) -> Any:
    """What pickle would save of `value`. Locks, open files and the like have only their type to go by."""
    reducer = copyreg.dispatch_table.get(type(value))
    try:
        recipe = reducer(value) if reducer else value.__reduce_ex__(4)
    except Exception:
        return [type(value)]
    if isinstance(recipe, str):
        return [recipe]
    return [list(part) if isinstance(part, Iterator) else part for part in recipe]


def _file_hash(word: str) -> str | None:
    """The hash of the file that a word of a command names, on its own or as in `--model=FILE`."""
    for name in (word, word.partition("=")[2]):
        with suppress(OSError, ValueError):
            if Path(name).is_file():
                with Path(name).open("rb") as file:
                    return hashlib.file_digest(file, "sha256").hexdigest()
    return None
