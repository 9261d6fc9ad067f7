"""Depth-first search on the heights (see `counting`), which can prove that there is no tiling.

It is the kit's clause learning. Each point is a need, whose three options are its heights, and clauses forbid the
heights that put a junction in conflict. So trouble in one corner is settled without trying everything else again.
"""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from puzzlekit._core.budget import Budget
from puzzlekit._cover.cdcl import Learner
from puzzlekit._cover.clauses import HEADER, Clauses, add_clause, banned, next_clause
from puzzlekit._jit.compiler import kernel
from puzzlekit.trapezi._geometry import Table
from puzzlekit.trapezi._methods.counting import Junctions, in_conflict, row_of
from puzzlekit.trapezi._methods.local_search import LocalSearch

_CONFLICTS = 9  # of the 27 ways to give heights to the corners of a junction
_FAINT = 1e-5  # activity, which any part in a failure outweighs
_LONGEST_JUMP = 100  # levels. A longer one would mostly undo choices in far parts of the hexagon
_MARKED_POINTS = 6  # by a refutation


def new_learner(local: LocalSearch, rng: np.random.Generator) -> Learner:
    """A search that starts where the `local` one was stuck most often, and tries its heights first."""
    points, junctions = np.arange(len(local.heights)), local.junctions
    learner = Learner(points.repeat(3)[:, None], len(points), rng, _CONFLICTS * (HEADER + 3) * len(junctions.corners))
    _forbid_conflicts(learner.state.clauses, junctions)
    trouble = np.bincount(junctions.corners.ravel(), (local.weight - 1).repeat(3), len(points))
    learner.state.activity[:] = _FAINT / 2
    learner.state.activity[3 * points + local.heights] = _FAINT * (1 + trouble)
    return learner


@kernel
def _forbid_conflicts(clauses: Clauses, junctions: Junctions) -> None:
    for junction in range(len(junctions.corners)):
        (a, b, c), flow = row_of(junctions.corners, junction), row_of(junctions.flow, junction)
        for x, y, z in np.ndindex(3, 3, 3):
            is_possible = (a != b or x == y) and (b != c or y == z) and (c != a or z == x)  # corners may be one point
            if is_possible and in_conflict(flow, x, y, z):
                pool, start = clauses.pool, next_clause(clauses)
                pool[start], pool[start + 1], pool[start + 2] = banned(3 * a + x), banned(3 * b + y), banned(3 * c + z)
                pool[start + 1] = pool[start + 2 if a == b else start + 1]
                add_clause(clauses, 2 if a == b or b == c or c == a else 3, 0, 0)


def decide(learner: Learner, heights: Table, budget: Budget) -> Iterator[None]:
    """Search, and after each slice copy the `heights` that are chosen so far."""
    for _ in chain(learner.search(budget, 1, _LONGEST_JUMP), [None]):
        points, chosen = np.divmod(learner.chosen(), 3)
        heights[points] = chosen
        yield


def last_failures(learner: Learner, links: Table, corners: Table) -> tuple[int, ...]:
    """The triangles between the points that had the greatest part in the last failures of a search."""
    parts = learner.state.activity.reshape(-1, 3) @ np.ones(3, np.float32)
    took_part = parts > np.sort(np.append(parts, 0))[-_MARKED_POINTS - 1 :][0]
    return tuple(np.flatnonzero((took_part[corners] & (links >= 0)).all(axis=1)).tolist())
