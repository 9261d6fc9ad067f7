"""Random greedy filling: the contest's baseline."""

from collections.abc import Generator

import numpy as np

from puzzlekit._core.budget import Budget
from puzzlekit._core.reports import Found, Report, Reports
from puzzlekit._jit.random import new_random
from puzzlekit.sudoku._cells import Cells
from puzzlekit.sudoku._kernels.fill import fill
from puzzlekit.sudoku._kernels.packing import CELL, Packing, make_packing

_SLICE = 3000  # cells, and more on a large board, whose reports take longer


def greedy(clues: Cells, rng: np.random.Generator, budget: Budget, start: Cells | None = None) -> Reports:
    """Visit each empty cell once, in random order, and give it a random value that fits. A step is one cell."""
    yield from fill_greedily(clues if start is None else start, rng, budget)


def fill_greedily(cells: Cells, rng: np.random.Generator, budget: Budget) -> Generator[Report, None, Packing]:
    packing = yield from make_packing(cells)
    waiting, random = packing.unmet[CELL, : packing.unmet_count[CELL]].copy(), new_random(rng)
    for steps in budget.slices(_SLICE + cells.size // 64):
        made = min(steps, len(waiting))
        budget.refund(steps - made)
        fill(packing, waiting, made, random)
        yield Found(packing.cells, "greedy")
        waiting = waiting[made:]
        if not len(waiting):
            break
    return packing
