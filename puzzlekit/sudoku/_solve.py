"""The driver: it runs one strategy on one board, and owns the clock, the trace, Ctrl-C and the judging."""

import inspect
from collections.abc import Callable, Generator
from contextlib import closing
from typing import Any

import numpy as np

from puzzlekit._core.budget import Budget
from puzzlekit._core.checks import whole_number
from puzzlekit._core.reports import Found, Impossible
from puzzlekit._core.signals import reliable_interrupts
from puzzlekit._errors import InputError, Interrupted, RuleError
from puzzlekit._io.progress import progress_bar
from puzzlekit.sudoku._board import Board, BoardLike, as_board
from puzzlekit.sudoku._result import Result
from puzzlekit.sudoku._rules import format_score, points, require_valid_clues, score
from puzzlekit.sudoku._strategies import BUILT_IN
from puzzlekit.sudoku._strategy import Strategy, StrategyLike

_CHECKPOINT_SECONDS = 20.0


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
    """Fill as many cells of `board` as `strategy` can within `seconds` (10 by default) or `steps`.

    With one thread, a `seed` and a budget in steps give the same board every time. `start` is a valid answer to
    improve on. `checkpoint` is called with the best so far every 20 seconds. `progress=False` hides the bar.

    Ctrl-C raises `Interrupted`, whose `result` is the best so far. A strategy that breaks a rule raises `RuleError`.
    """
    clues, strategy, seed = as_board(board), Strategy(strategy), whole_number("seed", seed)
    require_valid_clues(clues)
    start = None if start is None else _checked_start(clues, as_board(start))
    budget = Budget(seconds, steps, threads)
    strategy._check_budget(budget)
    best = _Best(clues, start, strategy, seed, budget)
    with reliable_interrupts():  # so that a second Ctrl-C cannot cut into the handling of the first
        try:
            _drive(best, _reports(strategy, clues, start, seed, budget), checkpoint, progress)
            return best.judged()
        except KeyboardInterrupt:
            raise Interrupted(best.judged()) from None


def _drive(
    best: "_Best", reports: Generator[object, None, None], checkpoint: Callable[[Result], object] | None, progress: bool
) -> None:
    clues, budget, next_checkpoint = best.clues, best.budget, _CHECKPOINT_SECONDS
    with reliable_interrupts() as check_interrupt, progress_bar(clues.name, progress) as bar, closing(reports):
        budget._meter.started += budget._meter.seconds  # the first bar takes a while to set up
        while best.wants_more() and best.take_next(reports):
            check_interrupt()
            bar.show(budget.spent, f"score {format_score(points(clues.empty, best.empty), 3)}")
            if checkpoint and budget._meter.seconds >= next_checkpoint:
                next_checkpoint = budget._meter.seconds + _CHECKPOINT_SECONDS
                checkpoint(best.judged())


def _checked_start(clues: Board, start: Board) -> Board:
    try:
        score(clues, start)
    except RuleError as error:
        raise InputError(f"{clues.name}: cannot start from this board, as {error}") from None
    return start


def _reports(
    strategy: Strategy, clues: Board, start: Board | None, seed: int, budget: Budget
) -> Generator[object, None, None]:
    """Call the strategy, on copies that it may change. A plain function's answer is its only report."""
    options = strategy.options
    if start is not None and "start" in inspect.signature(strategy.function).parameters:
        options = options | {"start": start.cells.copy()}
    run = strategy.function(clues.cells.copy(), np.random.default_rng(seed), budget, **options)
    yield (yield from run) if inspect.isgenerator(run) else run


class _Best:
    """The best board that a run has reported so far."""

    def __init__(self, clues: Board, start: Board | None, strategy: Strategy, seed: int, budget: Budget) -> None:
        self.clues, self.strategy, self.seed, self.budget = clues, strategy, seed, budget
        self.found = Found(clues.cells, "clues") if start is None else Found(start.cells, "start")
        self.history = [(0.0, (start or clues).empty)]
        self.impossible = False

    @property
    def empty(self) -> int:
        return self.history[-1][1]

    def wants_more(self) -> bool:
        """A built-in strategy ends by itself when its steps are spent, after the reports of its last slices."""
        ends_itself = self.budget.steps is not None and self.strategy.function in BUILT_IN.values()
        return self.empty > 0 and (self.budget.spent < 1 or ends_itself)

    def take_next(self, reports: Generator[object, None, None]) -> bool:
        """Run one slice, and keep what it found. False once the strategy has ended."""
        meter = self.budget._meter
        steps_before = meter.steps
        try:
            report = next(reports)
        except StopIteration:
            return False
        if isinstance(report, Impossible):
            self.impossible = True
        elif isinstance(report, Found):
            self._offer(*report)
        else:
            if report is not None:
                self._offer(self._board(report).cells, self.strategy.name)
            if meter.steps == steps_before and self.budget.spent < 1:  # ends a strategy that never asks for steps
                meter.steps += 1
        return True

    def _offer(self, cells: Any, method: str) -> None:
        empty = cells.size - int(np.count_nonzero(cells))
        if empty < self.empty:
            self.found = Found(cells.copy(), method)
            self.history.append((self.budget._meter.seconds, empty))

    def _board(self, report: Any) -> Board:
        try:
            return Board(report)
        except InputError as error:
            raise RuleError(f"{self.strategy} gave something that is not a board: {error}") from None

    def judged(self) -> Result:
        seconds = self.budget._meter.seconds
        board = Board(self.found.answer, self.clues.name, clues=self.clues)
        try:
            score(self.clues, board)
        except RuleError as error:
            raise RuleError(f"{self.strategy} broke a rule on {self.clues.name}: {error}") from None
        return Result(
            clues=self.clues,
            board=board,
            strategy=str(self.strategy),
            method=self.found.method,
            seed=self.seed,
            seconds=seconds,
            steps=self.budget._meter.steps,
            threads=self.budget.threads,
            impossible=self.impossible,
            _history=tuple(self.history),
        )
