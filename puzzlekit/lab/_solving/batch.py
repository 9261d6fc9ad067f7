"""Filling boards and lists one after another, into the store or into a file."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from puzzlekit import sudoku
from puzzlekit._core.budget import Budget
from puzzlekit._core.checks import whole_number
from puzzlekit._core.problem import problem_named, problem_of
from puzzlekit._core.signals import reliable_interrupts
from puzzlekit._core.solver import solver_for
from puzzlekit._core.strategy import StrategyLike
from puzzlekit._errors import InputError, Interrupted, RuleError, StrategyError
from puzzlekit._io.files import is_stream, require_writable, write_output
from puzzlekit._io.progress import notify
from puzzlekit.lab._inputs.sources import InputFile, Sources, each_source, gather, is_case_name, is_folder, read_input
from puzzlekit.lab._inputs.testcases import identified
from puzzlekit.lab._solving.lists import FilledList
from puzzlekit.lab._store.keeper import Keeper
from puzzlekit.lab._store.scoreboard import Row
from puzzlekit.lab._store.store import offer_result


class FilledBoard(NamedTuple):
    """A run, the stored best after it, and whether the run is what made that the best."""

    result: sudoku.Result
    best: Row | None = None
    improved: bool = False


class Batch:
    """One call of `solve`. Making it checks the settings and reads the boards; iterating does the work.

    A bad file or a failed run is reported and added to `errors`, and the rest go on. If nothing is left, it raises.
    """

    def __init__(
        self,
        sources: Sources | None,
        strategy: StrategyLike,
        budget: Budget,
        *,
        seed: int,
        suite: str | None = None,
        resume: bool = False,
        results: str | Path | None = None,
        output: str | Path | None = None,
    ) -> None:
        self.strategy, self.budget, self.output = strategy, budget, output
        self.solver = solver_for(problem_named("sudoku"), strategy, budget)
        limits: dict[str, Any] = {"seconds": budget.seconds, "steps": budget.steps, "threads": budget.threads}
        self._solve: Callable[..., sudoku.Result] = partial(
            sudoku.solve, strategy=strategy, seed=whole_number("seed", seed), **limits
        )
        self.errors: list[Exception] = []
        if output is None:
            self.keeper = Keeper(results)
            self.items, self.errors[:] = gather(sources, suite).reported()
        elif resume:
            raise InputError(
                "a run with an output file does not use the store, so it cannot resume: give one, not both"
            )
        else:
            self.items = [_only_input(sources, suite, output)]
        for item in self.items:
            problem, name = (
                (item.problem, item.content.name) if isinstance(item, InputFile) else (problem_of(item), item.name)
            )
            if problem.name != "sudoku":
                raise InputError(f"{name} is a {problem.name} puzzle: use `puzzlekit {problem.name}`, or compare")
        self.names = [item.name for item in self.items if not isinstance(item, InputFile)]
        self.boards = sum(len(item.content.boards) if isinstance(item, InputFile) else 1 for item in self.items)
        first = self.items[0].content.boards[0] if isinstance(self.items[0], InputFile) else self.items[0].cells
        self.is_small = (
            self.boards == 1 and len(first) <= 9 and self.solver.label == "auto" and (budget.seconds or 0) >= 1
        )
        self.is_storing = False  # whether the board in progress goes to the store
        self.resume = resume and self._can_resume()

    def __iter__(self) -> Iterator[FilledBoard | FilledList]:
        if self.output is None and self.names:
            self.keeper.require_writable()
        failures = 0
        for item in self.items:
            self.is_storing = self.output is None and not isinstance(item, InputFile)
            try:
                if isinstance(item, InputFile):
                    yield self._fill_list(item)
                else:
                    yield self._into_store(item) if self.output is None else self._into_file(item, self.output)
            except (InputError, RuleError, StrategyError) as error:
                failures, name = failures + 1, item.content.name if isinstance(item, InputFile) else item.name
                if failures == len(self.items):
                    raise
                self.errors.append(error)
                notify(str(error) if name in str(error) else f"{name}: {error}")

    def _can_resume(self) -> bool:
        if not self.solver.takes_start:
            notify(
                f"{self.solver.label} takes no board to start from. It gets the bare clues, and its score is its own."
            )
        elif any(isinstance(item, InputFile) for item in self.items):
            notify("Lists of boards are not stored, so they have nothing to resume from.")
        return self.solver.takes_start

    def _fill_list(self, file: InputFile) -> FilledList:
        """After a signal or a failure, the boards that have no answer yet are written as they are."""
        filled, output = FilledList(file), self.output

        def write() -> None:
            if output is not None:
                write_output(output, filled.output())

        is_uniform = isinstance(filled.answers, np.ndarray) and len(filled.answers) > 1
        with reliable_interrupts():
            try:
                if self.solver.label == "auto" and self.budget.seconds is not None and is_uniform:
                    filled.fill_at_once(self.budget.seconds, self.budget.threads)
                filled.fill_each(self._solve, None if output is None or is_stream(output) else write)
            finally:
                if filled.tried.any() or filled.clashing.any():
                    write()
        self.errors += filled.errors
        return filled

    def _into_file(self, board: sudoku.Board, output: str | Path) -> FilledBoard:
        def save(best: sudoku.Result) -> None:
            write_output(output, str(best.board).encode())

        return FilledBoard(self._saving(board, None, save, checkpoints=not is_stream(output)))

    def _into_store(self, board: sudoku.Board) -> FilledBoard:
        board, improved = identified(board), False
        start, own = self._start(board) if self.resume else (None, True)

        def save(best: sudoku.Result) -> None:
            nonlocal improved
            improved |= offer_result(self.keeper, best, own=own)

        result = self._saving(board, start, save)
        best = self.keeper.folder_for(board).scoreboard().rows.get(board.digest)
        return FilledBoard(result, best, improved and best is not None and best.empty == result.empty)

    def _saving(self, board: sudoku.Board, start: Any, save: Any, checkpoints: bool = True) -> sudoku.Result:
        """Solve, and `save` the best: as it goes, at the end, and after a signal."""
        result = None
        with reliable_interrupts():
            try:
                result = self._solve(board, start=start, checkpoint=save if checkpoints else None)
                save(result)
                return result
            except KeyboardInterrupt as stop:  # in the run, or while its result was being saved
                result = stop.result if isinstance(stop, Interrupted) else result
                if result:
                    save(result)
                raise Interrupted(result) from None

    def _start(self, board: sudoku.Board) -> tuple[sudoku.Board | None, bool]:
        """The board to resume from, and whether what comes of it is the strategy's own work."""
        best, own = self.keeper.best(board), self.keeper.best(board, self.strategy)
        if best and 0 < best.row.empty < (own.row if own else board).empty:
            return best.answer, False
        return own and own.answer, True


def _only_input(sources: Sources | None, suite: str | None, output: str | Path) -> Any:
    """The one file or testcase whose answers are to be written to `output`."""
    paths = [] if sources is None else each_source(sources)
    if len(paths) != 1 or not isinstance(path := paths[0], str | Path) or is_folder(path):
        raise InputError("an output file is for one input file: name exactly one, or leave the output to the store")
    require_writable(output, sparing=path)
    # A file stays one even if it holds a single board, whose answer is then written in the file's own form.
    return gather(path, suite).reported().items[0] if suite or is_case_name(path) else read_input(path)
