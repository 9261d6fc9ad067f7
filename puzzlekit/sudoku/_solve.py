"""Filling one board."""

from __future__ import annotations

import sys
from collections.abc import Callable, Generator
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from puzzlekit._core.budget import Budget as Budget
from puzzlekit._core.budget import meter_of
from puzzlekit._core.checks import whole_number
from puzzlekit._core.driver import Driver, Point, Run, run_with_progress
from puzzlekit._core.driver import stage as run_stage
from puzzlekit._core.problem import format_score, points
from puzzlekit._core.strategy import Strategy as Strategy
from puzzlekit._core.strategy import StrategyLike
from puzzlekit._io.names import shortened
from puzzlekit.sudoku._board import Board, BoardLike, as_board
from puzzlekit.sudoku._cells import Cells
from puzzlekit.sudoku._methods.lists import complete, luck_of
from puzzlekit.sudoku._problem import SUDOKU

if TYPE_CHECKING:
    import pandas as pd


class Result(Run):
    """The best board of one run, judged valid, and how it was found. It is accepted wherever a board is.

    Attributes
    ----------
    strategy, identity, method
        What was asked for, what tells it from others of its name, and the stage that found the board.
    seed, seconds, steps, threads
        What the run used. `steps` is None for a program, and for a peer that has not decided.
    late
        Whether the board came more than 10% + 0.1 s after the budget.
    """

    @property
    def clues(self) -> Board:
        """The board that was given."""
        return cast(Board, self.instance)

    @property
    def board(self) -> Board:
        """The best board."""
        return cast(Board, self.answer)

    @property
    def impossible(self) -> bool:
        """Whether it was proved that the clues have no completion."""
        return self.proof is not None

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

        rows = [(seconds, empty, points(self.clues.empty, empty), steps) for seconds, empty, steps in self.points]
        return pd.DataFrame(rows, columns=["seconds", "empty", "score", "steps"])

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.board, dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        outcome = "solved" if self.solved else f"{self.empty:,} of {self.clues.empty:,} cells left empty"
        proof = " (no completion exists)" if self.impossible else ""
        return f"{self.clues.name}: {format_score(self.score)} points, {outcome}{proof}, {_how(self)}"

    def _repr_png_(self) -> bytes:
        from puzzlekit.sudoku._picture import png

        return png(self.board.cells, self.clues.cells, title_of(self))


def title_of(result: Result) -> str:
    outcome = "solved" if result.solved else "no completion exists" if result.impossible else "not solved"
    return f"{shortened(result.clues.name)}: {format_score(result.score)} points, {outcome}\n{_how(result)}"


def _how(result: Result) -> str:
    stage = "" if result.method == result.strategy else f" ({result.method})"
    return f"by {result.strategy}{stage} in {result.seconds:.2f} s{', late' * result.late}"


def solve(
    board: BoardLike,
    strategy: StrategyLike = "auto",
    *,
    seconds: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    threads: int = 1,
    start: BoardLike | None = None,
    checkpoint: Callable[[Result], object] | None = None,
    progress: bool = True,
) -> Result:
    """Fill as many cells of `board` as `strategy` can.

    Parameters
    ----------
    strategy
        One of `STRATEGIES`, a name with parameters such as "anneal:heat=2", a function, or a `Strategy`.
    seconds, steps
        The budget; 10 seconds by default. With one thread, `steps` and a `seed` give the same board every time.
    start
        A valid answer to improve on.
    checkpoint
        Is called with the best so far every 20 seconds.
    progress
        False hides the bar.

    Returns
    -------
    Result
        After Ctrl-C it is in `Interrupted.result`. A strategy whose last answer breaks a rule raises `RuleError`.

    Examples
    --------
    >>> pk.sudoku.solve(pk.sudoku.generate(3), seconds=5).score
    10.0
    """
    clues = as_board(board)
    is_default = strategy == "auto" and steps is None and start is None and checkpoint is None
    is_warm = "numba" in sys.modules  # until then, it is the driver that decides whether to load it
    is_short = is_default and is_warm and clues.side == 9 and clues.empty
    if is_short and (result := _at_once(clues, Budget(seconds, None, threads), whole_number("seed", seed))):
        return result
    driver = Driver(SUDOKU, SUDOKU.instance(clues), strategy, Budget(seconds, steps, threads), seed, start)
    return run_with_progress(driver, Result, checkpoint=checkpoint, progress=progress)


_first_luck = lru_cache(lambda seed: luck_of(np.random.default_rng(seed)))


def _at_once(clues: Board, budget: Budget, seed: int) -> Result | None:
    """What `auto` gives for a 9×9 that has a completion, without the driver, which takes far longer than that search.

    The kernel judges its answer by itself.
    """
    if (cells := complete(clues.cells.copy(), _first_luck(seed), budget)) is None or budget.spent == 1:
        return None
    meter = meter_of(budget)
    board, end = Board(cells, clues.name, clues=clues), Point(meter.seconds, 0, meter.steps)
    return Result(
        instance=clues,
        answer=board,
        strategy="auto",
        method="depth-first",
        seed=seed,
        seconds=end.seconds,
        steps=end.steps,
        threads=budget.threads,
        decided=end.seconds,
        points=(Point(0.0, clues.empty, 0), end, end),
    )


def stage(
    strategy: StrategyLike, clues: BoardLike, rng: np.random.Generator, budget: Budget, start: BoardLike | None = None
) -> Generator[Cells | None, None, Cells]:
    """Run another strategy inside your own, with `yield from`. Its proof counts if these are the run's own clues.

    Parameters
    ----------
    budget
        Yours, or a part of it such as `budget.part(0.2)`.
    start
        A valid answer for it to improve on, if it can.

    Returns
    -------
    numpy.ndarray
        Its fullest valid board, as the value of the `yield from`.

    Examples
    --------
    >>> def two_stages(clues, rng, budget):
    ...     cells = yield from pk.sudoku.stage("greedy", clues, rng, budget.part(0.2))
    ...     yield from pk.sudoku.stage("anneal", clues, rng, budget, start=cells)
    >>> pk.sudoku.solve(pk.sudoku.generate(3), two_stages, steps=10**6).solved
    True
    """
    best: Cells = yield from run_stage(SUDOKU, SUDOKU.instance(clues), strategy, rng, budget, start)
    return best
