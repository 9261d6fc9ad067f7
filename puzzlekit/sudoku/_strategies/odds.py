"""How likely each option is to belong to a completion, estimated by Sinkhorn scaling.

Every need gets a factor, and an option's odds are the product of its four factors. The factors are scaled until the
odds of each need's options add up to about 1, which gives the fractional completion with the greatest entropy.
"""

from collections.abc import Generator

import numpy as np
from numpy.typing import NDArray

from puzzlekit._jit.compiler import inline, kernel
from puzzlekit.sudoku._budget import Budget
from puzzlekit.sudoku._strategies.options import listed_option, next_free
from puzzlekit.sudoku._strategies.packing import CELL, NONE, Option, Packing, index_of, needs_of, unmet_need

Factors = NDArray[np.float32]  # [kind, first, second]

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
            _add_odds(packing, factors, totals, first, min(empty, first + cells_per_slice))
            yield
        factors *= np.where(totals > 0, totals, 1) ** -_DAMPING
        factors.clip(1 / _LIMIT, _LIMIT, out=factors)
    return factors


@inline
def odds_of(packing: Packing, factors: Factors, option: Option) -> np.float32:
    cell, row, column, box = needs_of(packing, option)
    odds: np.float32 = factors[index_of(cell)] * factors[index_of(row)]
    return odds * np.float32(factors[index_of(column)] * factors[index_of(box)])


@kernel
def _add_odds(packing: Packing, factors: Factors, totals: Factors, first: int, last: int) -> None:
    """Add the odds of every option of these empty cells to the totals of its needs."""
    for place in range(first, last):
        cell = unmet_need(packing, CELL, place)
        member = next_free(packing, cell, 0)
        while member != NONE:
            option = listed_option(cell, member)
            odds = odds_of(packing, factors, option)
            for need in needs_of(packing, option):
                totals[index_of(need)] += odds
            member = next_free(packing, cell, member + 1)
