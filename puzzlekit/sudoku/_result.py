"""What a run returns."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from puzzlekit.sudoku._board import Board
from puzzlekit.sudoku._rules import format_score, points

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False, kw_only=True)
class Result:
    """The best board of one run, judged valid, and how it was found."""

    clues: Board
    board: Board
    strategy: str  # what was asked for, with its options
    method: str  # the stage that produced the board: "auto" may end in "pattern", "anneal", ...
    seed: int
    seconds: float  # on the clock, which leaves out compilation and judging
    steps: int
    threads: int
    impossible: bool = False  # it was proved that the clues have no completion
    _history: tuple[tuple[float, int], ...] = field(default=(), compare=False)  # (seconds, empty) at each gain

    @property
    def empty(self) -> int:
        """The number of cells left empty."""
        return self.board.empty

    @property
    def score(self) -> float:
        """The contest's score, out of 10."""
        return points(self.clues.empty, self.empty)

    @property
    def solved(self) -> bool:
        """Whether every cell is filled."""
        return self.empty == 0

    @cached_property
    def trace(self) -> pd.DataFrame:
        """The `seconds`, `empty` and `score` of the best board so far: at the start, at each gain and at the end."""
        import pandas as pd

        history = [*self._history, (self.seconds, self.empty)]
        rows = [(seconds, empty, points(self.clues.empty, empty)) for seconds, empty in history]
        return pd.DataFrame(rows, columns=["seconds", "empty", "score"])

    def __repr__(self) -> str:
        outcome = "solved" if self.solved else f"{self.empty:,} of {self.clues.empty:,} cells left empty"
        proof = " (no completion exists)" if self.impossible else ""
        how = self.strategy if self.method == self.strategy else f"{self.strategy} ({self.method})"
        return (
            f"{self.clues.name}: {format_score(self.score)} points, {outcome}{proof}, by {how} in {self.seconds:.2f} s"
        )

    def _repr_png_(self) -> bytes:
        from puzzlekit.sudoku._draw import png

        return png(self)
