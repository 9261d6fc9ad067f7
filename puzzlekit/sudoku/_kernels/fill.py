"""The kernel of greedy filling."""

import numpy as np
from numpy.typing import NDArray

from puzzlekit._jit.compiler import kernel
from puzzlekit._jit.random import Random, below
from puzzlekit.sudoku._kernels.options import count_free, listed_option, nth_free
from puzzlekit.sudoku._kernels.packing import CELL, Need, Packing, place


@kernel
def fill(packing: Packing, places: NDArray[np.intp], random: Random) -> None:
    """Fill those of the empty cells at `places`, counted row after row, that have a free option."""
    for index in places:
        row, column = divmod(int(index), len(packing.cells))
        need = Need(CELL, row, column)
        count = count_free(packing, need)
        if count:
            place(packing, listed_option(need, nth_free(packing, need, below(random, count))))
