"""Min-conflicts repair, with weights on the needs."""

from functools import partial
from typing import Annotated

import numpy as np

from puzzlekit._core.budget import Budget
from puzzlekit._core.checks import real_number, whole_number
from puzzlekit._core.reports import Found, Reports
from puzzlekit.sudoku._cells import Cells
from puzzlekit.sudoku._kernels.options import options_per_cell
from puzzlekit.sudoku._kernels.packing import new_packing
from puzzlekit.sudoku._kernels.repair import mend, new_repair, without_clashes
from puzzlekit.sudoku._strategies.threads import side_by_side, thread_rngs

_OPTIONS_PER_SLICE = 500_000


def min_conflicts(
    clues: Cells,
    rng: np.random.Generator,
    budget: Budget,
    start: Cells | None = None,
    *,
    raising: Annotated[float, partial(real_number, high=1)] = 0.1,
    memory: Annotated[int, partial(whole_number, low=1, high=10**6)] = 25,
    tabu: Annotated[int, partial(whole_number, high=10**6)] = 2,
) -> Reports:
    """Fill every cell, then change one at a time to meet an unmet need, unless that leaves more weight unmet.

    Failing that, the need's weight rises with probability `raising`. Only the last `memory` raises count.
    A cell rests for `tabu` moves after it has changed. A step is one need.
    """
    fixed = new_packing(clues)
    size = round(_OPTIONS_PER_SLICE / (4 + options_per_cell(fixed)))

    def repair_and_erase(rng: np.random.Generator) -> Reports:
        repair, fewest = new_repair(fixed, clues if start is None else start, rng, memory), np.inf
        for steps in budget.slices(size):
            unmet = mend(repair, steps, raising, tabu)
            yield Found(without_clashes(repair), "min-conflicts") if unmet <= fewest else None
            fewest = min(fewest, unmet)

    return side_by_side([repair_and_erase(own) for own in thread_rngs(clues, rng, budget)])
