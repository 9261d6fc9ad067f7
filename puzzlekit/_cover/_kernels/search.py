"""The search: decide on the most active option as it was last, propagate, and learn from each conflict.

To go on after a cover, the last decision is turned round and the level below becomes the *floor*, under which no
backjump or restart goes. So each cover is met once, and no clause has to be kept to rule it out.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlekit._cover._kernels.analysis import CAUSES, CONFLICTS, Analysis, learn, new_analysis
from puzzlekit._cover._kernels.clauses import (
    HEADER,
    NO_CLAUSE,
    SIZE,
    Clauses,
    is_crowded,
    new_clauses,
    next_clause,
    opposite,
    placed,
    signed,
)
from puzzlekit._cover._kernels.trail import (
    LENGTH,
    LEVEL,
    Trail,
    assign,
    go_back,
    new_trail,
    open_level,
    propagate,
    seat_options,
)
from puzzlekit._jit.compiler import inline, kernel

GOING, COVERED, EXHAUSTED, RESTARTED = range(4)
STEPS, COVERS, FLOOR, AT_COVER = range(4)  # the steps are those of the last call

_DECAY = 0.997  # of activity, at each conflict
_BAN_WEIGHT = 0.3  # the activity that a ban earns in a conflict, where a placement earns 1
_SHORT = 5  # literals: clauses below about this size earn alike
_RESCALE = 1e15


class Search(NamedTuple):
    trail: Trail
    clauses: Clauses
    analysis: Analysis
    activity: NDArray[np.float32]  # [option]: its part in recent conflicts (VSIDS)
    ranks: NDArray[np.int32]  # a view of `activity`: positive floats are in the order of their bits
    taken: NDArray[np.uint16]  # a view of `trail.holds`: [option], whether either of its literals holds
    bump: NDArray[np.float64]  # what a conflict earns now. It grows, so that nothing has to decay
    counters: NDArray[np.int64]


def new_search(options: NDArray[np.integer], needs: int, room: int, rng: np.random.Generator) -> Search:
    """`room` is for the learned clauses, in numbers, and must be more than twice the options."""
    count, counts = len(options), np.bincount(options.ravel(), minlength=needs)
    trail, clauses = new_trail(count, needs), new_clauses(count, HEADER * (count + needs) + count + options.size, room)
    seat_options(trail, clauses, options.astype(np.uint32, order="C"), counts)
    activity = ((1 + rng.random(count)) / counts[options].prod(axis=1)).astype(np.float32)  # the fewest rivals first
    views = activity.view(np.int32), trail.holds.view(np.uint16)
    return Search(trail, clauses, new_analysis(count, needs), activity, *views, np.ones(1), np.zeros(4, np.int64))


@kernel
def advance(search: Search, steps: int, restart: int, covers: int) -> int:
    """Make up to `steps` decisions and conflicts, until there have been so many `covers` in all, or all there are.

    It goes back to the floor and returns when the conflicts have reached `restart`, or the pool is crowded.
    """
    trail, clauses, analysis, counters = search.trail, search.clauses, search.analysis, search.counters
    for step in range(steps):
        counters[STEPS] = step + 1
        conflict = propagate(trail, clauses)
        level, reason = signed(trail.sizes[LEVEL]), NO_CLAUSE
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
            level = max(learn(analysis, trail, clauses, conflict), counters[FLOOR])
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
    """Among the open options. A scan fills whole vectors, and costs less than to keep a heap through backjumps."""
    best = 0
    for option in range(len(search.ranks)):
        best = max(best, (int(np.int64(search.ranks[option])) << 32 | option) * (search.taken[option] == 0))
    return best & 0xFFFFFFFF
