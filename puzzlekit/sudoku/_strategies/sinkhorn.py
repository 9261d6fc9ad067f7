"""Fitting the odds of options, in slices."""

from collections.abc import Generator

import numpy as np

from puzzlekit._core.budget import Budget
from puzzlekit.sudoku._kernels.odds import Factors, add_odds
from puzzlekit.sudoku._kernels.packing import CELL, Packing

_MOST_ROUNDS = 60
_SLICE = 1_000_000  # options visited
_VISITS_PER_STEP = 10  # which take about as long as one step of annealing
_DAMPING = 0.4  # four factors correct each option's odds at once, so anything from a half up would oscillate
_LIMIT = 1e5  # where there is no completion, factors would grow for ever


def fit_factors(packing: Packing, degree: float, budget: Budget) -> Generator[None, None, Factors]:
    """The factors for the free options of a packing of this `degree`, as well fitted as the budget allows."""
    factors = np.full(packing.holder.shape, degree**-0.25, np.float32)
    empty = int(packing.unmet_count[CELL])
    cells_per_slice = 1 + min(empty, int(_SLICE / degree))
    slices = budget.slices(1 + int(cells_per_slice * degree / _VISITS_PER_STEP))
    for _ in range(min(_MOST_ROUNDS, int(900 / degree**1.4))):  # more options are more alike, and dearer to visit
        totals = np.zeros_like(factors)
        for first in range(0, empty, cells_per_slice):
            if next(slices, None) is None:
                return factors
            add_odds(packing, factors, totals, first, min(empty, first + cells_per_slice))
            yield
        factors *= np.where(totals > 0, totals, 1) ** -_DAMPING
        factors.clip(1 / _LIMIT, _LIMIT, out=factors)
    return factors
