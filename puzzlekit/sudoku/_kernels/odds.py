"""How likely each option is to belong to a completion, estimated by Sinkhorn scaling.

Every need gets a factor, and an option's odds are the product of its four factors. The factors are scaled until the
odds of each need's options add up to about 1, which gives the fractional completion with the greatest entropy.
"""

import numpy as np
from numpy.typing import NDArray

from puzzlekit._jit.compiler import inline, kernel
from puzzlekit.sudoku._kernels.options import listed_option, next_free
from puzzlekit.sudoku._kernels.packing import CELL, NONE, Option, Packing, index_of, needs_of, unmet_need

Factors = NDArray[np.float32]  # [kind, first, second]


@inline
def _odds_of(packing: Packing, factors: Factors, option: Option) -> np.float32:
    cell, row, column, box = needs_of(packing, option)
    odds: np.float32 = factors[index_of(cell)] * factors[index_of(row)]
    return odds * np.float32(factors[index_of(column)] * factors[index_of(box)])


@kernel
def add_odds(packing: Packing, factors: Factors, totals: Factors, first: int, last: int) -> None:
    """Add the odds of every option of these empty cells to the totals of its needs."""
    for place in range(first, last):
        cell = unmet_need(packing, CELL, place)
        member = next_free(packing, cell, 0)
        while member != NONE:
            option = listed_option(cell, member)
            odds = _odds_of(packing, factors, option)
            for need in needs_of(packing, option):
                totals[index_of(need)] += odds
            member = next_free(packing, cell, member + 1)
