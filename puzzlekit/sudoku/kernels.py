"""A few helpers for writing a compiled strategy of your own. They work in a `@kernel` and in plain Python.

Rows and columns count from 0 and values from 1, as in a board's array.
"""

import numpy as np

from puzzlekit._jit import random as _random
from puzzlekit._jit.compiler import open_kernel as kernel
from puzzlekit._jit.random import Random, new_random
from puzzlekit.sudoku._board import BoardLike, as_board
from puzzlekit.sudoku._kernels import options as _options
from puzzlekit.sudoku._kernels import packing as _packing
from puzzlekit.sudoku._kernels.packing import CELL, Need, Option, Packing
from puzzlekit.sudoku._rules import require_valid_clues

__all__ = [
    "empty_cells",
    "evictions",
    "kernel",
    "new_packing",
    "new_random",
    "put",
    "random_empty_cell",
    "random_fitting_value",
    "uniform",
]


def new_packing(board: BoardLike) -> Packing:
    """A copy of a valid board that stays valid as kernels change it. Read it as `.cells`; the rest is private."""
    board = as_board(board)
    require_valid_clues(board)
    return _packing.new_packing(board.cells.copy())


@kernel
def uniform(random: Random) -> float:
    """A number from 0 up to 1, drawn from a state that `new_random(rng)` made."""
    return _random.uniform(random)


@kernel
def empty_cells(packing: Packing) -> int:
    """How many cells are empty."""
    return _packing.empty_cells(packing)


@kernel
def random_empty_cell(packing: Packing, random: Random) -> tuple[int, int]:
    """The row and column of an empty cell."""
    if not _packing.empty_cells(packing):
        raise ValueError("the board has no empty cell")
    cell = _packing.random_unmet_need(packing, CELL, random)
    return cell.first, cell.second


@kernel
def random_fitting_value(packing: Packing, row: int, column: int, random: Random) -> int:
    """A value that an empty cell can take without evicting any. 0 if there is none, or if the cell is filled."""
    option = _option(packing, row, column, 1)
    cell = Need(CELL, option.row, option.column)
    if _packing.is_met(packing, cell):
        return 0
    return 1 + _options.nth_free(packing, cell, _random.below(random, _options.count_free(packing, cell)))


@kernel
def evictions(packing: Packing, row: int, column: int, value: int) -> int:
    """How many filled cells stand in the way of `value` in this cell."""
    cell, in_row, in_column, in_box = _packing.needs_of(packing, _option(packing, row, column, value))
    a, b = packing.holder[_packing.index_of(cell)], packing.holder[_packing.index_of(in_row)]
    c, d = packing.holder[_packing.index_of(in_column)], packing.holder[_packing.index_of(in_box)]
    return int((a >= 0) + (b >= 0 and b != a) + (c >= 0 and c != a) + (d >= 0 and d != b and d != c))


@kernel
def put(packing: Packing, row: int, column: int, value: int) -> None:
    """Write `value` in a cell, and empty the cells that stand in its way, even if they hold clues."""
    _packing.force(packing, _option(packing, row, column, value))


@kernel
def _option(packing: Packing, row: int, column: int, value: int) -> Option:
    side = len(packing.cells)
    if not (0 <= row < side and 0 <= column < side and 1 <= value <= side):
        raise ValueError("rows and columns run from 0 to the side less 1, and values from 1 to the side")
    return Option(int(np.int64(row)), int(np.int64(column)), int(np.int64(value)) - 1)
