"""Annealing over valid boards."""

from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Annotated, Any

import numpy as np

from puzzlekit._core.budget import Budget
from puzzlekit._core.checks import real_number
from puzzlekit._core.reports import Found, Reports
from puzzlekit.sudoku._cells import Cells
from puzzlekit.sudoku._kernels.merge import absorb
from puzzlekit.sudoku._kernels.options import count_options, options_per_cell
from puzzlekit.sudoku._kernels.packing import CELL, copy_packing, new_packing
from puzzlekit.sudoku._kernels.walk import Walker, new_walker, walk
from puzzlekit.sudoku._strategies.greedy import greedy
from puzzlekit.sudoku._strategies.schedule import Schedule, fit_schedule
from puzzlekit.sudoku._strategies.sinkhorn import fit_factors
from puzzlekit.sudoku._strategies.threads import side_by_side, thread_rngs

_SLICE = 100_000  # steps, up to order 22; wider bitsets get fewer
_SLICES_APART = 4
_MERGING_HEAT = 1.3  # merging undoes a share of the moves uphill, and so cools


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
) -> Reports:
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
    options: dict[str, Any] = {"heat": heat * fitted.heat, "hold": hold, "bias": bias, "tilt": tilt}
    schedule = replace(fitted, **{name: value for name, value in options.items() if value is not None})
    factors = (yield from fit_factors(fixed, schedule.degree, budget.part(0.1))) ** schedule.bias
    slope = np.exp(schedule.tilt * np.linspace(0.5, -0.5, len(clues)))
    factors[CELL] *= np.outer(slope, slope)
    walkers = []
    for own in thread_rngs(clues, rng, budget):
        walkers.append(new_walker(fixed, start, factors, own))
        yield None
    if len(walkers) > 1 and schedule.merging:
        yield from _cool_together(walkers, replace(schedule, heat=_MERGING_HEAT * schedule.heat), budget.part(1))
    else:
        yield from side_by_side([_cool(walker, schedule, budget.part(1)) for walker in walkers])


def _cool(walker: Walker, schedule: Schedule, budget: Budget) -> Reports:
    record = walker.best.size + 1
    for steps in budget.slices(_SLICE * 8 // max(8, len(walker.width))):
        before, record = record, walk(walker, steps, schedule.uphill(budget.spent), record)
        yield Found(walker.best, "anneal") if record < before else None


def _cool_together(walkers: list[Walker], schedule: Schedule, budget: Budget) -> Reports:
    """Every few slices, pool what the walkers have gained, and let them all go on from there."""
    runs, (leader, *others) = [_cool(walker, schedule, budget) for walker in walkers], walkers
    while budget.spent < 1:
        yield from side_by_side([islice(run, _SLICES_APART) for run in runs])
        for walker in others:
            absorb(leader.packing, walker.packing.cells)
        for walker in others:
            copy_packing(leader.packing, walker.packing)
        yield Found(leader.packing.cells, "anneal")
