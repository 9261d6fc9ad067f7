"""Propagation: placing what every completion must hold, by naked and hidden singles and locked candidates."""

from collections.abc import Generator

import numpy as np

from puzzlekit._core.budget import Budget
from puzzlekit._core.reports import Found, Impossible, Report, Reports
from puzzlekit.sudoku._cells import Cells
from puzzlekit.sudoku._kernels.packing import Packing, make_packing
from puzzlekit.sudoku._kernels.sweep import CONTRADICTED, GOING, SETTLED, STEPS, advance, new_sweep

_SLICE = 160_000  # needs, times the order: a step may look at that many options


def propagate(clues: Cells, rng: np.random.Generator, budget: Budget) -> Reports:
    """Place what follows from the clues without guessing. A step inspects one need."""
    yield from deduce((yield from make_packing(clues)), budget)


def deduce(packing: Packing, budget: Budget) -> Generator[Report, None, bool]:
    """Propagate in place. Returns False if that proves that the board has no completion."""
    side = len(packing.cells)
    sweep = new_sweep(packing)
    for steps in budget.slices(min(_SLICE // packing.order, 16 * side * side)):
        outcome = advance(sweep, steps)
        budget.refund(steps - int(sweep.progress[STEPS]))
        yield Found(packing.cells, "propagate")
        if outcome == CONTRADICTED:
            yield Impossible()
        if outcome != GOING:
            return outcome == SETTLED
    return True
