"""Annealing over valid boards."""

from dataclasses import replace
from functools import partial
from typing import Annotated

import numpy as np

from puzzlekit._checks import real_number
from puzzlekit.sudoku._board import Cells
from puzzlekit.sudoku._budget import Budget
from puzzlekit.sudoku._strategies.greedy import greedy
from puzzlekit.sudoku._strategies.odds import fit_factors
from puzzlekit.sudoku._strategies.options import count_options, options_per_cell
from puzzlekit.sudoku._strategies.packing import CELL, new_packing
from puzzlekit.sudoku._strategies.protocol import Found, Run
from puzzlekit.sudoku._strategies.schedule import fit_schedule
from puzzlekit.sudoku._strategies.threads import side_by_side
from puzzlekit.sudoku._strategies.walk import new_walker, walk

_SLICE = 100_000  # steps, up to order 22; wider bitsets get fewer


def anneal(
    clues: Cells,
    rng: np.random.Generator,
    budget: Budget,
    start: Cells | None = None,
    *,
    heat: Annotated[float, partial(real_number, high=1000)] = 1.0,
    hold: Annotated[float | None, partial(real_number, high=1)] = None,
    bias: Annotated[float | None, partial(real_number, high=1.5)] = None,
    tilt: Annotated[float | None, partial(real_number, high=10)] = None,
) -> Run:
    """Meet one unmet need at each step, and evict what stands in the way: mostly one placement, rarely two.

    `heat` multiplies the fitted rate of evicting two, which is kept for a share `hold` of the budget and then falls.
    A swap prefers the likelier option, by the ratio of their odds to the power `bias`. `tilt` herds the empty cells
    into one corner, where they meet and cancel sooner. Options that are not given are fitted to the board.
    """
    fixed = new_packing(clues)
    if not count_options(fixed):
        return
    yield from greedy(clues, rng, budget.part(0.5))  # to have an answer while the odds are fitted
    fitted = fit_schedule(len(clues), options_per_cell(fixed))
    given = {name: value for name, value in {"hold": hold, "bias": bias, "tilt": tilt}.items() if value is not None}
    schedule = replace(fitted, heat=heat * fitted.heat, **given)
    factors = (yield from fit_factors(fixed, schedule.degree, budget.part(0.1))) ** schedule.bias
    slope = np.exp(schedule.tilt * np.linspace(0.5, -0.5, len(clues)))
    factors[CELL] *= np.outer(slope, slope)
    cooling = budget.part(1)

    def cool(rng: np.random.Generator) -> Run:
        walker, record = new_walker(fixed, start, factors, rng), clues.size + 1
        for steps in cooling.slices(_SLICE * 8 // max(8, len(walker.width))):
            before, record = record, walk(walker, steps, schedule.uphill(cooling.spent), record)
            yield Found(walker.best, "anneal") if record < before else None

    yield from side_by_side(cool, clues, rng, budget)
