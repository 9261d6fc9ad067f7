"""Fitting the odds of options, in slices."""

import numpy as np

from puzzlekit._core.budget import Budget
from puzzlekit.sudoku._kernels.lines import Making, by_lines
from puzzlekit.sudoku._kernels.odds import Factors, add_odds
from puzzlekit.sudoku._kernels.packing import CELL, Packing

_MOST_ROUNDS = 60
_SLICE = 250_000  # options visited
_VISITS_PER_STEP = 10  # which take about as long as one step of annealing
_DAMPING = 0.4  # four factors correct each option's odds at once, so anything from a half up would oscillate
_LIMIT = 1e5  # where there is no completion, factors would grow for ever


def fit_factors(packing: Packing, degree: float, budget: Budget) -> Making[Factors]:
    """The factors for the free options of a packing of this `degree`, as well fitted as the budget allows.

    They start at 1, and so leave out the share of the odds that all options have in common.
    """
    factors, totals = np.ones(packing.holder.shape, np.float32), np.zeros(packing.holder.shape, np.float32)

    def correct(first: int, last: int) -> None:
        some, sums = factors[:, first:last], totals[:, first:last]
        some *= np.where(sums > 0, sums / degree, 1) ** -_DAMPING
        some.clip(1 / _LIMIT, _LIMIT, out=some)
        sums[:] = 0

    empty, steps_per_cell = int(packing.unmet_count[CELL]), 1 + int(degree / _VISITS_PER_STEP)
    slices = budget.slices(steps_per_cell * int(_SLICE / degree))
    for _ in range(min(_MOST_ROUNDS, int(900 / degree**1.4))):  # more options are more alike, and dearer to visit
        first = 0
        while first < empty:
            steps = next(slices, 0)
            cells = min(empty - first, steps // steps_per_cell)
            budget.refund(steps - cells * steps_per_cell)
            if not cells:
                return factors
            add_odds(packing, factors, totals, first, first + cells)
            first += cells
            yield
        yield from by_lines(len(packing.cells), correct)
    return factors
