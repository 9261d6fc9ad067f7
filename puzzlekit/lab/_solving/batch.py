"""Filling boards and lists one after another, into the store or into a file."""

from __future__ import annotations

from collections.abc import Iterator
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
        self.solver = solver_for(problem_named("sudoku"), strategy, budget)
        self.strategy, self.budget, self.seed, self.output = strategy, budget, whole_number("seed", seed), output
        self.errors: list[Exception] = []
        if output is None:
            self.keeper = Keeper(results)
            self.items, self.errors[:] = gather(sources, suite).reported()
        elif resume:
            raise InputError("a run with an output file does not use the store, so it cannot resume: give just one")
        else:
            self.items = [_only_input(sources, suite, output)]
        self.boards = [item for item in self.items if not isinstance(item, InputFile)]  # these go to the store
        self._files = [item for item in self.items if isinstance(item, InputFile)]
        for item in self.items:
            if (puzzle := (item.problem if isinstance(item, InputFile) else problem_of(item)).name) != "sudoku":
                raise InputError(f"{item.name} is a {puzzle} puzzle: use `puzzlekit {puzzle}`, or compare")
        self.resume = resume and self._can_resume()

    def only_side(self) -> int | None:
        """The side of the board, if there is just one."""
        each = [[board.cells] for board in self.boards] + [file.content.boards for file in self._files]
        return len(each[0][0]) if len(each) == len(each[0]) == 1 else None

    def __iter__(self) -> Iterator[FilledBoard | FilledList]:
        if self.boards:
            self.keeper.require_writable()
        failures = 0
        for item in self.items:
            try:
                yield self._fill_list(item) if isinstance(item, InputFile) else self._fill_board(item)
            except (InputError, RuleError, StrategyError) as error:
                if (failures := failures + 1) == len(self.items):
                    raise
                self.errors.append(error)
                notify(str(error) if item.name in str(error) else f"{item.name}: {error}")

    def _can_resume(self) -> bool:
        if not self.solver.takes_start:
            notify(f"{self.solver.label} cannot start from a board. It gets the bare clues, and its score is its own.")
        elif self._files:
            notify("Lists of boards are not stored, so they have nothing to resume from.")
        return self.solver.takes_start

    def _solve(self, board: sudoku.Board, **extras: Any) -> sudoku.Result:
        seconds, steps, threads = self.budget.seconds, self.budget.steps, self.budget.threads
        return sudoku.solve(
            board, self.strategy, seconds=seconds, steps=steps, seed=self.seed, threads=threads, **extras
        )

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
            except BaseException:
                if filled.tried.any() and output is not None:
                    write()
                    notify(f"Stopped. The best so far is saved: {filled}")
                raise
            write()
        self.errors += filled.errors
        return filled

    def _fill_board(self, board: sudoku.Board) -> FilledBoard:
        """The best so far is stored as the run goes, at its end, and after a signal."""
        board, improved, result = identified(board), False, None
        start, own = self._start(board) if self.resume else (None, True)

        def save(best: sudoku.Result) -> None:
            nonlocal improved
            improved |= offer_result(self.keeper, best, own=own)

        with reliable_interrupts():
            try:
                result = self._solve(board, start=start, checkpoint=save)
                save(result)
            except KeyboardInterrupt as stop:  # in the run, or while its result was being saved
                if result := stop.result if isinstance(stop, Interrupted) else result:
                    save(result)
                    notify(f"Interrupted. The best so far is saved: {result!r}")
                raise Interrupted(result) from None
        best = self.keeper.folder_for(board).scoreboard().rows.get(board.digest)
        return FilledBoard(result, best, improved and best is not None and best.empty == result.empty)

    def _start(self, board: sudoku.Board) -> tuple[sudoku.Board | None, bool]:
        """The board to resume from, and whether what comes of it is the strategy's own work."""
        best, own = self.keeper.best(board), self.keeper.best(board, self.strategy)
        if best and 0 < best.row.empty < (own.row if own else board).empty:
            return best.answer, False
        return own and own.answer, True


def _only_input(sources: Sources | None, suite: str | None, output: str | Path) -> InputFile:
    """The one file or testcase whose answers are to be written to `output`."""
    paths = [] if sources is None else each_source(sources)
    if len(paths) != 1 or not isinstance(path := paths[0], str | Path) or is_folder(path):
        raise InputError("an output file is for one input file: name exactly one, or leave the output to the store")
    require_writable(output, sparing=path)
    if not (suite or is_case_name(path)):
        return read_input(path)
    (case,) = gather(path, suite).reported().items
    return InputFile(problem_of(case), problem_of(case).read(case.name, case.as_input().encode()))
