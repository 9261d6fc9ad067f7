"""Weighted local search on the heights (see `counting`). It finds most tilings, and proves nothing.

A conflict that no move improves gains weight, as in Morris's breakout method. A step is a move.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlekit._core.budget import Budget
from puzzlekit._jit.compiler import inline, kernel
from puzzlekit._jit.random import Random, below
from puzzlekit.trapezi._geometry import Table
from puzzlekit.trapezi._methods.counting import Junctions, in_conflict, row_of, widen

_SLICE = 50_000  # units of work, each of which makes at most one move: a few milliseconds
_SIDEWAYS = 3  # one in this many moves that gain nothing is made
_ROUND = 4  # units of work for each junction in one round. More would only delay the proof of a small puzzle


class LocalSearch(NamedTuple):
    """Heights, and what it would cost to change each."""

    junctions: Junctions
    heights: Table
    starts: Table  # for each point: where its junctions begin in `around`
    around: NDArray[np.int64]
    weight: NDArray[np.int64]  # for each junction
    cost: NDArray[np.int64]  # point × height: the weight of the conflicts around the point at that height
    conflicts: NDArray[np.int64]  # the junctions in conflict
    position: NDArray[np.int64]  # for each junction: its index in `conflicts`, or -1
    listed: NDArray[np.int64]  # its one entry is the number of conflicts
    random: Random


def new_local_search(junctions: Junctions, points: int, random: Random) -> LocalSearch:
    """A search that starts with all heights 0."""
    conflicts, position = np.full((2, len(junctions.corners)), -1, np.int64)
    distinct = junctions.corners[junctions.corners != junctions.corners.take([2, 0, 1], axis=1)]
    local = LocalSearch(
        junctions=junctions,
        heights=np.zeros(points, np.int32),
        starts=np.bincount(distinct, minlength=points + 1).cumsum(dtype=np.int32),
        around=np.empty(len(distinct), np.int64),
        weight=np.ones(len(conflicts), np.int64),
        cost=np.zeros((points, 3), np.int64),
        conflicts=conflicts,
        position=position,
        listed=np.zeros(1, np.int64),
        random=random,
    )
    _start(local)
    return local


def repair(local: LocalSearch, budget: Budget) -> Iterator[None]:
    """Search for as long as each round leaves fewer conflicts. Yields after each slice but the last."""
    size = min(_SLICE, _ROUND * len(local.conflicts))
    before, done = local.listed[0], 0
    for work in budget.slices(size) if size and before else ():
        budget.refund(work - _walk(local, work))
        budget.record(conflicts_left=local.listed[0])
        done += work
        if not local.listed[0] or (done >= size and local.listed[0] >= before):
            return
        if done >= size:
            before, done = local.listed[0], 0
        yield


@kernel
def _start(local: LocalSearch) -> None:
    for junction in range(len(local.weight)):
        a, b, c = row_of(local.junctions.corners, junction)
        for point, before in (a, c), (b, a), (c, b):
            if point != before:  # corners that are one point count once
                local.starts[point] -= 1  # from the end of the point's list down to its start
                local.around[local.starts[point]] = junction
        _charge(local, junction, local.weight[junction])
        _update_conflicts(local, junction)


@kernel
def _walk(local: LocalSearch, work: int) -> int:
    """Repair conflicts until none is left, or about `work` junctions have been visited. Gives the moves made."""
    moves = 0
    while work > 0 and local.listed[0] > 0:
        junction = local.conflicts[below(local.random, local.listed[0])]
        point, height, change = _best_move(local, junction)
        if change < 0 or (change == 0 and below(local.random, _SIDEWAYS) == 0):
            _move(local, point, height)
            moves, work = moves + 1, work - (local.starts[point + 1] - local.starts[point])
        else:
            local.weight[junction] += 1
            _charge(local, junction, widen(1))
        work -= 1
    return moves


@inline
def _best_move(local: LocalSearch, junction: int) -> tuple[int, int, int]:
    """The corner and new height that would add the least cost, and that cost. Ties fall at random."""
    best = (0, 0, 2**62)
    first = below(local.random, widen(6))
    for move in range(first, first + 6):
        point = widen(local.junctions.corners[junction, move % 3])
        height = (local.heights[point] + 1 + move % 2) % 3
        change = local.cost[point, height] - local.cost[point, local.heights[point]]
        if change < best[2]:
            best = (point, height, change)
    return best


@inline
def _move(local: LocalSearch, point: int, height: int) -> None:
    around = local.around[local.starts[point] : local.starts[point + 1]]
    for junction in around:
        _charge(local, junction, -local.weight[junction])
    local.heights[point] = height
    for junction in around:
        _charge(local, junction, local.weight[junction])
        _update_conflicts(local, junction)


@inline
def _charge(local: LocalSearch, junction: int, weight: int) -> None:
    """Add `weight` to the cost of each height of each corner that would put this junction in conflict."""
    (a, b, c), flow = row_of(local.junctions.corners, junction), row_of(local.junctions.flow, junction)
    x, y, z = widen(local.heights[a]), widen(local.heights[b]), widen(local.heights[c])
    for point, before in (a, c), (b, a), (c, b):
        for height in range(3):
            heights = height if a == point else x, height if b == point else y, height if c == point else z
            local.cost[point, height] += weight * (point != before) * in_conflict(flow, *heights)


@inline
def _update_conflicts(local: LocalSearch, junction: int) -> None:
    """Keep the junction in `conflicts` just if it is one."""
    (a, b, c), flow = row_of(local.junctions.corners, junction), row_of(local.junctions.flow, junction)
    conflict = in_conflict(flow, widen(local.heights[a]), widen(local.heights[b]), widen(local.heights[c]))
    if conflict and local.position[junction] < 0:
        local.conflicts[local.listed[0]], local.position[junction] = junction, local.listed[0]
        local.listed[0] += 1
    elif not conflict and local.position[junction] >= 0:
        local.listed[0] -= 1
        last = local.conflicts[local.listed[0]]
        local.conflicts[local.position[junction]], local.position[last] = last, local.position[junction]
        local.position[junction] = -1
