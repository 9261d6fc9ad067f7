"""What a strategy may yield to the driver."""

from collections.abc import Generator
from typing import NamedTuple, TypeAlias

from puzzlekit.sudoku._board import Cells


class Found(NamedTuple):
    """A valid board, and the method to credit for it. The driver copies it, if it is the best so far."""

    cells: Cells
    method: str


class NoCompletion:
    """It has been proved that the clues cannot be completed."""


Report: TypeAlias = Found | NoCompletion | None
Run: TypeAlias = Generator[Report, None, None]
