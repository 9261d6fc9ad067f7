"""Weighted local search on the heights. It finds most tilings, proves nothing, and gets stuck where the trouble is."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlekit._jit.compiler import inline, kernel
from puzzlekit._jit.random import Random, below
from puzzlekit.trapezi._geometry import Table
from puzzlekit.trapezi._kernels import widen
from puzzlekit.trapezi._kernels.heights import Junctions, corners_of, is_jammed

JAMS, MOVES = range(2)  # the places in `Local.tally`
_SIDEWAYS = 3  # one in this many moves that gain nothing is made


class Local(NamedTuple):
    """Heights, and what it would cost to change each."""

    junctions: Junctions
    heights: Table
    starts: Table  # for each point: where its junctions begin in `around`
    around: NDArray[np.int64]
    weight: NDArray[np.int64]  # for each junction
    cost: NDArray[np.int64]  # point × height: the weight that would be jammed around the point at that height
    jams: NDArray[np.int64]  # the jammed junctions
    slot: NDArray[np.int64]  # for each junction: its place in `jams`, or -1
    tally: NDArray[np.int64]
    random: Random


def new_local(junctions: Junctions, points: int, random: Random) -> Local:
    """A search that starts with all heights 0."""
    jams, slot = np.full((2, len(junctions.corners)), -1, np.int64)
    local = Local(
        junctions=junctions,
        heights=np.zeros(points, np.int32),
        starts=np.bincount(junctions.corners.ravel(), minlength=points + 1).cumsum(dtype=np.int32),
        around=np.empty(junctions.corners.size, np.int64),
        weight=np.ones(len(jams), np.int64),
        cost=np.zeros((points, 3), np.int64),
        jams=jams,
        slot=slot,
        tally=np.zeros(2, np.int64),
        random=random,
    )
    _start(local)
    return local


@kernel
def _start(local: Local) -> None:
    for junction in range(len(local.weight)):
        for corner in range(3):
            point = local.junctions.corners[junction, corner]
            local.starts[point] -= 1  # from the end of the point's list down to its start
            local.around[local.starts[point]] = junction
        _charge(local, junction, local.weight[junction])
        _list(local, junction)


@kernel
def wander(local: Local, work: int) -> None:
    """Mend jams until none is left, or about `work` junctions have been visited."""
    while work > 0 and local.tally[JAMS] > 0:
        junction = local.jams[below(local.random, local.tally[JAMS])]
        point, height, change = _best_move(local, junction)
        if change < 0 or (change == 0 and below(local.random, _SIDEWAYS) == 0):
            _move(local, point, height)
            work -= local.starts[point + 1] - local.starts[point]
        else:
            local.weight[junction] += 1
            _charge(local, junction, widen(1))
        work -= 1


@inline
def _best_move(local: Local, junction: int) -> tuple[int, int, int]:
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
def _move(local: Local, point: int, height: int) -> None:
    around = local.around[local.starts[point] : local.starts[point + 1]]
    for junction in around:
        _charge(local, junction, -local.weight[junction])
    local.heights[point] = height
    for junction in around:
        _charge(local, junction, local.weight[junction])
        _list(local, junction)
    local.tally[MOVES] += 1


@inline
def _charge(local: Local, junction: int, weight: int) -> None:
    """Add `weight` to the cost of each height of each corner that would jam this junction."""
    heights = local.heights
    a, b, c = corners_of(local.junctions, junction)
    for point in (a, b, c):
        for height in range(3):
            local.cost[point, height] += weight * is_jammed(
                local.junctions,
                junction,
                height if a == point else heights[a],
                height if b == point else heights[b],
                height if c == point else heights[c],
            )


@inline
def _list(local: Local, junction: int) -> None:
    """Keep the junction in `jams` just if it is jammed."""
    heights = local.heights
    a, b, c = corners_of(local.junctions, junction)
    jammed = is_jammed(local.junctions, junction, widen(heights[a]), widen(heights[b]), widen(heights[c]))
    if jammed and local.slot[junction] < 0:
        local.jams[local.tally[JAMS]], local.slot[junction] = junction, local.tally[JAMS]
        local.tally[JAMS] += 1
    elif not jammed and local.slot[junction] >= 0:
        local.tally[JAMS] -= 1
        last = local.jams[local.tally[JAMS]]
        local.jams[local.slot[junction]], local.slot[last] = last, local.slot[junction]
        local.slot[junction] = -1
