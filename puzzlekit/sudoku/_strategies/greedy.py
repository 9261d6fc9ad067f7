"""Random greedy filling: the contest's baseline."""

import numpy as np
from numpy.typing import NDArray

from puzzlekit._jit.compiler import kernel
from puzzlekit._jit.random import Random, below, new_random
from puzzlekit.sudoku._board import Cells
from puzzlekit.sudoku._budget import Budget
from puzzlekit.sudoku._strategies.options import count_free, listed_option, nth_free
from puzzlekit.sudoku._strategies.packing import CELL, Need, Packing, new_packing, place
from puzzlekit.sudoku._strategies.protocol import Found, Run

_SLICE = 20_000


def greedy(clues: Cells, rng: np.random.Generator, budget: Budget, start: Cells | None = None) -> Run:
    """Visit each empty cell once, in random order, and give it a random value that fits. A step is one cell."""
    packing = new_packing(clues if start is None else start)
    places, random = rng.permutation(np.flatnonzero(packing.cells == 0)), new_random(rng)
    for steps in budget.slices(min(_SLICE, len(places) + 1)):
        fill(packing, places[:steps], random)
        yield Found(packing.cells, "greedy")
        places = places[steps:]
        if not len(places):
            return


@kernel
def fill(packing: Packing, places: NDArray[np.intp], random: Random) -> None:
    """Fill those of the empty cells at `places`, counted row after row, that have a free option."""
    for index in places:
        row, column = divmod(int(index), len(packing.cells))
        need = Need(CELL, row, column)
        count = count_free(packing, need)
        if count:
            place(packing, listed_option(need, nth_free(packing, need, below(random, count))))
