"""The kit's own solver for exact cover, by conflict-driven clause learning (CDCL).

A problem is an array with a row for each option, which lists the needs that it meets, and the number of needs. The
search decides on the most active option as it was last, propagates, and learns from each conflict.

To go on after a cover, the last decision is turned round and the level below becomes the *floor*, under which no
backjump or restart goes. So each cover is met once, and no clause has to be kept to rule it out.
"""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlekit._core.budget import ENDLESS, Budget
from puzzlekit._core.problem import Reports
from puzzlekit._cover import Cover, incidences, padded
from puzzlekit._cover.analysis import CAUSES, CONFLICTS, Analysis, learn, new_analysis
from puzzlekit._cover.clauses import (
    COUNT,
    HEADER,
    NO_CLAUSE,
    POOL_END,
    SIZE,
    USED,
    Clauses,
    is_crowded,
    keep_only,
    new_clauses,
    next_clause,
    opposite,
    placed,
    signed,
)
from puzzlekit._cover.dimacs import options_by_need
from puzzlekit._cover.trail import (
    LENGTH,
    LEVEL,
    WIDEST_NEED,
    WIDEST_OPTION,
    Trail,
    assign,
    go_back,
    new_trail,
    open_level,
    propagate,
    write_options,
)
from puzzlekit._errors import InputError
from puzzlekit._jit.compiler import inline, kernel

GOING, COVERED, EXHAUSTED, RESTARTED = range(4)
STEPS, COVERS, FLOOR, AT_COVER = range(4)  # the steps are those of the last call
MOST_OPTIONS = 500_000  # after each conflict, they are all looked at

_DECAY = 0.997  # of activity, at each conflict
_BAN_WEIGHT = 0.3  # the activity that a ban earns in a conflict, where a placement earns 1
_SHORT = 5  # literals: clauses below about this size earn alike
_RESCALE = 1e15
_RESTART = 500  # conflicts
_GIVEN_PER_CONFLICT = 100  # numbers. With many given clauses a descent is long, so restarts are rarer
_BLOCK, _UNSCANNED = 512, 2**63 - 1  # the options that are scanned together, and the bound on their best before that
_FIRST_CLAUSES, _MORE_CLAUSES = 4000, 100  # how many are learned before half are forgotten, and how that grows
_ROOM_PER_OPTION, _MOST_ROOM = 256, 2**22  # numbers for the learned clauses
_SLICE = 16_000_000  # options looked at, where the rest of a step costs as much as looking at _STEP of them
_STEP = 20_000
_FIRST_SLICE = 64  # steps. Slices grow from this, so that a short budget is not overrun


class Search(NamedTuple):
    trail: Trail
    clauses: Clauses
    analysis: Analysis
    activity: NDArray[np.float32]  # [option]: its part in recent conflicts (VSIDS)
    ranks: NDArray[np.int32]  # a view of `activity`: positive floats are in the order of their bits
    taken: NDArray[np.uint16]  # a view of `trail.holds`: [option], whether either of its literals holds
    tops: NDArray[np.int64]  # [block]: a bound on the rank and number of its most active open option
    bump: NDArray[np.float64]  # what a conflict earns now. It grows, so that nothing has to decay
    counters: NDArray[np.int64]


def new_search(options: NDArray[np.integer], needs: int, room: int, rng: np.random.Generator) -> Search:
    """`room` is for the learned clauses, in numbers, and must be more than twice the options."""
    count, counts = len(options), np.bincount(incidences(options)[1], minlength=needs)
    trail, clauses = new_trail(count, needs), new_clauses(count, HEADER * (count + needs) + count + options.size, room)
    write_options(trail, clauses, options.astype(np.uint32, order="C"), counts)
    activity = ((1 + rng.random(count)) / counts[options].prod(axis=1)).astype(np.float32)  # the fewest rivals first
    ranking = activity.view(np.int32), trail.holds.view(np.uint16), np.empty(1 + count // _BLOCK, np.int64)
    return Search(trail, clauses, new_analysis(count, needs), activity, *ranking, np.ones(1), np.zeros(4, np.int64))


@kernel
def advance(search: Search, steps: int, restart: int, covers: int, longest_jump: int) -> int:
    """Make up to `steps` decisions and conflicts, until there have been so many `covers` in all, or all there are.

    It goes back to the floor and returns when the conflicts have reached `restart`, or the pool is crowded. Where a
    backjump would undo over `longest_jump` levels, it undoes one: chronological backtracking.
    """
    trail, clauses, analysis, counters = search.trail, search.clauses, search.analysis, search.counters
    for step in range(steps):
        counters[STEPS] = step + 1
        conflict = propagate(trail, clauses)
        level, reason = signed(trail.sizes[LEVEL]), NO_CLAUSE
        if not step or counters[AT_COVER] or conflict != NO_CLAUSE:  # options open again, or become more active
            search.tops[:] = _UNSCANNED
        if counters[AT_COVER] or (conflict != NO_CLAUSE and level == counters[FLOOR]):
            if level == 0:
                return EXHAUSTED
            counters[FLOOR], counters[AT_COVER] = level - 1, False
            literal = opposite(trail.literals[trail.starts[level - 1]])
            go_back(trail, level - 1)
        elif analysis.counts[CONFLICTS] >= restart or is_crowded(clauses):
            go_back(trail, counters[FLOOR])
            return RESTARTED
        elif conflict != NO_CLAUSE:
            reason = next_clause(clauses)
            lowest = learn(analysis, trail, clauses, conflict)
            level = max(level - 1 if 0 < lowest < level - longest_jump else lowest, counters[FLOOR])
            literal = signed(clauses.pool[reason])
            _reward_causes(search, clauses.pool[reason - SIZE])
            go_back(trail, level)
        elif trail.sizes[LENGTH] < len(trail.literals):
            literal = signed(trail.phases[_most_active(search)])
            open_level(trail)
        else:
            counters[COVERS], counters[AT_COVER] = counters[COVERS] + 1, True
            if counters[COVERS] == covers:
                return COVERED
            continue
        assign(trail, clauses, literal, reason)
    return GOING


@inline
def _reward_causes(search: Search, size: int) -> None:
    """The shorter the clause that a conflict taught, the more its causes earn."""
    activity, bump = search.activity, search.bump[0] / _DECAY
    reward = bump / (float(size) + _SHORT) ** 2
    for place in range(search.analysis.counts[CAUSES]):
        option = search.analysis.marked[place]
        activity[option] += reward * (1.0 if search.trail.holds[placed(option)] else _BAN_WEIGHT)
    if bump > _RESCALE:
        bump /= _RESCALE
        for option in range(len(activity)):
            activity[option] = max(activity[option] / _RESCALE, 1 / _RESCALE)
    search.bump[0] = bump


@inline
def _most_active(search: Search) -> int:
    """Among the open options. A scan fills whole vectors, and costs less than to keep a heap through backjumps.

    Between backjumps options only close, so a block is passed over if its last scan found nothing better.
    """
    best = 0
    for block in range(len(search.tops) - 1, -1, -1):
        if search.tops[block] > best:
            first, top = _BLOCK * block, 0
            ranks, taken = search.ranks[first : first + _BLOCK], search.taken[first : first + _BLOCK]
            for option in range(len(ranks)):
                top = max(top, (int(np.int64(ranks[option])) << 32 | first + option) * (taken[option] == 0))
            search.tops[block], best = top, max(best, top)
    return best & 0xFFFFFFFF


def fits(options: NDArray[np.integer]) -> bool:
    """Whether the solver can take this problem."""
    return len(options) <= MOST_OPTIONS and np.bincount(incidences(options)[1]).max(initial=0) <= WIDEST_NEED


def solve_cover(cover: Cover, rng: np.random.Generator, budget: Budget) -> Reports:
    """Search until there is a verdict, or the budget is spent."""
    learner = Learner(*_narrowed(cover.with_slack(), cover.needs), rng)
    if (yield from learner.search(budget, 1)) or learner.exhausted:
        yield cover.verdict(None if learner.exhausted else learner.chosen(), "cdcl")


def _narrowed(options: NDArray[np.integer], needs: int) -> tuple[NDArray[np.integer], int]:
    """The same problem within clause learning's limits on width. Its first options stand for the original ones."""
    if options.shape[1] <= WIDEST_OPTION and fits(options):
        return options, needs
    by_need = options_by_need(options, needs)
    by_option = _split_and_transpose(by_need, len(options), WIDEST_NEED)
    by_need = _split_and_transpose(by_option, len(by_need), WIDEST_OPTION)
    return padded(_split_and_transpose(by_need, len(by_option), WIDEST_NEED)), len(by_need)


def _split_and_transpose(lists: list[list[int]], count: int, most: int) -> list[list[int]]:
    """Split `lists` of numbers below `count` in place, until none has over `most`. Gives each number's lists.

    With fresh p and q, the list A + B becomes A + [p], [p, q] and B + [q]. Of a need, q is the option "it is met in
    A". Of an option, [p, q] is the option "it is not chosen", which ties its two parts together.
    """
    for numbers in lists:
        while len(numbers) > most:
            lists += [[*numbers[: most - 1], count], [count, count + 1]]
            numbers[:], count = [*numbers[most - 1 :], count + 1], count + 2
    transposed: list[list[int]] = [[] for _ in range(count)]
    for index, numbers in enumerate(lists):
        for number in numbers:
            transposed[number].append(index)
    return transposed


class Learner:
    """Goes through the covers of a problem that `fits`, in bounded memory. A step is a decision or a conflict.

    There is room for `given` numbers in clauses of the caller's. Those are added with glue 0, and never forgotten.
    """

    def __init__(self, options: NDArray[np.integer], needs: int, rng: np.random.Generator, given: int = 0) -> None:
        if not fits(options):
            raise InputError(
                f"cdcl takes at most {MOST_OPTIONS:,} options, and {WIDEST_NEED} for each need: use restarts"
            )
        self._room = min(_ROOM_PER_OPTION * (len(options) + 1), _MOST_ROOM) + 2 * given
        self.state = new_search(options, needs, self._room, rng)
        self._slice = _SLICE // (len(options) + _STEP)
        self._interval = max(_RESTART, given // _GIVEN_PER_CONFLICT)
        self._restart, self._most_clauses = self._interval, _FIRST_CLAUSES
        self.exhausted = False  # whether there is no cover but those met

    @property
    def covers(self) -> int:
        """How many have been met."""
        return int(self.state.counters[COVERS])

    @property
    def conflicts(self) -> int:
        return int(self.state.analysis.counts[CONFLICTS])

    def chosen(self) -> NDArray[np.intp]:
        """The options that are placed: a cover, if `search` has just stopped at one."""
        return np.flatnonzero(self.state.trail.holds[::2])

    def search(self, budget: Budget, covers: int, longest_jump: int = ENDLESS) -> Generator[None, None, bool]:
        """Go on until so many `covers` have been met in all, and return whether they were. Yields after each slice."""
        for steps in budget.slices(self._slice):
            most = _FIRST_SLICE + (self.conflicts + self.covers) // 4
            outcome = advance(self.state, min(steps, most), self._restart, covers, longest_jump)
            budget.refund(steps - self.state.counters[STEPS])
            budget.record(conflicts=self.conflicts, clauses=self.state.clauses.sizes[COUNT])
            if outcome in (COVERED, EXHAUSTED):
                self.exhausted = outcome == EXHAUSTED
                return not self.exhausted
            if outcome == RESTARTED:
                self._restart = self.conflicts + self._interval
                self._forget()
            yield
        return False

    def _forget(self) -> None:
        """If the clauses are many, keep the given ones, and the half that has the least glue and was used last."""
        trail, clauses = self.state.trail, self.state.clauses
        count, free = clauses.sizes[COUNT], len(clauses.pool) - clauses.sizes[POOL_END]
        learned = clauses.learned[:count]
        given = np.count_nonzero((clauses.glue[:count] == 0) & (clauses.pool[learned - SIZE] > 1))  # units have 0 too
        if count - given < self._most_clauses and free > self._room // 4:
            return
        idle = np.uint32(self.conflicts % 2**32) - clauses.pool[learned - USED]
        best = np.argsort(clauses.glue[:count] * np.sqrt(idle + 100.0), kind="stable")[: (count + given) // 2]
        best = best[clauses.pool[learned[best] - SIZE].cumsum() < self._room // 2]
        trail.reasons[:] = NO_CLAUSE  # the clauses move, and what holds at the floor is never resolved
        keep_only(clauses, np.sort(best), trail.holds & (trail.levels == 0).repeat(2))
        self._most_clauses += _MORE_CLAUSES
