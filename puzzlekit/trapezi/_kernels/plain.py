"""Plain backtracking, for comparison: cover the first bare triangle in each possible way."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlekit._jit.compiler import inline, kernel
from puzzlekit.trapezi._geometry import Mask, Table
from puzzlekit.trapezi._kernels.search import REFUTED, SOLVED, UNDECIDED

PLACED, TRIED, NEXT = range(3)  # the places in `Plain.tally`


class Plain(NamedTuple):
    """A path down the tree."""

    pieces: Table  # every place for a piece, each with its first triangle first, in the order of those
    starts: Table  # for each triangle: where the pieces that it is the first of begin
    bare: Mask  # for each triangle: shaded, and not yet covered
    path: Table  # the pieces that are placed
    tally: NDArray[np.int64]  # pieces placed now and ever, and the lowest piece that may be tried next


def new_plain(pieces: Table, shaded: Mask) -> Plain:
    """A search with nothing placed."""
    pieces = np.sort(pieces, axis=1)
    pieces = pieces[np.argsort(pieces[:, 0], kind="stable")]
    starts = np.searchsorted(pieces[:, 0], np.arange(len(shaded) + 1)).astype(np.int32)
    return Plain(pieces, starts, shaded.copy(), np.empty(len(shaded) // 3, np.int32), np.zeros(3, np.int64))


@kernel
def backtrack(plain: Plain, work: int) -> int:
    """Search on until about `work` triangles and pieces have been visited."""
    pieces, bare, tally = plain.pieces, plain.bare, plain.tally
    triangle = 0
    while work > 0:
        while triangle < len(bare) and not bare[triangle]:
            triangle, work = triangle + 1, work - 1
        if triangle == len(bare):
            return SOLVED
        piece = max(tally[NEXT], plain.starts[triangle])
        if piece < plain.starts[triangle + 1]:
            if bare[pieces[piece, 1]] and bare[pieces[piece, 2]]:
                _set_bare(plain, piece, False)
                plain.path[tally[PLACED]] = piece
                tally[PLACED] += 1
                tally[TRIED] += 1
        elif tally[PLACED] == 0:
            return REFUTED
        else:
            tally[PLACED] -= 1
            piece = plain.path[tally[PLACED]]
            _set_bare(plain, piece, True)
            triangle = pieces[piece, 0]
        tally[NEXT] = piece + 1
        work -= 1
    return UNDECIDED


@inline
def _set_bare(plain: Plain, piece: int, bare: bool) -> None:
    for index in range(3):
        plain.bare[plain.pieces[piece, index]] = bare
