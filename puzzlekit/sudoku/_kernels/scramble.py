"""Destroy a full board's pattern while keeping it valid."""

import math

import numpy as np
from numpy.typing import NDArray

from puzzlekit._jit.compiler import kernel
from puzzlekit._jit.random import Random, below
from puzzlekit.sudoku._cells import Cells

_ROUNDS = 6
_NOBODY = -1


def scramble(cells: Cells, random: np.random.RandomState) -> Cells:
    """Deal the rows of every band again, then the columns of every stack, and so on.

    Each column keeps the values that it holds in the band, so columns and boxes stay valid.
    """
    side = len(cells)
    order = math.isqrt(side)
    state = random.randint(2**63, size=1, dtype=np.uint64)
    holder = np.empty(side + 1, np.int64)
    for _ in range(_ROUNDS):
        cells = cells.T.copy()
        for top in range(0, side, order):
            for row in range(top, top + order - 1):
                _deal_row(cells[row : top + order], holder, state)
    return cells


@kernel
def _deal_row(rows: Cells, holder: NDArray[np.int64], random: Random) -> None:
    """Make the first of `rows` a random perfect matching of columns and values, swapping only within columns.

    A column brings up one of its values at random. If another column holds that value already, that one must draw
    again. Every value is in equally many columns, so the walk soon ends at a free value.
    """
    holder[:] = _NOBODY
    for column in range(rows.shape[1]):
        while column != _NOBODY:
            row = below(random, len(rows))
            value = rows[row, column]
            rows[row, column], rows[0, column] = rows[0, column], value
            holder[value], column = column, holder[value]
