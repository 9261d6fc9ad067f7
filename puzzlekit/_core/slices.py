"""Running a generator that works in slices, outside any strategy's run."""

from collections.abc import Generator
from contextlib import closing
from typing import TypeVar, cast

from puzzlekit._core.budget import Budget
from puzzlekit._core.signals import reliable_interrupts

Value = TypeVar("Value")

ENDLESS = 10**18  # steps, for work that only `within` stops


def within(slices: Generator[object, None, Value], budget: Budget) -> Value:
    """What `slices` returns. Raises TimeoutError if the `budget` is spent first."""
    with reliable_interrupts() as check_interrupt, closing(slices):
        try:
            while budget.spent < 1:
                next(slices)
                check_interrupt()
        except StopIteration as end:
            return cast(Value, end.value)
    raise TimeoutError
