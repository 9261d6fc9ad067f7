"""Work that goes over a whole board, cut into slices of a few lines, so that setting up keeps to any budget."""

from collections.abc import Callable, Generator
from typing import TypeAlias, TypeVar

Made = TypeVar("Made")
Making: TypeAlias = Generator[None, None, Made]  # it pauses after each slice, and returns what it has made

_SLICE = 15_000  # cells


def by_lines(side: int, work: Callable[..., object], *arguments: object) -> Making[None]:
    """Call `work(*arguments, first, last)` until all lines are done. A small board takes one call, and no pause."""
    lines = 1 + _SLICE // side
    for first in range(0, side, lines):
        if first:
            yield
        work(*arguments, first, min(side, first + lines))


def finish(making: Making[Made]) -> Made:
    """Make it without pausing."""
    while True:
        try:
            next(making)
        except StopIteration as end:
            made: Made = end.value
            return made
