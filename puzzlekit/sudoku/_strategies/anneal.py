"""Annealing over valid boards."""

from functools import partial
from typing import Annotated

import numpy as np

from puzzlekit._checks import real_number
from puzzlekit._jit.random import new_random
from puzzlekit.sudoku._board import Cells
from puzzlekit.sudoku._budget import Budget
from puzzlekit.sudoku._strategies.crew import crew_of
from puzzlekit.sudoku._strategies.odds import Factors, fit_factors
from puzzlekit.sudoku._strategies.options import count_options
from puzzlekit.sudoku._strategies.packing import CELL, Packing, copy_packing, new_packing
from puzzlekit.sudoku._strategies.protocol import Found, Run
from puzzlekit.sudoku._strategies.walk import Walker, walk

_SLICE = 100_000


def anneal(
    clues: Cells,
    rng: np.random.Generator,
    budget: Budget,
    start: Cells | None = None,
    *,
    heat: Annotated[float, real_number] = 0.4,
    cooling: Annotated[float, partial(real_number, high=1)] = 0.3,
    bias: Annotated[float, partial(real_number, high=2)] = 0.7,
    tilt: Annotated[float, partial(real_number, high=20)] = 3.0,
    tilt2: Annotated[float, partial(real_number, high=20)] = 1.0,
    follow: Annotated[float, real_number] = 1,
) -> Run:
    fixed = new_packing(clues)
    side, words = len(clues), fixed.masks.shape[1]
    record = int(fixed.unmet_count[CELL])
    degree = max(1.0, count_options(fixed) / max(1, record))
    factors = (yield from fit_factors(fixed, budget.part(0.1))) ** bias
    slope = np.exp(-tilt * np.linspace(-0.5, 0.5, side))
    factors[CELL] *= np.outer(slope, slope**tilt2)
    walkers = [
        Walker(new_packing(clues if start is None else start), fixed.masks, factors, clues.copy(), new_random(rng), (0,) * words)
        for _ in range(budget.threads)
    ]
    schedule = budget.part(1)
    with crew_of(walkers) as run:
        for i, steps in enumerate(schedule.slices(_SLICE * 8 // max(8, words))):
            records = run(walk, steps, heat * degree**-1.3 * cooling**schedule.spent, record)
            improved, record = min(records) < record, min(records)
            yield Found(walkers[records.index(record)].best, "anneal") if improved else None
            if follow and i % follow == 0:
                leader = min(walkers, key=lambda walker: walker.packing.unmet_count[CELL])
                for walker in walkers:
                    if walker is not leader:
                        copy_packing(leader.packing, walker.packing)
