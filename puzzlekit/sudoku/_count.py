"""Counting and listing completions, taking clues away while their number stays the same, and doing so for a list."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from itertools import chain
from typing import TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from puzzlekit._core.budget import DEFAULT_SECONDS, ENDLESS, Budget, within
from puzzlekit._core.checks import whole_number
from puzzlekit._core.machine import cores
from puzzlekit._core.problem import Found
from puzzlekit._core.signals import reliable_interrupts
from puzzlekit._cover.cdcl import Learner
from puzzlekit._errors import Interrupted, Undecided
from puzzlekit._io.progress import progress_bar
from puzzlekit._jit.bits import LANES
from puzzlekit.sudoku._board import Board, BoardLike, as_board
from puzzlekit.sudoku._cells import Cells
from puzzlekit.sudoku._methods.annealing import anneal
from puzzlekit.sudoku._methods.exact_cover import TOO_OPEN, cover_to_learn
from puzzlekit.sudoku._methods.lists import SLICE, advance, new_search
from puzzlekit.sudoku._methods.packing import new_packing
from puzzlekit.sudoku._methods.pattern import pattern
from puzzlekit.sudoku._methods.propagation import deduce
from puzzlekit.sudoku._methods.threads import side_by_side
from puzzlekit.sudoku._rules import require_valid_clues

MAX_LIMIT = 2**62
LARGEST_IN_LANES = 16  # side; from 25 on, clause learning is as quick at best, and often ten times quicker
_LARGEST_TO_LEARN_FIRST = 25  # side; clause learning is slow to complete larger boards
_ANNEALING_STEPS = 400  # take as long as one step of clause learning


def count_solutions(board: BoardLike, limit: int = 2, *, seconds: float = DEFAULT_SECONDS) -> int:
    """Count the completions of a board. A proper puzzle has 1.

    Parameters
    ----------
    board
        A board, or its cells.
    limit
        Count no further than this.
    seconds
        Raise TimeoutError if the count is still undecided after this long.

    Returns
    -------
    int
        The number of completions, or `limit` if that is less.

    Examples
    --------
    >>> pk.sudoku.count_solutions(np.zeros((4, 4), int), limit=1000)
    288
    """
    return _count(as_board(board), limit, seconds, listing=False)[0]


def completions(board: BoardLike, limit: int = 100, *, seconds: float = DEFAULT_SECONDS) -> list[Board]:
    """List the completions of a board.

    Parameters
    ----------
    board
        A board, or its cells.
    limit
        List no more than this.
    seconds
        Raise TimeoutError if the list is still unfinished after this long.

    Returns
    -------
    list of Board
        Each completion once, in the same order every time.

    Examples
    --------
    >>> boards = pk.sudoku.completions([[0, 0, 3, 4], [3, 4, 1, 2], [0, 0, 4, 3], [4, 3, 2, 1]])
    >>> sorted(board.cells[0].tolist() for board in boards)
    [[1, 2, 3, 4], [2, 1, 3, 4]]
    """
    clues = as_board(board)
    return [Board(cells, clues.name, clues=clues) for cells in _count(clues, limit, seconds, listing=True)[1]]


class Counter:
    """Counts the completions of valid `cells`. What it has `found` and `listed` can be read between slices."""

    def __init__(self, cells: Cells, *, listing: bool = False) -> None:
        self._cells, self._listing, self._in_lanes = cells, listing, 0
        self._learner: Learner | None = None
        self.listed: list[Cells] = []

    @property
    def found(self) -> int:
        return max(self._in_lanes, self._learner.covers if self._learner else 0)

    def count(self, limit: int, steps: int = ENDLESS) -> Generator[object, None, int | None]:
        """The count up to `limit`, or None if it is undecided. With a number of `steps`, only clause learning tries."""
        if steps == ENDLESS and len(self._cells) <= LARGEST_IN_LANES and (yield from self._search_in_lanes(limit)):
            return self.found
        packing, budget, self.listed = new_packing(self._cells), Budget(steps=steps), []
        if not (yield from deduce(packing, Budget(steps=ENDLESS))):
            return 0
        if packing.cells.all() and not self._listing:
            return 1
        if not steps or (cover := cover_to_learn(packing)) is None:
            return None
        learner = self._learner = Learner(cover.options, cover.needs, np.random.default_rng(0))
        while learner.covers < limit and (
            yield from learner.search(budget, learner.covers + 1 if self._listing else limit)
        ):
            if self._listing:
                self.listed.append(cover.answer(cover.meanings[learner.chosen()]))
                yield None
        return learner.covers if learner.covers == limit or learner.exhausted else None

    def _search_in_lanes(self, limit: int) -> Generator[None, None, bool]:
        """Returns False as soon as a whole slice finds no completion, since clause learning then does better."""
        cells, steps = self._cells, SLICE // self._cells.size
        answers = np.empty((1, min(limit, LANES * steps) if self._listing else 0, cells.size), np.int16)
        search = new_search(np.array([cells]), answers)
        while True:
            search.counts[0] = 0  # so that `answers` needs room only for one slice
            advance(search, steps, limit - self.found, ENDLESS, 0, True)
            self._in_lanes += int(search.counts[0])
            self.listed.extend(answers[0, : search.counts[0]].reshape(-1, *cells.shape).copy())
            if search.outcomes[0] or not search.counts[0]:
                return bool(search.outcomes[0])
            yield


def _count(clues: Board, limit: int, seconds: float, *, listing: bool) -> tuple[int, list[Cells]]:
    limit = whole_number("limit", limit, 1, MAX_LIMIT)
    require_valid_clues(clues)
    budget, counter = Budget(seconds), Counter(clues.cells, listing=listing)
    count = within(counter.count(limit), budget, clues.name, lambda: f"{counter.found:,} completions so far")
    if count is None:
        raise Undecided(f"{clues.name}: undecided, and more time would not help: {TOO_OPEN}")
    return count, counter.listed


def more_steps(steps: int) -> int:
    """The effort of the next attempt. Each is so much greater that the earlier ones cost little."""
    return min(max(250, 4 * steps), 10**12)


def try_counting(cells: Cells, limit: int, steps: int) -> Generator[object, None, int | None]:
    """The count up to `limit`, or None if propagation and so many `steps` of search cannot tell."""
    for strategy in (pattern, anneal) if steps and limit == 1 and len(cells) > _LARGEST_TO_LEARN_FIRST else ():
        for report in strategy(cells, np.random.default_rng(0), Budget(steps=_ANNEALING_STEPS * steps)):
            if isinstance(report, Found) and report.answer.all():
                return 1
            yield None
    return (yield from Counter(cells).count(limit, steps))


def thin(cells: Cells, places: NDArray[np.intp], count: int, fewest: int = 0) -> Generator[object, None, None]:
    """Empty these `places` in turn, while `cells` keep their `count` of completions and over `fewest` clues are left.

    Easy cases go first, so that the cells are a good answer whenever it is stopped. Clues go in batches, which
    double while they can be spared and halve when they cannot.
    """
    steps, size = 0, max(1, len(places) // 4)
    while len(places):
        undecided = []
        while len(places) and (spare := int(np.count_nonzero(cells)) - fewest) > 0:
            batch, trial = places[: min(size, spare)], cells.copy()
            trial.flat[batch] = 0
            if (found := (yield from try_counting(trial, count + 1, steps))) == count:
                cells[:], places, size = trial, places[len(batch) :], 2 * len(batch)
            elif len(batch) > 1:
                size = len(batch) // 2
            else:
                undecided += [places[0]] * (found is None)
                places = places[1:]
        places, steps = np.array(undecided, np.intp), more_steps(steps)


Item = TypeVar("Item")


def for_seconds(slices: Generator[object, None, Item], seconds: float) -> Generator[None, None, Item | None]:
    """Pass the `slices` on, and return what they return, or None if the `seconds` run out first."""
    try:
        for _ in Budget(seconds).slices(1):
            next(slices)
            yield
    except StopIteration as end:
        return cast(Item, end.value)
    return None


def in_threads(
    work: Callable[[Item], Iterator[None]], items: Iterator[Item], threads: int
) -> Generator[object, None, None]:
    """Do the slices of `work` on each item. A thread takes the next item whenever it has finished one."""
    return side_by_side([chain.from_iterable(map(work, items)) for _ in range(min(threads, cores()))])


def run_list(
    slices: Generator[object, None, None], done: NDArray[np.generic], result: Callable[[], Item], progress: bool
) -> Item:
    """Run `slices` to their end, with a bar for the boards that are `done`. Ctrl-C hands over the `result` so far."""
    with reliable_interrupts():  # so that a second Ctrl-C cannot cut into the handling of the first
        try:
            with (
                reliable_interrupts() as check_interrupt,
                progress_bar(f"{len(done):,} boards", progress) as bar,
                closing(slices),
            ):
                for _ in slices:
                    check_interrupt()
                    bar.show((count := np.count_nonzero(done)) / len(done), f"{count:,} done")
        except KeyboardInterrupt:
            raise Interrupted(result()) from None
    return result()
