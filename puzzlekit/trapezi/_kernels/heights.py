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
    leaders, numbers = np.arange(corners.max() + 1, dtype=np.int32), np.full(corners.max() + 1, -1, np.int32)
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
    """The tiling that heights with no jammed junction stand for. `corners` and `flow` are those of every triangle."""
    at_corners = heights[corners]
    sends = (flow + at_corners - at_corners[:, [1, 2, 0]]) % 3 == 1
    middles = np.nonzero(sends)[0][::2].astype(np.int32)
    return np.column_stack([middles, links[sends].reshape(-1, 2)])
