"""Filling boards and lists one after another, into the store or into a file: `pk.lab.solve` and `puzzlekit solve`."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from math import isqrt
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from puzzlekit import sudoku
from puzzlekit._core.budget import Budget
from puzzlekit._core.checks import real_number, whole_number
from puzzlekit._core.problem import File, Instance, points, problem_named
from puzzlekit._core.signals import reliable_interrupts, saving
from puzzlekit._core.strategy import StrategyLike, solver_for
from puzzlekit._errors import InputError, StoreError
from puzzlekit._io.files import is_stream, require_writable, write_output
from puzzlekit._io.names import count, printable
from puzzlekit._io.progress import notify, progress_bar
from puzzlekit._jit.clock import now
from puzzlekit._jit.mistakes import describe
from puzzlekit.lab._folder import Row
from puzzlekit.lab._inputs import (
    Sources,
    each_source,
    gather,
    is_case_name,
    is_folder,
    only_instance,
    read_input,
)
from puzzlekit.lab._store import Store
from puzzlekit.lab._testcases import identified

if TYPE_CHECKING:
    import pandas as pd


_COLUMNS = "board order score empty method seconds impossible best best_empty improved"
_FIRST_LOOK = 0.2  # the share of a total budget that goes to all boards alike
_SAVE_SECONDS = 20  # between two writings of a list's answers
_SHOWN = 10  # boards that a list's summary names, of those that are not completed


def solve(
    boards: Sources | None = None,
    strategy: StrategyLike = "auto",
    *,
    seconds: float | None = None,
    steps: int | None = None,
    total_seconds: float | None = None,
    seed: int = 0,
    threads: int = 1,
    resume: bool = False,
    results: str | Path | None = None,
    output: str | Path | None = None,
) -> pd.DataFrame:
    """Fill Sudoku boards, and keep the best outputs in the store `results`. A signal stores the best so far first.

    Parameters
    ----------
    boards
        Boards, pasted text, files, folders or testcases' numbers; by default the ten testcases. A file of several
        boards is not stored.
    seconds, steps
        Each board's budget; 10 seconds by default.
    total_seconds
        One budget for all the boards instead. A fifth goes to a first look at each. Then each goes on from its best
        so far, with a share of the rest in proportion to the points that it lacks; with `resume`, in the store.
    resume
        Start from a stored best.
    output
        Write the answers for one input file here, and store nothing.

    Returns
    -------
    DataFrame
        A row for each board, with the stored `best` score beside this run's. A bad file or a failed run is reported
        and has no row, unless nothing else is left: then it raises.

    Examples
    --------
    >>> pk.lab.solve(".2.. 3... ..4. ...1")[["board", "score", "improved"]]
        board  score  improved
    0  pasted   10.0      True
    """
    import pandas as pd

    batch = Batch(boards, None, strategy, seconds, steps, total_seconds, seed, threads, resume, results, output)
    table = pd.DataFrame([row for filled in batch for row in filled.rows()], columns=_COLUMNS.split())
    return table.astype({"best": float, "best_empty": "Int64"})


class FilledBoard(NamedTuple):
    """A board's best run, with the seconds of all its runs; the stored best; and whether the run made that the best."""

    result: sudoku.Result
    best: Row
    improved: bool
    is_own: bool  # the strategy did not start from another's board

    def rows(self) -> Iterator[tuple[object, ...]]:
        run, stored = self.result, (points(self.result.clues.empty, self.best.empty), self.best.empty, self.improved)
        yield run.clues.name, run.clues.order, run.score, run.empty, run.method, run.seconds, run.impossible, *stored


class FilledList:
    """A file's boards, each replaced by its answer once it has one. There may be a million, so the facts are arrays."""

    def __init__(self, file: File, output: str | Path | None) -> None:
        self.file, self.answers, self._output, self._written_at = file, file.boards.copy(), output, time.monotonic()
        self.ran, self.solved, self.impossible = np.zeros((3, len(self.answers)), bool)
        self.seconds, self.methods = np.zeros(len(self.answers)), np.full(len(self.answers), "solve_all", object)
        self.results: list[sudoku.Result] = []  # those worth showing or explaining

    def take_all(self, found: Any) -> None:
        """A board that has no completion does not count as run, so that its best filling is looked for next."""
        self.answers, self.ran, self.solved = found.boards, ~found.impossible, found.solved
        self.seconds[:] = found.seconds / len(self.answers)

    def take(self, index: int, result: sudoku.Result) -> None:
        self.answers[index], self.ran[index], self.impossible[index] = result.board.cells, True, result.impossible
        self.solved[index], self.seconds[index], self.methods[index] = result.solved, result.seconds, result.method
        if time.monotonic() > self._written_at + _SAVE_SECONDS and not is_stream(self._output or "-"):
            self.write()
            self._written_at = time.monotonic()

    def write(self) -> None:
        if self._output is not None and self.ran.any():
            write_output(self._output, self.file.format_answers(self.answers))  # type: ignore[attr-defined]

    def rows(self) -> Iterator[tuple[object, ...]]:
        for index in np.flatnonzero(self.ran).tolist():
            clues, run = self.file.boards[index], (self.methods[index], self.seconds[index], self.impossible[index])
            before, after = clues.size - np.count_nonzero(clues), clues.size - np.count_nonzero(self.answers[index])
            yield self.file.name_of(index), isqrt(len(clues)), points(before, after), after, *run, None, None, False

    def __str__(self) -> str:
        """What came of it in a few lines, however many boards there are."""
        solved, shown = int(self.solved.sum()), [repr(result) for result in self.results[:_SHOWN]]
        head = f"{self.file.origin}: {solved:,} of {len(self.answers):,} boards completed"
        others = {"proved to have no completion": self.impossible.sum(), "left unchanged": (~self.ran).sum()}
        notes = "".join(f"; {number:,} {what}" for what, number in others.items() if number)
        lines = [f"{head} in {self.seconds.sum():.2f} s{notes}"] * (len(self.answers) > 1) + shown
        if (unnamed := int(self.ran.sum()) - solved - len(shown)) > 0:
            lines.append(f"and {unnamed:,} with cells left empty")
        return "\n  ".join(map(printable, lines))


class Batch:
    """One call of `solve`. Making it checks the settings and reads the boards; iterating over it does the work.

    `bad_files` and `failures` are reported, and the rest go on. If nothing is left, it raises.
    """

    def __init__(
        self,
        sources: Sources | None,
        suite: str | None,
        strategy: StrategyLike,
        seconds: float | None,
        steps: int | None,
        total_seconds: float | None,
        seed: int,
        threads: int,
        resume: bool,
        results: str | Path | None,
        output: str | Path | None,
    ) -> None:
        self.budget, self.seed = Budget(seconds, steps, threads), whole_number("seed", seed)
        self.solver = solver_for(problem_named("sudoku"), strategy, self.budget)
        self.strategy, self.resume, self.output, self.failures = strategy, resume, output, list[type[Exception]]()
        self.total = None if total_seconds is None else real_number("total_seconds", total_seconds)
        if total_seconds is not None and (seconds, steps) != (None, None):
            raise InputError("give total seconds for all boards, or seconds or steps for each, not both")
        if output is None:
            self.store, (self.items, self.bad_files) = Store(results), gather(sources, suite, whole_lists=True)
        elif resume:
            raise InputError("a run with an output file does not use the store, so it cannot resume: give just one")
        else:
            self.items, self.bad_files = [_only_input(sources, suite, output)], []
        self.boards = [item for item in self.items if not isinstance(item, File)]  # these go to the store
        self.size = sum(len(item.boards) if isinstance(item, File) else 1 for item in self.items)
        if total_seconds is not None and len(self.boards) < len(self.items):
            raise InputError("total seconds are for boards that go to the store: for a list or an output, give seconds")
        if resume and not (self.solver.takes_start and len(self.boards) == len(self.items)):
            why = (
                "Lists are not stored" if self.solver.takes_start else f"{self.solver.label} cannot start from a board"
            )
            notify(f"{why}, so there is nothing to resume: those runs get the bare clues.")

    def __iter__(self) -> Iterator[FilledBoard | FilledList]:
        if self.boards:
            self.store._require_writable()
        yield from () if self.total is None else self._share(self.total)
        for item in self.items if self.total is None else ():
            if isinstance(item, File):
                yield self._fill_list(FilledList(item, self.output))
            else:
                with self._reporting_failure(item.name):
                    yield self._fill_board(item, self.budget, self.seed)

    def _share(self, total: float) -> list[FilledBoard]:
        """Give each board a first look, and then the time that is left in proportion to the points that it lacks.

        No later run is shorter than the look. A run that ends early leaves its time to the others, and gets no more.
        """
        end, look = now() + total, total * _FIRST_LOOK / self.size if self.size > 1 else total
        filled, lacking, seed = dict[int, FilledBoard](), dict.fromkeys(range(self.size), 0.0), self.seed
        while lacking:
            waiting, lacking = lacking, {}
            for index in sorted(waiting, key=waiting.__getitem__):
                left, part = max(end - now(), 0.0), waiting[index] / (sum(waiting.values()) or 1)
                del waiting[index]
                if (earlier := filled.get(index)) and left <= look:
                    break
                seconds, board = min(left, max(look, part * left)), self.boards[index]
                with self._reporting_failure(board.name):
                    budget = Budget(seconds, threads=self.budget.threads)
                    result, best, *_ = filled[index] = self._fill_board(board, budget, seed, earlier)
                    gap = best.empty if self.resume else result.empty
                    if gap and result.seconds - (earlier.result.seconds if earlier else 0) >= seconds / 2:
                        lacking[index] = 10 - points(board.empty, gap)
            seed += 1
        return list(filled.values())

    @contextmanager
    def _reporting_failure(self, name: str) -> Iterator[None]:
        """Whatever goes wrong with one board is reported, unless no board is left or the store has failed."""
        try:
            yield
        except Exception as error:
            self.failures.append(type(error))
            if isinstance(error, StoreError) or len(self.failures) == self.size:
                raise
            (cause,) = vars(error).get("_render_traceback_", list)() or [describe(error)]
            notify(f"{name}: {cause.removeprefix(f'{name}: ')}")

    def _run(
        self, board: Instance, budget: Budget, save: Callable[[sudoku.Result], object], **settings: Any
    ) -> sudoku.Result:
        """One run. `save` gets the best so far as it goes, at its end, and after a signal."""
        if not isinstance(board, sudoku.Board):
            raise InputError(f"{board.name}: it is no Sudoku; use `puzzlekit trapezi` for Trapezi, or compare for any")
        settings |= {"seconds": budget.seconds, "steps": budget.steps, "threads": budget.threads}
        return saving(partial(sudoku.solve, board, self.strategy, checkpoint=save, **settings), save)

    def _start(self, board: sudoku.Board) -> tuple[sudoku.Board | None, bool]:
        """The stored board to start from, and whether what comes of it is the strategy's own work."""
        best, own = (self.store.best(board), self.store.best(board, self.strategy)) if self.resume else (None, None)
        if self.total is not None and isinstance(best, sudoku.Board) and not best.empty:
            return best, False  # no points are left to be won
        if not (self.solver.takes_start and isinstance(best, sudoku.Board)):
            return None, True
        return (best, False) if 0 < best.empty < (own or board).empty else (own, True)

    def _fill_board(
        self, board: sudoku.Board, budget: Budget, seed: int, earlier: FilledBoard | None = None
    ) -> FilledBoard:
        """One run into the store. It may go on from `earlier` ones."""
        board, improved, saved_at = identified(board), bool(earlier and earlier.improved), 0.0
        start, is_own = (earlier.result.board, earlier.is_own) if earlier else self._start(board)

        def save(best: sudoku.Result) -> None:
            nonlocal improved, saved_at
            improved |= self.store._add_run(best, best.strategy if is_own else None, best.seconds - saved_at)
            saved_at = best.seconds

        run = self._run(board, budget, save, seed=seed, start=start)
        if earlier:
            better, seconds = min(earlier.result, run, key=attrgetter("empty")), earlier.result.seconds + run.seconds
            run = replace(better, seconds=seconds, proof=earlier.result.proof or run.proof)
        best = self.store._folder_for(board).rows[board.digest]
        return FilledBoard(run, best, improved and best.empty == run.empty, is_own)

    def _fill_list(self, filled: FilledList) -> FilledList:
        """`auto` takes a list of one order to `solve_all`. After a signal, what is unanswered stays as it is."""
        file, seconds, is_list = filled.file, self.budget.seconds, len(filled.answers) > 1
        with reliable_interrupts(), ExitStack() as at_the_end:
            at_the_end.callback(filled.write)
            if self.solver.label == "auto" and seconds and is_list and isinstance(filled.answers, np.ndarray):
                work = partial(sudoku.solve_all, file.boards, seconds=seconds, threads=self.budget.threads)
                saving(work, filled.take_all)
            left = np.flatnonzero(~filled.ran).tolist()
            with progress_bar(count(len(left), "board"), is_list) as bar:
                for done, index in enumerate(left):
                    bar.show(done / len(left), f"{done:,} done")
                    with self._reporting_failure(file.name_of(index)):
                        board, save = file.instance(index), partial(filled.take, index)
                        run = self._run(board, self.budget, save, seed=self.seed, progress=not is_list)
                        if not is_list or run.impossible or (not run.solved and len(filled.results) < _SHOWN):
                            filled.results.append(run)
        return filled


def _only_input(sources: Sources | None, suite: str | None, output: str | Path) -> File:
    """The one file, text or testcase whose answers are to be written to `output`."""
    paths = [] if sources is None else each_source(sources)
    if len(paths) != 1 or not isinstance(path := paths[0], str | Path) or is_folder(path):
        raise InputError("an output file is for one input file: name exactly one, or leave the output to the store")
    require_writable(output, sparing=path)
    case = only_instance(path, suite) if suite or is_case_name(path) else None
    return read_input(case.as_input(), case.name) if case else read_input(path)
