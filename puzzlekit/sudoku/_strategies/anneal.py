"""Annealing over valid boards."""

import sys
from collections.abc import Generator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Annotated

import numpy as np

from puzzlekit._core.budget import Budget
from puzzlekit._core.checks import real_number
from puzzlekit._core.reports import Found, Report, Reports
from puzzlekit.sudoku._cells import Cells
from puzzlekit.sudoku._kernels.lines import Making, by_lines
from puzzlekit.sudoku._kernels.merge import absorb
from puzzlekit.sudoku._kernels.options import count_options, options_per_cell
from puzzlekit.sudoku._kernels.packing import CELL, Packing, copy_packing, make_packing
from puzzlekit.sudoku._kernels.walk import WEIGHT_SCALE, Walker, Weights, new_walker, walk
from puzzlekit.sudoku._strategies.greedy import fill_greedily
from puzzlekit.sudoku._strategies.schedule import COLD, Schedule, fit_schedule
from puzzlekit.sudoku._strategies.sinkhorn import fit_factors
from puzzlekit.sudoku._strategies.threads import side_by_side, thread_rngs

_SLICE = 150_000  # steps, up to order 16; wider bitsets get fewer
_FIRST_SLICE = 15_000  # slices grow from this, so that a short budget has enough of them
_SLICES_APART = 4
_MERGING_HEAT = 1.3  # merging undoes a share of the moves uphill, and so cools
_FIRST_STEPS = 20  # for each cell that greedy filling leaves. By then, a short pause hardly shows in the result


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
    into one corner, where they meet and cancel sooner. Parameters that are not given are fitted to the board.
    """
    packing, fixed = yield from first_filling(clues, rng, budget, start)
    given = {name: value for name, value in {"hold": hold, "bias": bias, "tilt": tilt}.items() if value is not None}
    yield from improve(packing, fixed, rng, budget, heat, **given)


def first_filling(
    clues: Cells, rng: np.random.Generator, budget: Budget, start: Cells | None
) -> Generator[Report, None, tuple[Packing, Packing]]:
    """Fill greedily, and walk while that gains fast. Returns the packings of the filling and of the clues."""
    packing = yield from fill_greedily(clues if start is None else start, rng, budget)
    fixed = yield from make_packing(clues)
    walker = new_walker(packing, fixed, np.zeros(fixed.holder.shape, np.int8), rng)
    yield from _cool(walker, COLD, budget, _FIRST_STEPS * int(packing.unmet_count[CELL]))
    return packing, fixed


def improve(
    packing: Packing, fixed: Packing, rng: np.random.Generator, budget: Budget, heat: float = 1, **given: float
) -> Reports:
    """Anneal a `packing` that holds the placements of `fixed`, with these changes to the fitted schedule."""
    degree = options_per_cell(fixed)
    if budget.spent == 1 or not packing.unmet_count[CELL] or (degree == 1 and not count_options(fixed)):
        return
    fitted = fit_schedule(len(fixed.cells), degree)
    schedule = replace(fitted, heat=heat * fitted.heat, **given)  # type: ignore[arg-type]
    weights = yield from _fit_weights(fixed, schedule, budget.part(0.1))
    walkers: list[Walker] = []
    for own in thread_rngs(fixed.cells, rng, budget):
        board = (yield from make_packing(packing.cells)) if walkers else packing
        walkers.append(new_walker(board, fixed, weights, own))
    if len(walkers) > 1 and schedule.merging:
        yield from _cool_together(walkers, replace(schedule, heat=_MERGING_HEAT * schedule.heat), budget.part(1))
    else:
        yield from side_by_side([_cool(walker, schedule, budget.part(1)) for walker in walkers])


def _fit_weights(fixed: Packing, schedule: Schedule, budget: Budget) -> Making[Weights]:
    factors = yield from fit_factors(fixed, schedule.degree, budget)
    weights = np.empty(factors.shape, np.int8)
    slope = schedule.tilt * np.linspace(0.5, -0.5, len(fixed.cells))

    def weigh(first: int, last: int) -> None:
        logs = schedule.bias * np.log(factors[:, first:last])
        logs[CELL] += slope[first:last, None] + slope
        weights[:, first:last] = np.rint(WEIGHT_SCALE * logs).clip(-127, 127)

    yield from by_lines(len(fixed.cells), weigh)
    return weights


def _cool(walker: Walker, schedule: Schedule, budget: Budget, most_steps: int = sys.maxsize) -> Reports:
    done = 0
    for steps in budget.slices(_SLICE * 4 // max(4, len(walker.width))):
        heat, before = schedule.heat_at(budget.spent), walker.fewest[0]
        made = walk(walker, min(steps, _FIRST_SLICE + done // 16, most_steps - done), schedule.uphill(heat))
        budget.refund(steps - made)
        budget.record(heat=heat)
        yield Found(walker.best, "anneal") if walker.fewest[0] < before else None
        done += made
        if done == most_steps or not walker.fewest[0]:
            return


def _cool_together(walkers: list[Walker], schedule: Schedule, budget: Budget) -> Reports:
    """Every few slices, pool what the walkers have gained, and let them all go on from there."""
    runs, (leader, *others) = [_cool(walker, schedule, budget) for walker in walkers], walkers
    while budget.spent < 1 and all(walker.fewest[0] for walker in walkers):
        yield from side_by_side([islice(run, _SLICES_APART) for run in runs])
        for walker in others:
            absorb(leader.packing, walker.packing.cells)
            yield Found(leader.packing.cells, "anneal")
        for walker in others:
            copy_packing(leader.packing, walker.packing)
