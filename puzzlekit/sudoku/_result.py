"""What a run returns."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from puzzlekit._core.records import Record, records_table
from puzzlekit._core.scores import format_score, points
from puzzlekit._io.names import shortened
from puzzlekit.sudoku._board import Board

if TYPE_CHECKING:
    import pandas as pd

    from puzzlekit._core.driver import Point, RunLog


@dataclass(frozen=True, repr=False, kw_only=True)
class Result:
    """The best board of one run, judged valid, and how it was found. It is accepted wherever a board is."""

    clues: Board
    board: Board
    strategy: str  # what was asked for, with its parameters
    method: str  # the stage that produced the board: "auto" may end in "pattern", "anneal", ...
    seed: int
    seconds: float  # on the clock, which leaves out compilation and judging
    steps: int
    threads: int
    impossible: bool = False  # it was proved that the clues have no completion
    late: bool = False  # the board came more than 10% + 0.1 s after the budget
    identity: str = field(default="", compare=False)  # tells the strategy from others of its name
    _trace: tuple[Point, ...] = field(default=(), compare=False)
    _records: tuple[Record, ...] = field(default=(), compare=False)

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
        """The best board's `seconds`, `empty`, `score` and `steps`: at the start, at each gain and at the end."""
        import pandas as pd

        trace = self._trace or [(self.seconds, self.empty, self.steps)]
        rows = [(seconds, empty, points(self.clues.empty, empty), steps) for seconds, empty, steps in trace]
        return pd.DataFrame(rows, columns=["seconds", "empty", "score", "steps"])

    @cached_property
    def records(self) -> pd.DataFrame:
        """What the strategy noted with `budget.record`: `seconds`, `steps`, and a column for each name."""
        return records_table(self._records)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.board, dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        outcome = "solved" if self.solved else f"{self.empty:,} of {self.clues.empty:,} cells left empty"
        proof = " (no completion exists)" if self.impossible else ""
        return f"{self.clues.name}: {format_score(self.score)} points, {outcome}{proof}, {_how(self)}"

    def _repr_png_(self) -> bytes:
        from puzzlekit.sudoku._picture import png

        return png(self.board.cells, self.clues.cells, title_of(self))


def result_of(log: RunLog) -> Result:
    return Result(
        clues=log.instance,
        board=log.answer,
        strategy=log.strategy,
        method=log.method,
        seed=log.seed,
        seconds=log.end.seconds,
        steps=log.end.steps,
        threads=log.threads,
        impossible=log.proof is not None,
        late=log.late,
        identity=log.identity,
        _trace=log.trace,
        _records=tuple(log.records),
    )


def title_of(result: Result) -> str:
    outcome = "solved" if result.solved else "no completion exists" if result.impossible else "not solved"
    return f"{shortened(result.clues.name)}: {format_score(result.score)} points, {outcome}\n{_how(result)}"


def _how(result: Result) -> str:
    stage = "" if result.method == result.strategy else f" ({result.method})"
    return f"by {result.strategy}{stage} in {result.seconds:.2f} s{', late' * result.late}"
