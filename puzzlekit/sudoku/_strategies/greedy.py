"""Random greedy filling: the contest's baseline."""

import numpy as np

from puzzlekit._core.budget import Budget
from puzzlekit._core.reports import Found, Reports
from puzzlekit._jit.random import new_random
from puzzlekit.sudoku._cells import Cells
from puzzlekit.sudoku._kernels.fill import fill
from puzzlekit.sudoku._kernels.packing import new_packing

_SLICE = 20_000


def greedy(clues: Cells, rng: np.random.Generator, budget: Budget, start: Cells | None = None) -> Reports:
    """Visit each empty cell once, in random order, and give it a random value that fits. A step is one cell."""
    packing = new_packing(clues if start is None else start)
    places, random = rng.permutation(np.flatnonzero(packing.cells == 0)), new_random(rng)
    for steps in budget.slices(min(_SLICE, len(places) + 1)):
        fill(packing, places[:steps], random)
        yield Found(packing.cells, "greedy")
        places = places[steps:]
        if not len(places):
            return
