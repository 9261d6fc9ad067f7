"""The puzzle restated as a height of 0, 1 or 2 on each point of the lattice.

Any two flows (see `counting`) differ by whirls around points, and a point's height is the strength of its whirl.
Nothing may flow across the rim of the shaded area, so the points around a hole count as one. A flow is a tiling just
when each triangle has a side that nothing crosses, which can fail only at a junction: a triangle with three shaded
neighbours. So whatever the heights, no triangle is left over, and every fault is local.
"""

from typing import NamedTuple

import numpy as np

from puzzlekit._jit.compiler import inline, kernel
from puzzlekit.trapezi._geometry import Table
from puzzlekit.trapezi._kernels import widen


class Junctions(NamedTuple):
    """The triangles that the heights must satisfy."""

    corners: Table  # junction × corner: a point
    flow: Table  # junction × side: the flow when all heights are 0


def junctions_of(links: Table, corners: Table, flow: Table) -> Junctions:
    """The junctions among all the triangles."""
    inner = ((links[:, 0] | links[:, 1] | links[:, 2]) >= 0).nonzero()[0]
    return Junctions(corners.take(inner, axis=0), flow.take(inner, axis=0))


@inline
def corners_of(junctions: Junctions, junction: int) -> tuple[int, int, int]:
    corners = junctions.corners
    return widen(corners[junction, 0]), widen(corners[junction, 1]), widen(corners[junction, 2])


@inline
def is_jammed(junctions: Junctions, junction: int, first: int, second: int, third: int) -> bool:
    """Whether something flows across all three sides of a junction whose corners have these heights."""
    flow = junctions.flow
    return bool(
        _crosses(flow[junction, 0] + first - second)
        & _crosses(flow[junction, 1] + second - third)
        & _crosses(flow[junction, 2] + third - first)
    )


@inline
def _crosses(flow: int) -> bool:
    return (flow != 0) & (flow != 3)  # it lies between -2 and 4


def merge_points(corners: Table, links: Table) -> tuple[Table, int]:
    """`corners` with one number for all the points around a hole, and how many numbers there are."""
    merged = np.empty_like(corners)
    points = int(corners.max()) + 1
    leaders, numbers = np.arange(points, dtype=np.int32), np.full(points, -1, np.int32)
    return merged, _merge(corners, links, leaders, numbers, merged)


@kernel
def _merge(corners: Table, links: Table, leaders: Table, numbers: Table, merged: Table) -> int:
    for triangle in range(len(links)):
        for side in range(3):
            if links[triangle, side] < 0:
                start = _leader(leaders, corners[triangle, side])
                end = _leader(leaders, corners[triangle, (side + 1) % 3])
                leaders[max(start, end)] = min(start, end)
    count = 0
    for triangle in range(len(links)):
        for corner in range(3):
            leader = _leader(leaders, corners[triangle, corner])
            if numbers[leader] < 0:
                numbers[leader] = count
                count += 1
            merged[triangle, corner] = numbers[leader]
    return count


@inline
def _leader(leaders: Table, point: int) -> int:
    while leaders[point] != point:
        leaders[point] = leaders[leaders[point]]
        point = leaders[point]
    return point


def pieces_of(links: Table, corners: Table, flow: Table, heights: Table) -> Table:
    """The pieces that heights stand for, which overlap at a jam. `corners` and `flow` are those of every triangle."""
    pieces = np.empty((len(links) // 3 + 1, 3), np.int32)
    return pieces[: _collect(links, corners, flow, heights, pieces)]


@kernel
def _collect(links: Table, corners: Table, flow: Table, heights: Table, pieces: Table) -> int:
    count = 0
    for triangle in range(len(links)):
        ends = 0
        for side in range(3):
            whirl = heights[corners[triangle, side]] - heights[corners[triangle, (side + 1) % 3]]
            if (flow[triangle, side] + whirl) % 3 == 1:
                ends += 1
                pieces[count, 0], pieces[count, ends] = triangle, links[triangle, side]
        count += ends // 2
    return count
