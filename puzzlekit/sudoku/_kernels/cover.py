"""What is left of a board, written out as an exact cover problem."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlekit._jit.compiler import kernel
from puzzlekit.sudoku._cells import Cells
from puzzlekit.sudoku._kernels.options import count_options, listed_option, next_free
from puzzlekit.sudoku._kernels.packing import CELL, NONE, Packing, empty_cells, index_of, needs_of, unmet_need


class Cover(NamedTuple):
    """The free options of a packing, cell after cell, with its unmet needs numbered from 0."""

    options: NDArray[np.int16]  # [option]: row, column, value
    needs: NDArray[np.uint32]  # [option, kind]
    need_count: int


def cover_of(packing: Packing) -> Cover:
    unmet, count = packing.holder < 0, count_options(packing)
    cover = Cover(np.empty((count, 3), np.int16), np.empty((count, 4), np.uint32), int(unmet.sum()))
    _write_out(packing, unmet.cumsum().reshape(unmet.shape) - 1, cover)
    return cover


def with_options(cells: Cells, options: NDArray[np.int16]) -> Cells:
    """A copy of `cells` in which these rows of `Cover.options` are placed."""
    filled = cells.copy()
    filled[options[:, 0], options[:, 1]] = options[:, 2] + 1
    return filled


@kernel
def _write_out(packing: Packing, numbers: NDArray[np.int64], cover: Cover) -> None:
    index = 0
    for place in range(empty_cells(packing)):
        cell = unmet_need(packing, CELL, place)
        member = next_free(packing, cell, 0)
        while member != NONE:
            option = listed_option(cell, member)
            cover.options[index, 0], cover.options[index, 1], cover.options[index, 2] = option
            for need in needs_of(packing, option):
                cover.needs[index, need.kind] = numbers[index_of(need)]
            index, member = index + 1, next_free(packing, cell, member + 1)
