"""The kit's own solver for exact cover, by conflict-driven clause learning (CDCL).

A problem is an array with a row for each option, which lists the needs that it meets, and the number of needs.
"""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlekit._core.budget import Budget
from puzzlekit._cover._kernels.analysis import CONFLICTS
from puzzlekit._cover._kernels.clauses import COUNT, NO_CLAUSE, POOL_END, SIZE, USED, keep_only
from puzzlekit._cover._kernels.search import COVERED, COVERS, EXHAUSTED, RESTARTED, STEPS, advance, new_search
from puzzlekit._cover._kernels.trail import WIDEST_NEED

MOST_OPTIONS = 500_000  # each decision looks at them all

_RESTART = 500  # conflicts
_FIRST_CLAUSES, _MORE_CLAUSES = 4000, 100  # how many are learned before half are forgotten, and how that grows
_ROOM_PER_OPTION, _MOST_ROOM = 256, 2**22  # numbers for the learned clauses
_SLICE = 16_000_000  # options looked at, where the rest of a step costs as much as looking at _STEP of them
_STEP = 20_000


class Decision(NamedTuple):
    """What a search found out. With no options `chosen`, it is either `impossible` or undecided."""

    chosen: NDArray[np.intp] | None
    impossible: bool


def fits(options: NDArray[np.integer]) -> bool:
    """Whether the solver can take this problem."""
    return len(options) <= MOST_OPTIONS and np.bincount(options.ravel()).max(initial=0) <= WIDEST_NEED


def solve_cover(
    options: NDArray[np.integer], needs: int, rng: np.random.Generator, budget: Budget
) -> Generator[None, None, Decision]:
    """Look for rows of `options` that between them hold each number below `needs` once. Yields after each slice."""
    learner = Learner(options, needs, rng)
    found = yield from learner.search(budget, 1)
    return Decision(learner.chosen() if found else None, learner.exhausted)


class Learner:
    """Goes through the covers of a problem that `fits`, in bounded memory. A step is a decision or a conflict."""

    def __init__(self, options: NDArray[np.integer], needs: int, rng: np.random.Generator) -> None:
        if not fits(options):
            raise ValueError(f"cdcl takes at most {MOST_OPTIONS:,} options, and {WIDEST_NEED} for each need")
        self._room = min(_ROOM_PER_OPTION * (len(options) + 1), _MOST_ROOM)
        self._search = new_search(options, needs, self._room, rng)
        self._slice = _SLICE // (len(options) + _STEP)
        self._restart, self._most_clauses = _RESTART, _FIRST_CLAUSES
        self.exhausted = False  # whether there is no cover but those met

    @property
    def covers(self) -> int:
        """How many have been met."""
        return int(self._search.counters[COVERS])

    @property
    def conflicts(self) -> int:
        return int(self._search.analysis.counts[CONFLICTS])

    def chosen(self) -> NDArray[np.intp]:
        """The options of the cover at which `search` has just stopped."""
        return np.flatnonzero(self._search.trail.holds[::2])

    def search(self, budget: Budget, covers: int) -> Generator[None, None, bool]:
        """Go on until so many `covers` have been met in all, and return whether they were. Yields after each slice."""
        for steps in budget.slices(self._slice):
            outcome = advance(self._search, steps, self._restart, covers)
            budget.refund(steps - self._search.counters[STEPS])
            budget.record(conflicts=self.conflicts, clauses=self._search.clauses.sizes[COUNT])
            if outcome in (COVERED, EXHAUSTED):
                self.exhausted = outcome == EXHAUSTED
                return not self.exhausted
            if outcome == RESTARTED:
                self._restart = self.conflicts + _RESTART
                self._forget()
            yield
        return False

    def _forget(self) -> None:
        """If the clauses are many, keep the half that has the least glue and was used last."""
        trail, clauses = self._search.trail, self._search.clauses
        count, free = clauses.sizes[COUNT], len(clauses.pool) - clauses.sizes[POOL_END]
        if count < self._most_clauses and free > self._room // 4:
            return
        learned = clauses.learned[:count]
        idle = np.uint32(self.conflicts % 2**32) - clauses.pool[learned - USED]
        best = np.argsort(clauses.glue[:count] * np.sqrt(idle + 100.0), kind="stable")[: count // 2]
        best = best[clauses.pool[learned[best] - SIZE].cumsum() < self._room // 2]
        trail.reasons[:] = NO_CLAUSE  # the clauses move, and what holds at the floor is never resolved
        keep_only(clauses, np.sort(best), trail.holds & (trail.levels == 0).repeat(2))
        self._most_clauses += _MORE_CLAUSES
