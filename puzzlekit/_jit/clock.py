"""A clock that stands still while numba compiles or loads a function, be it the kit's or a user's."""

import gc
import time
from typing import Any

import numba
import numpy as np
from numba.core import entrypoints, event

from puzzlekit._io.progress import notify

_LONG = 0.1  # seconds


class _Compilations(event.Listener):  # type: ignore[misc]
    """Adds up the time for which some thread holds or awaits numba's compiler lock."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self.depth = 0
        self.since = 0.0

    def on_start(self, _: Any) -> None:
        if self.depth == 0:
            self.since = time.perf_counter()
        self.depth += 1

    def on_end(self, _: Any) -> None:
        if self.depth == 1:
            if time.perf_counter() - self.since > _LONG:
                gc.collect()  # or the collection that the compiler has made due would land on the clock
            self.seconds += time.perf_counter() - self.since
        self.depth -= 1


class _FirstRunNotice(event.Listener):  # type: ignore[misc]
    """Explains the wait, once, when one of the kit's kernels is not in the cache."""

    told = False

    def on_start(self, compilation: Any) -> None:
        function = compilation.data["dispatcher"]
        if not self.told and function.__module__.startswith("puzzlekit.") and function.stats.cache_path:
            self.told = True
            notify("Compiling kernels. This is off the clock, and later runs find them in the cache.")

    def on_end(self, _: Any) -> None:
        pass


# numba would do these at the first call of a kernel, and before it takes its lock.
entrypoints.init_all()
numba.typeof((np.empty(0),))

_compilations = _Compilations()
event.register("numba:compiler_lock", _compilations)
event.register("numba:compile", _FirstRunNotice())


def now() -> float:
    """Seconds since an arbitrary moment, not counting compilation."""
    return (_compilations.since if _compilations.depth else time.perf_counter()) - _compilations.seconds
