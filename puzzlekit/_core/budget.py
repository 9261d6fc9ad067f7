"""What a strategy may spend, and what a run has used and recorded."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias, TypeVar, cast

from puzzlekit._core.checks import real_number, whole_number
from puzzlekit._core.machine import cores
from puzzlekit._core.signals import reliable_interrupts
from puzzlekit._errors import InputError, Undecided
from puzzlekit._jit.clock import now

if TYPE_CHECKING:
    from puzzlekit._core.problem import Impossible, Instance

Record: TypeAlias = dict[str, float]  # `seconds`, `steps`, and the numbers of one call of `Budget.record`
Value = TypeVar("Value")

DEFAULT_SECONDS = 10.0
MAX_THREADS = 256
ENDLESS = 10**18  # steps, for work that only `within` stops

_MOST_ROWS = 1000  # records for each set of names
_MOST_SETS = 50


class Budget:
    """A run's allowance, in seconds or in steps. Its clock starts when it is made.

    A strategy loops over `slices`, and a schedule reads `spent`. It then behaves alike under both kinds of budget.

    Parameters
    ----------
    seconds, steps
        One of the two; 10 seconds by default.
    threads
        How many the strategy may use. It is lowered to the number of cores.

    Examples
    --------
    >>> list(pk.sudoku.Budget(steps=25).slices(10))
    [10, 10, 5]
    """

    def __init__(self, seconds: float | None = None, steps: int | None = None, threads: int = 1) -> None:
        if steps is None:
            seconds = DEFAULT_SECONDS if seconds is None else real_number("seconds", seconds)
        elif seconds is None:
            steps = whole_number("steps", steps, high=ENDLESS)
        else:
            raise InputError("a budget is in seconds or in steps: give one, not both")
        self.seconds, self.steps = seconds, steps
        self.threads = 1 if whole_number("threads", threads, 1, MAX_THREADS) == 1 else min(int(threads), cores())
        self._meter = Meter(now())
        self._start, self._end = 0.0, float(seconds or steps or 0)

    @property
    def spent(self) -> float:
        """The fraction used so far, from 0 to 1. In steps, it grows only as slices are taken or the strategy yields."""
        used = self._used()
        return 1.0 if used >= self._end else (used - self._start) / (self._end - self._start)

    def slices(self, size: int) -> Iterator[int]:
        """Hand out `size` steps at a time, until the budget is spent. The last slice may be shorter."""
        size, meter = whole_number("a slice's size", size, 1), self._meter
        while (left := self._end - self._used()) > 0:
            steps = min(size, meter.largest_slice, size if self.steps is None else math.ceil(left))
            meter.steps, meter.slices = meter.steps + steps, meter.slices + 1
            yield steps

    def refund(self, steps: int) -> None:
        """Give back the steps of the last slice that were not made, so that the run reports those that were."""
        self._meter.steps -= int(real_number("a refund of steps", steps, 0, self._meter.steps))

    def part(self, fraction: float) -> Budget:
        """A budget for one stage of a strategy: this `fraction` of what is left. What it spends is spent here too."""
        fraction, part = real_number("the fraction of a budget", fraction, 0, 1), copy.copy(self)
        part._start = self._used()
        part._end = min(self._end, part._start + fraction * (self._end - part._start))
        return part

    def record(self, **numbers: float) -> None:
        """Note numbers of your own, as in `budget.record(temperature=t)`. They come back in `result.records`."""
        meter, names = self._meter, tuple(numbers)
        for name, number in numbers.items():
            if name in ("seconds", "steps", "board", "strategy", "seed", "run"):
                raise InputError(f"budget.record cannot take {name}, which is a column of its own: rename it")
            if not hasattr(number, "__float__") or getattr(number, "shape", None):
                raise InputError(f"budget.record takes single numbers, but {name} is of type {type(number).__name__}")
        if names not in meter.series and len(meter.series) == _MOST_SETS:
            raise InputError(f"budget.record takes at most {_MOST_SETS} different sets of names in one run")
        # Every `stride`-th call is kept, and the last. The stride doubles whenever there are too many.
        rows = meter.series.setdefault(names, {})
        call = next(reversed(rows), -1) + 1
        stride = 1 << (call // _MOST_ROWS).bit_length()
        for earlier in list(rows) if call % _MOST_ROWS == 0 else [call - 1]:
            if earlier % stride:
                del rows[earlier]
        rows[call] = {"seconds": meter.seconds, "steps": meter.steps} | {name: float(numbers[name]) for name in names}

    def _used(self) -> float:
        return self._meter.seconds if self.steps is None else self._meter.steps


@dataclass
class Meter:
    """What a run has used and learned. A budget and its parts, and so a run's stages, share one."""

    started: float
    steps: int = 0
    slices: int = 0  # how many were handed out
    largest_slice: int = ENDLESS  # lowered to watch a run closely
    has_steps: bool = True  # false if another process has made steps that it has not reported
    series: dict[tuple[str, ...], dict[int, Record]] = field(default_factory=dict)  # for each set of names, by call
    hints: list[str] = field(default_factory=list)
    gap: float = math.inf  # after the best gain of the run or of any stage
    fault: str = ""  # the rule that an answer has broken, until a valid gain follows
    staged: tuple[object, str] = (None, "")  # a stage's latest answer, and its method; "" if none has run
    proofs: dict[Instance, tuple[Impossible, float]] = field(default_factory=dict)  # and when each came

    @property
    def seconds(self) -> float:
        return now() - self.started

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Keep the block off the clock."""
        before = now()
        try:
            yield
        finally:
            self.started += now() - before

    def records(self) -> list[Record]:
        """All that was kept, in order of time."""
        rows = [row for series in list(self.series.values()) for row in list(series.values())]
        return sorted(rows, key=lambda row: row["seconds"])


def meter_of(budget: Budget) -> Meter:
    """The meter, which is kept out of the public names of a budget."""
    return budget._meter


def allowance(budget: Budget) -> float:
    """The seconds or steps of a budget, or of a part of one."""
    return budget._end - budget._start


def deadline(seconds: float) -> float:
    """When an answer becomes late. A strategy needs a moment after its budget to hand in its last one."""
    return 1.1 * seconds + 0.1


def within(
    slices: Generator[object, None, Value], budget: Budget, name: str = "", so_far: Callable[[], str] = lambda: "no end"
) -> Value:
    """What a generator that works in `slices` returns. If the `budget` is spent first, say what there is `so_far`."""
    with reliable_interrupts() as check_interrupt, closing(slices):
        try:
            while budget.spent < 1:
                next(slices)
                check_interrupt()
        except StopIteration as end:
            return cast(Value, end.value)
    raise Undecided(f"{name}: undecided after {budget.seconds or 0:g} s, with {so_far()}")
