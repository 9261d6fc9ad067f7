"""The kernel of greedy filling."""

import numpy as np
from numpy.typing import NDArray

from puzzlekit._jit.compiler import kernel
from puzzlekit._jit.random import Random, below
from puzzlekit.sudoku._kernels.options import count_free, listed_option, nth_free
from puzzlekit.sudoku._kernels.packing import CELL, Need, Packing, place


@kernel
def fill(packing: Packing, waiting: NDArray[np.uint32], steps: int, random: Random) -> None:
    """Draw so many of the `waiting` empty cells, and fill those that have a free option. The rest move to the end."""
    for step in range(steps):
        drawn = step + below(random, len(waiting) - step)
        code, waiting[drawn] = int(np.int64(waiting[drawn])), waiting[step]
        need = Need(CELL, code >> 16, code & 0xFFFF)
        count = count_free(packing, need)
        if count:
            place(packing, listed_option(need, nth_free(packing, need, below(random, count))))
