"""Filling all the boards of one file."""

from collections.abc import Callable
from typing import Any

import numpy as np

from puzzlekit import sudoku
from puzzlekit._errors import InputError, Interrupted, StrategyError
from puzzlekit._io.names import count, printable
from puzzlekit._io.progress import notify, progress_bar
from puzzlekit.lab._inputs.sources import InputFile

_SHOWN = 10  # boards that a summary names, of those that are not completed


class FilledList:
    """A file's boards, each replaced by its answer once it has one. There may be a million, so the facts are arrays."""

    def __init__(self, file: InputFile) -> None:
        self.file, self.answers = file, file.content.boards  # copied before it is changed
        self.tried, self.solved, self.impossible, self.clashing = np.zeros((4, len(self.answers)), bool)
        self.seconds, self.methods = np.zeros(len(self.answers)), np.full(len(self.answers), "clues", object)
        self.errors: list[InputError] = []
        self.results: list[sudoku.Result] = []  # those worth showing or explaining

    def fill_at_once(self, seconds: float, threads: int) -> None:
        """Use `solve_all`. A board that has no completion is left to `fill_each`, which finds its best filling."""
        try:
            found = sudoku.solve_all(self.answers, seconds=seconds, threads=threads)
        except Interrupted as stop:
            self.answers, self.tried, self.solved = stop.result.boards, stop.result.solved, stop.result.solved
            raise
        self.answers, self.tried, self.solved = found.boards, ~found.impossible, found.solved
        self.seconds[:], self.methods[self.tried] = found.seconds / len(self.answers), "solve_all"

    def fill_each(self, solve: Callable[..., "sudoku.Result"], checkpoint: Callable[[], None] | None) -> None:
        """Fill the boards that have not been tried, one by one. One whose clues clash is reported and left alone."""
        left, alone = np.flatnonzero(~self.tried).tolist(), len(self.answers) == 1

        if self.answers is self.file.content.boards:
            self.answers = self.answers.copy()

        def save(best: sudoku.Result) -> None:
            self.answers[index] = best.board.cells
            if checkpoint:
                checkpoint()

        with progress_bar(count(len(left), "board"), not alone) as bar:
            for done, index in enumerate(left):
                bar.show(done / len(left), f"{done:,} done")
                if board := self._usable(index):
                    try:
                        self._take(index, solve(board, checkpoint=save, progress=alone))
                    except Interrupted as stop:
                        self._take(index, stop.result)
                        raise
                    except StrategyError as error:
                        raise StrategyError(f"{board.name}: {error}") from None

    def output(self) -> bytes:
        """A line or a block for each board, answered or not, so that they match the input's."""
        return self.file.content.format_answers(self.answers)  # type: ignore[attr-defined, no-any-return]

    def __str__(self) -> str:
        """What came of it in a few lines, however many boards there are."""
        if len(self.answers) == len(self.results) == 1:
            return printable(repr(self.results[0]))
        solved = int(self.solved.sum())
        counts = [f"{solved:,} of {len(self.answers):,} boards completed in {self.seconds.sum():.2f} s"]
        counts += [f"{self.impossible.sum():,} proved to have no completion"] * bool(self.impossible.any())
        counts += [f"{self.clashing.sum():,} left unchanged, as their clues clash"] * bool(self.clashing.any())
        lines = [
            f"{self.file.content.origin}: {'; '.join(counts)}",
            *(f"  {result!r}" for result in self.results[:_SHOWN]),
        ]
        if others := int(self.tried.sum()) - solved - len(self.results[:_SHOWN]):
            lines.append(f"  and {others:,} with cells left empty")
        return "\n".join(map(printable, lines))

    def _usable(self, index: int) -> Any:
        try:
            return self.file.instance(index)
        except InputError as error:
            if len(self.answers) == 1:
                raise
            self.clashing[index] = True
            self.errors[:] = [error]
            notify(str(error))
            return None

    def _take(self, index: int, result: "sudoku.Result") -> None:
        self.answers[index], self.tried[index], self.impossible[index] = result.board.cells, True, result.impossible
        self.solved[index], self.seconds[index], self.methods[index] = result.solved, result.seconds, result.method
        if len(self.answers) == 1 or (result.impossible or (not result.solved and len(self.results) < _SHOWN)):
            self.results.append(result)
