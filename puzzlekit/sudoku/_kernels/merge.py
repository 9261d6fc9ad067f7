"""Merging two valid boards into the fullest one that can be made of their placements.

Where the boards differ, link each placement of theirs to those of ours that stand in its way. The graph is bipartite,
so by König's theorem a largest matching finds every set of theirs that brings more than it evicts.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlekit._jit.compiler import inline, kernel
from puzzlekit.sudoku._cells import Cells
from puzzlekit.sudoku._kernels.packing import NONE, Packing, force, index_of, needs_of, option_in

Places = NDArray[np.intp]  # [node]: row, column


class _Matching(NamedTuple):
    """Each cell in which the boards differ is a node twice: for what ours holds there, and for what theirs does."""

    places: Places
    node: NDArray[np.intp]  # [row, column]
    mate: NDArray[np.intp]  # [our node]: their node, or NONE
    visit: NDArray[np.intp]  # [our node]: the root of the last search that reached it
    queue: NDArray[np.intp]  # [turn]: their node, our node that led to it, and the turn that led to that


def absorb(ours: Packing, theirs: Cells) -> None:
    """Take from the valid board `theirs` whatever leaves `ours` fuller."""
    where = divmod(np.flatnonzero(ours.cells != theirs), len(theirs))
    nodes, node = np.arange(len(where[0])), np.empty(theirs.shape, np.intp)
    node[where] = nodes
    mate = np.where(theirs[where] > 0, nodes, NONE)  # two placements in one cell are matched from the start
    matching = _Matching(np.column_stack(where), node, mate, np.full_like(nodes, NONE), np.empty((len(nodes), 3), int))
    _absorb(ours, theirs, matching, nodes[ours.cells[where] == 0])


@kernel
def _absorb(ours: Packing, theirs: Cells, matching: _Matching, unmatched: NDArray[np.intp]) -> None:
    for root in unmatched:
        for turn in range(_match(ours, theirs, matching, root)):
            row, column = matching.places[matching.queue[turn, 0]]
            force(ours, option_in(theirs, row, column))


@inline
def _match(ours: Packing, theirs: Cells, matching: _Matching, root: int) -> int:
    """Match their `root` along an alternating path, and return 0.

    If there is no path, the queue holds a set of theirs that has one rival fewer than members: returns its size.
    """
    queue, turn, size = matching.queue, 0, 1
    queue[0, 0], queue[0, 1], queue[0, 2] = root, NONE, NONE
    while turn < size:
        row, column = matching.places[queue[turn, 0]]
        for need in needs_of(ours, option_in(theirs, row, column)):
            holder = ours.holder[index_of(need)]
            if holder < 0:
                continue
            rival = matching.node[holder >> 16, holder & 0xFFFF]
            if matching.mate[rival] == NONE:
                while turn != NONE:
                    matching.mate[rival], rival, turn = queue[turn]
                return 0
            if matching.visit[rival] != root:
                matching.visit[rival] = root
                queue[size, 0], queue[size, 1], queue[size, 2] = matching.mate[rival], rival, turn
                size += 1
        turn += 1
    return size
