"""Counting in threes, which refutes most impossible puzzles and restates the others as a smaller problem.

Let the middle of each piece send one unit to each of its ends. Modulo 3, every shaded triangle then sends out 2: a
middle sends 1 + 1, and an end sends -1. A tree has only one such flow, and the sizes of its subtrees give it.

Any two flows differ by circulations around the points of the lattice, and a point's *height*, 0, 1 or 2, is the
strength of its circulation. Nothing may flow across the rim of the shaded area, so the points around a hole count as
one. A flow is a tiling just when each triangle has a side that nothing crosses. That can fail only at a *junction*, a
triangle with three shaded neighbours, which is then in *conflict*.
"""

from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np

from puzzlekit._core.problem import Impossible
from puzzlekit._jit.compiler import inline, kernel
from puzzlekit.trapezi._geometry import Hexagon, Mask, Table

_UNREACHED, _ROOT = -1, 3

# numba compiles a helper anew for each width of integer, and for each constant, that it is passed.
widen = cast(Callable[[int], int], np.int64)


class Forest(NamedTuple):
    """A spanning tree of each region of shaded triangles, rooted at the region's first triangle."""

    exit: Table  # for each triangle: the side that leads to its parent, or _ROOT
    size: Table  # for each triangle: how many its subtree has
    root: Table  # for each triangle
    flow: Table  # triangle × side: what is sent out through that side, modulo 3


def span(links: Table, shaded: Mask) -> Forest:
    exits, roots = np.full((2, len(links)), _UNREACHED, np.int32)
    forest = Forest(exits, shaded.astype(np.int32), roots, np.zeros(links.shape, np.int32))
    _walk(forest, links)
    return forest


@kernel
def _walk(forest: Forest, links: Table) -> None:
    """Go through each region depth first, which makes few branches, and count each subtree on leaving it."""
    for root in range(len(links)):
        if forest.size[root] == 0 or forest.exit[root] != _UNREACHED:
            continue
        forest.exit[root], forest.root[root] = _ROOT, root
        here, side = root, 0
        while side < 3 or here != root:
            if side == 3:
                side, size = forest.exit[here], forest.size[here]
                parent = links[here, side]
                forest.size[parent] += size
                forest.flow[parent, side], forest.flow[here, side] = size % 3, 2 * size % 3
                here = parent
            elif links[here, side] >= 0 and forest.exit[links[here, side]] == _UNREACHED:
                here = links[here, side]
                forest.exit[here], forest.root[here] = side, root
                side = 0
            else:
                side += 1


def wrong_region(grid: Hexagon, forest: Forest) -> Impossible | None:
    """The smallest region whose size is not a multiple of three, if there is one."""
    roots = ((forest.exit == _ROOT) & (forest.size % 3 != 0)).nonzero()[0]
    if len(roots) == 0:
        return None
    root = roots[forest.size[roots].argmin()]
    place, size, region = grid.place(root), forest.size[root], tuple((forest.root == root).nonzero()[0].tolist())
    if size < 3:
        cause = "it has no shaded neighbour" if size == 1 else "its region has only two"
        return Impossible(f"no piece covers {place}: {cause}", region, "no piece")
    return Impossible(
        f"the region that starts at {place} has {size:,} triangles, which is not a multiple of 3", region, "region"
    )


def merge_points(grid: Hexagon, links: Table) -> tuple[Table, int]:
    """The corners of each triangle, with one number for all the points around a hole; and how many there are."""
    numbers = np.arange(len(grid.points), dtype=np.int32)
    count = _merge(grid.corners, links, numbers)
    return numbers.take(grid.corners), count


@kernel
def _merge(corners: Table, links: Table, leaders: Table) -> int:
    """Join the ends of each side on the rim, by union-find. Then replace `leaders` by the numbers of the sets."""
    for triangle in range(len(links)):
        for side in range(3):
            if links[triangle, side] < 0:
                start = _leader(leaders, corners[triangle, side])
                end = _leader(leaders, corners[triangle, (side + 1) % 3])
                leaders[max(start, end)] = min(start, end)
    count = 0
    for point, leader in enumerate(leaders):  # an earlier point has its number by now
        leaders[point] = count if leader == point else leaders[leader]
        count += leader == point
    return count


@inline
def _leader(leaders: Table, point: int) -> int:
    while leaders[point] != point:
        leaders[point] = leaders[leaders[point]]
        point = leaders[point]
    return point


def wrong_lobes(grid: Hexagon, forest: Forest, links: Table, corners: Table) -> Impossible | None:
    """A triangle that alone joins three lobes, none of which can do without it, if there is one.

    Such a triangle has one merged point at all its `corners`, so no heights can change the flow across its sides.
    """
    (first, second, third), flow = corners.T, forest.flow.T
    stuck = (first == second) & (second == third) & (flow[0] * flow[1] * flow[2] != 0)
    if not stuck[triangle := int(stuck.argmax())]:
        return None
    rest = forest.size[forest.root[triangle]] - forest.size[triangle]
    a, b, c = sorted(rest if side == forest.exit[triangle] else forest.size[links[triangle, side]] for side in range(3))
    return Impossible(
        f"{grid.place(triangle)} alone joins lobes of {a:,}, {b:,} and {c:,} triangles: "
        "none is a multiple of 3, and its piece can reach into only two",
        (triangle,),
        "lobes",
    )


class Junctions(NamedTuple):
    """The constraints on the heights."""

    corners: Table  # junction × corner: a point
    flow: Table  # junction × side: the flow when all heights are 0


def junctions_of(links: Table, corners: Table, flow: Table) -> Junctions:
    inner = ((links[:, 0] | links[:, 1] | links[:, 2]) >= 0).nonzero()[0]
    return Junctions(corners.take(inner, axis=0), flow.take(inner, axis=0))


@inline
def row_of(table: Table, junction: int) -> tuple[int, int, int]:
    return widen(table[junction, 0]), widen(table[junction, 1]), widen(table[junction, 2])


@inline
def in_conflict(flow: tuple[int, int, int], first: int, second: int, third: int) -> bool:
    """Whether something crosses all three sides of a junction with this `flow`, if its corners have these heights."""
    a, b, c = flow[0] + first - second, flow[1] + second - third, flow[2] + third - first
    return bool((a != 0) & (a != 3) & (b != 0) & (b != 3) & (c != 0) & (c != 3))  # each lies between -2 and 4


def pieces_of(links: Table, corners: Table, flow: Table, heights: Table) -> Table:
    """The pieces that heights stand for, which overlap at a conflict. `corners` and `flow` are every triangle's."""
    pieces = np.empty((len(links) // 3 + 1, 3), np.int32)
    return pieces[: _collect(links, corners, flow, heights, pieces)]


@kernel
def _collect(links: Table, corners: Table, flow: Table, heights: Table, pieces: Table) -> int:
    count = 0
    for triangle in range(len(links)):
        ends = 0
        for side in range(3):
            circulation = heights[corners[triangle, side]] - heights[corners[triangle, (side + 1) % 3]]
            if (flow[triangle, side] + circulation) % 3 == 1:
                ends += 1
                pieces[count, 0], pieces[count, ends] = triangle, links[triangle, side]
        count += ends // 2
    return count
