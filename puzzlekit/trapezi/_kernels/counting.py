"""Counting in threes: the regions of a puzzle, their sizes, and a first flow.

Let the middle of each piece send one unit to each of its ends. Modulo 3, every shaded triangle then sends out 2: a
middle sends 1 + 1, and an end sends -1. A tree has only one such flow, and the sizes of its subtrees give it.
"""

from typing import NamedTuple

import numpy as np

from puzzlekit._jit.compiler import kernel
from puzzlekit.trapezi._geometry import Mask, Table

_UNREACHED, ROOT = -1, 3


class Forest(NamedTuple):
    """A spanning tree of each region of shaded triangles, rooted at the region's first triangle."""

    exit: Table  # for each triangle: the side that leads to its parent, or ROOT
    size: Table  # for each triangle: how many its subtree has
    root: Table  # for each triangle
    flow: Table  # triangle × side: what is sent out through that side, modulo 3


def span(links: Table, shaded: Mask) -> Forest:
    """The forest of a puzzle."""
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
        forest.exit[root], forest.root[root] = ROOT, root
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
