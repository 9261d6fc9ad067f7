"""What a strategy may spend."""

from __future__ import annotations

import copy
import math
from collections.abc import Iterator
from dataclasses import dataclass

from puzzlekit._checks import real_number, whole_number
from puzzlekit._errors import InputError
from puzzlekit._jit.clock import now

DEFAULT_SECONDS = 10.0
MAX_THREADS = 256
_MAX_STEPS = 1e18


@dataclass
class _Meter:
    """What a run has used, shared by its budget and all parts of it."""

    started: float
    steps: int = 0


class Budget:
    """A run's allowance, in seconds or in steps, and the threads that it may use. Its clock starts when it is made.

    A strategy loops over `slices`, and a schedule reads `spent`. It then behaves alike under both kinds of budget.
    """

    def __init__(self, seconds: float | None = None, steps: int | None = None, threads: int = 1) -> None:
        if steps is None:
            seconds = DEFAULT_SECONDS if seconds is None else real_number("seconds", seconds)
        elif seconds is None:
            steps = whole_number("steps", steps, high=_MAX_STEPS)
        else:
            raise InputError("a budget is in seconds or in steps: give one, not both")
        self.seconds, self.steps = seconds, steps
        self.threads = whole_number("threads", threads, 1, MAX_THREADS)
        self._meter = _Meter(now())
        self._start, self._end = 0.0, float(seconds or steps or 0)

    @property
    def spent(self) -> float:
        """The fraction used so far, from 0 to 1."""
        used = self._used()
        return 1.0 if used >= self._end else (used - self._start) / (self._end - self._start)

    def slices(self, size: int) -> Iterator[int]:
        """Hand out `size` steps at a time, until the budget is spent. The last slice may be shorter."""
        size = whole_number("a slice's size", size, 1)
        while (left := self._end - self._used()) > 0:
            steps = size if self.steps is None else min(size, math.ceil(left))
            self._meter.steps += steps
            yield steps

    def part(self, fraction: float) -> Budget:
        """A budget for one stage of a strategy: this `fraction` of what is left. What it spends is spent here too."""
        part = copy.copy(self)
        part._start = self._used()
        part._end = min(self._end, part._start + fraction * (self._end - part._start))
        return part

    def _refund(self, steps: int) -> None:
        """Take back steps of the last slice that were not made."""
        self._meter.steps -= steps

    def _restart_clock(self) -> None:
        self._meter.started = now()

    def _used(self) -> float:
        return self._elapsed() if self.steps is None else self._meter.steps

    def _elapsed(self) -> float:
        return now() - self._meter.started

    def _seconds_left(self) -> float:
        return max(0.0, self._end - self._elapsed())
