"""Pack a strategy for a worker, with the user's own code inside: what runs there is what was fingerprinted here."""

import functools
import io
from collections.abc import Callable, Collection
from types import ModuleType
from typing import Any

import cloudpickle
from numba.core.dispatcher import Dispatcher

from puzzlekit._core.strategy import Strategy
from puzzlekit._errors import InputError
from puzzlekit.lab._experiments.fingerprint import CACHED_FUNCTION, Fingerprint, is_library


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
        _Pickler(stream, digest).dump(strategy)
        return stream.getvalue()
    finally:
        for module in added:
            cloudpickle.unregister_pickle_by_value(module)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Also sends jitted and cached functions as their code."""

    def __init__(self, stream: io.BytesIO, digest: str) -> None:
        super().__init__(stream)
        self._digest = digest

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Dispatcher):
            return self._reduce_jitted(value)
        if isinstance(value, CACHED_FUNCTION) and value.__module__ == "__main__":
            return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)

    def _reduce_jitted(self, function: Any) -> Any:
        if is_library(function.py_func.__code__.co_filename) and "<locals>" not in function.__qualname__:
            return function.__qualname__
        # A worker compiles a function once for each uuid, and must do so again when one of its helpers has changed.
        state = function._reduce_states()
        state["uuid"] += self._digest
        return _jitted, (type(function), state)


def _jitted(kind: Any, state: dict[str, Any]) -> Any:
    return kind._rebuild(**state)


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)
