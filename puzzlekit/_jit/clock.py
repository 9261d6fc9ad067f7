"""A clock that stands still while numba is imported, or compiles or loads a function, be it the kit's or a user's."""

import gc
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from typing import Any

_LONG = 0.1  # seconds


class _Stops:
    """Adds up the time for which some thread has the clock stopped. numba calls it as a listener to its lock."""

    seconds = 0.0
    depth = 0
    since = 0.0

    def on_start(self, _: object = None) -> None:
        if self.depth == 0:
            self.since = time.perf_counter()
        self.depth += 1

    def on_end(self, _: object = None) -> None:
        try:
            if self.depth == 1 and time.perf_counter() - self.since > _LONG:
                gc.collect()  # or the collection that the compiler has made due would land on the clock
        finally:
            if self.depth == 1:
                self.seconds += time.perf_counter() - self.since
            self.depth -= 1


_stops = _Stops()


def now() -> float:
    """Seconds since an arbitrary moment, not counting compilation."""
    return (_stops.since if _stops.depth else time.perf_counter()) - _stops.seconds


@contextmanager
def stopped() -> Iterator[None]:
    """Keep the block off the clock."""
    _stops.on_start()
    try:
        yield
    finally:
        _stops.on_end()


def set_back(seconds: float) -> None:
    """Take off the clock the time that has just gone into work which was then undone."""
    _stops.seconds += seconds


def _listen() -> None:
    import numba
    import numpy as np
    from numba.core import entrypoints, event

    listener = type("Stops", (event.Listener,), {"on_start": _stops.on_start, "on_end": _stops.on_end})
    event.register("numba:compiler_lock", listener())
    # numba would do these at the first call of a function, and before it takes its lock.
    entrypoints.init_all()
    numba.typeof((np.empty(0),))


class _NumbaFinder:
    """Notices the import of numba, whoever makes it: a user's strategy may compile before the clock is next read."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name != "numba":
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        spec: Any = next(filter(None, (finder.find_spec(name, path, target) for finder in later)), None)
        if spec is not None:
            execute = spec.loader.exec_module

            def execute_and_listen(module: Any) -> None:
                with stopped():
                    execute(module)
                    _listen()

            spec.loader.exec_module = execute_and_listen
        return spec  # type: ignore[no-any-return]


if "numba" in sys.modules:
    _listen()
else:
    sys.meta_path.insert(0, _NumbaFinder())
