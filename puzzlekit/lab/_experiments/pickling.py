"""Pack a strategy for a worker, with the user's own code inside: what runs there is what was fingerprinted here."""

import functools
import io
import linecache
import marshal
import uuid
from collections.abc import Callable, Collection
from types import CodeType, ModuleType
from typing import Any

import cloudpickle

from puzzlekit._core.strategy import Strategy
from puzzlekit._errors import InputError
from puzzlekit._jit.mistakes import is_library
from puzzlekit.lab._experiments.fingerprint import CACHED_FUNCTION, Fingerprint, is_numbas

_CALLER = uuid.uuid4().hex  # the name of a jitclass's type is unique only within its process
_made: dict[str, Any] = {}


def pack(strategy: Strategy, fingerprint: Fingerprint) -> bytes:
    """`strategy` as a pickle. Modules that hold something unpicklable are left for the worker to import."""
    try:
        return _pickle(strategy, fingerprint.digest, fingerprint.modules)
    except Exception:
        try:
            return _pickle(strategy, fingerprint.digest, ())
        except Exception as error:
            raise InputError(
                f"{strategy} cannot be sent to a worker ({error}): make that object inside the function instead"
            ) from None


def _pickle(strategy: Strategy, digest: str, modules: Collection[ModuleType]) -> bytes:
    added = [module for module in modules if module.__name__ not in cloudpickle.list_registry_pickle_by_value()]
    for module in added:
        cloudpickle.register_pickle_by_value(module)
    try:
        stream = io.BytesIO()
        _Pickler(stream, digest).dump_with_sources(strategy)
        return stream.getvalue()
    finally:
        for module in added:
            cloudpickle.unregister_pickle_by_value(module)


class _Call:
    """Is unpickled as what this call returns."""

    def __init__(self, function: Callable[..., Any], *arguments: object) -> None:
        self._recipe = function, arguments

    def __reduce__(self) -> Any:
        return self._recipe


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Also sends jitted functions and classes and cached functions as their code, and the text of the user's code."""

    def __init__(self, stream: io.BytesIO, digest: str) -> None:
        super().__init__(stream)
        self._digest = digest
        self._sources: dict[str, list[str]] = {}

    def dump_with_sources(self, strategy: Strategy) -> None:
        self.dump(_Call(_with_sources, strategy, self._sources))  # which are gathered while the strategy is pickled

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            if not is_library(value.co_filename):
                self._sources[value.co_filename] = linecache.getlines(value.co_filename)
            return marshal.loads, (marshal.dumps(value),)  # cloudpickle would drop the file's name
        if is_numbas(value) and (recipe := self._reduce_jitted(value)):
            return recipe
        if isinstance(value, CACHED_FUNCTION) and value.__module__ == "__main__":
            return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)

    def _reduce_jitted(self, value: Any) -> Any:
        """A worker compiles a function or class once for each key, which changes with all that it may call."""
        from numba import extending, types

        from puzzlekit._jit.native.jitclasses import recipe_of

        if extending.is_jitted(value):
            if is_library(value.py_func.__code__.co_filename) and "<locals>" not in value.__qualname__:
                return value.__qualname__
            state = value._reduce_states()
            return _jitted, (type(value), state | {"uuid": state["uuid"] + self._digest})
        recipe = recipe_of(value)
        if recipe and isinstance(value, types.ClassType):
            return _once, (_CALLER + value.name + self._digest, *recipe)
        return recipe


def _with_sources(strategy: Strategy, sources: dict[str, list[str]]) -> Strategy:
    """Let a mistake be shown with its line, though a notebook's cell is on no disk."""
    for file, lines in sources.items():
        linecache.cache[file] = sum(map(len, lines)), None, lines, file
    return strategy


def _jitted(kind: Any, state: dict[str, Any]) -> Any:
    return kind._rebuild(**state)


def _once(key: str, make: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    if key not in _made:
        _made[key] = make(*arguments)
    return _made[key]


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)
