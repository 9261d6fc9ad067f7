"""Filling one board."""

from collections.abc import Callable, Generator
from contextlib import nullcontext

import numpy as np

from puzzlekit._core.budget import Budget as Budget
from puzzlekit._core.budget import meter_of
from puzzlekit._core.driver import Driver, attended
from puzzlekit._core.reports import Found, Glimpse, Hint, Impossible
from puzzlekit._core.solver import solver_for
from puzzlekit._core.strategy import Strategy as Strategy
from puzzlekit._core.strategy import StrategyLike
from puzzlekit._jit.compiler import uncompiled_for_a_newcomer
from puzzlekit.sudoku._board import BoardLike
from puzzlekit.sudoku._cells import Cells
from puzzlekit.sudoku._problem import SUDOKU
from puzzlekit.sudoku._result import Result, result_of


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
    driver = Driver(SUDOKU, SUDOKU.instance(board), strategy, Budget(seconds, steps, threads), seed, start)
    is_small = strategy == "auto" and driver.instance.side <= 9 and (driver.budget.seconds or 0) >= 1
    with uncompiled_for_a_newcomer() if is_small else nullcontext():
        return attended(driver, result_of, checkpoint=checkpoint, progress=progress)


def stage(
    strategy: StrategyLike, clues: BoardLike, rng: np.random.Generator, budget: Budget, start: BoardLike | None = None
) -> Generator[Cells | None, None, Cells]:
    """Run another strategy inside your own, with `yield from`.

    Parameters
    ----------
    budget
        Yours, or a part of it such as `budget.part(0.2)`.
    start
        A valid answer for it to improve on, if it can.

    Returns
    -------
    numpy.ndarray
        Its fullest board, as the value of the `yield from`.

    Examples
    --------
    >>> def two_stages(clues, rng, budget):
    ...     cells = yield from pk.sudoku.stage("greedy", clues, rng, budget.part(0.2))
    ...     yield from pk.sudoku.stage("anneal", clues, rng, budget, start=cells)
    >>> pk.sudoku.solve(pk.sudoku.generate(3), two_stages, steps=10**6).solved
    True
    """
    board, solver = SUDOKU.instance(clues), solver_for(SUDOKU, strategy, budget)
    best = board if start is None else SUDOKU.answer(board, start)
    SUDOKU.judge(board, best)
    for report in solver.reports(board, rng, budget, **{"start": SUDOKU.given(best)} if solver.takes_start else {}):
        # A proof is not passed on, as it holds only for these clues, which may not be the run's.
        if report is not None and not isinstance(report, Impossible | Glimpse | Hint):
            answer = SUDOKU.answer(board, report.answer if isinstance(report, Found) else report)
            if answer.empty < best.empty:
                best = answer
                meter_of(budget).staged = best.cells, report.method if isinstance(report, Found) else solver.name
                yield best.cells
                continue
        if not best.empty:
            break
        yield None
    return SUDOKU.given(best)
