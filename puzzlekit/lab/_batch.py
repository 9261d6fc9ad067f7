"""Filling many boards, one after another, and keeping what is found."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from puzzlekit._core.budget import Budget
from puzzlekit._core.checks import whole_number
from puzzlekit._core.signals import reliable_interrupts
from puzzlekit._errors import InputError, Interrupted, RuleError, StrategyError
from puzzlekit._io.files import is_stream, write_output
from puzzlekit._io.progress import notify, progress_bar
from puzzlekit.lab._boards import Listed
from puzzlekit.lab._scoreboard import Row
from puzzlekit.lab._store import Store
from puzzlekit.sudoku._board import Board
from puzzlekit.sudoku._formats import BoardFile
from puzzlekit.sudoku._result import Result
from puzzlekit.sudoku._solve import solve
from puzzlekit.sudoku._strategy import Strategy, StrategyLike


class Outcome(NamedTuple):
    """A run, the stored best after it, and whether the run is what made that the best."""

    result: Result
    best: Row | None = None
    improved: bool = False


class Batch:
    """The settings that the runs share, checked before any work. `errors` grows with each board that fails."""

    def __init__(
        self, strategy: StrategyLike, *, seconds: float | None, steps: int | None, seed: int, threads: int
    ) -> None:
        self.strategy = Strategy(strategy)
        self.strategy._check_budget(Budget(seconds, steps, threads))
        settings = partial(solve, seconds=seconds, steps=steps, seed=whole_number("seed", seed), threads=threads)
        self._solve = partial(settings, strategy=self.strategy)
        self.errors: list[Exception] = []

    def into_store(self, boards: list[Board], store: Store, *, resume: bool) -> Iterator[list[Outcome]]:
        """Fill the boards, and give the outcomes of each file. One that fails is reported, and the others go on."""
        if not all(isinstance(board, Listed) for board in boards):
            store._require_writable()
        if resume and any(isinstance(board, Listed) for board in boards):
            notify("Lists of boards are not stored, so they have nothing to resume from.")
        files = [list(group) for _, group in itertools.groupby(boards, _file_of)]
        for file in files:
            try:
                yield self._fill_list(file) if isinstance(file[0], Listed) else [self._keep(file[0], store, resume)]
            except (InputError, RuleError, StrategyError) as error:
                if len(self.errors) == len(files) - 1:  # nothing at all came of the batch
                    raise
                self.errors.append(error)
                notify(str(error) if file[0].name in str(error) else f"{file[0].name}: {error}")

    def into_file(self, file: BoardFile, output: str | Path) -> list[Outcome]:
        """Write an answer for each board of `file`. After Ctrl-C or a failure, the rest stand for themselves."""
        results: list[Result] = []

        def write(*latest: Result) -> None:
            answers = [result.board for result in (*results, *latest)]
            write_output(output, file.format_answers(b.cells for b in answers + file.boards[len(answers) :]).encode())

        with reliable_interrupts():
            try:
                for result in self._each_result(file.boards, None if is_stream(output) else write):
                    results.append(result)
            except Interrupted as stop:
                results.append(stop.result)
                raise
            finally:
                if results:
                    write()
        return [Outcome(result) for result in results]

    def _fill_list(self, boards: list[Board]) -> list[Outcome]:
        return [Outcome(result) for result in self._each_result(boards)]

    def _each_result(self, boards: list[Board], checkpoint: Callable[[Result], None] | None = None) -> Iterator[Result]:
        """Fill the boards of one file, under one bar."""
        solved, alone = 0, len(boards) == 1
        with progress_bar(f"{len(boards):,} boards", not alone) as bar:
            for done, board in enumerate(boards, 1):
                try:
                    result = self._solve(board, checkpoint=checkpoint, progress=alone)
                except StrategyError as error:
                    raise StrategyError(f"{board.name}: {error}") from None
                yield result
                solved += result.solved
                bar.show(done / len(boards), f"{solved:,} solved")

    def _keep(self, board: Board, store: Store, resume: bool) -> Outcome:
        start, own = self._start(board, store) if resume else (None, True)
        improved, result = False, None

        def save(best: Result) -> None:
            nonlocal improved
            improved |= store._add(best, own=own)

        with reliable_interrupts():
            try:
                result = self._solve(board, start=start, checkpoint=save)
                save(result)
            except KeyboardInterrupt as stop:  # in the run, or while its result was being saved
                result = stop.result if isinstance(stop, Interrupted) else result
                if result:
                    save(result)
                raise Interrupted(result) from None
        best = store._best_row(board)
        return Outcome(result, best, improved and best is not None and best.empty == result.empty)

    def _start(self, board: Board, store: Store) -> tuple[Board | None, bool]:
        """The board to resume from, and whether what comes of it is the strategy's own work."""
        best, own = store.best(board), store.best(board, self.strategy)
        if best and 0 < best.empty < (own or board).empty:
            return best, False
        return own, True


def _file_of(board: Board) -> object:
    """The same for the boards of one list, and for no other two."""
    return board.origin if isinstance(board, Listed) else object()
