"""Min-conflicts repair, with weights on the needs."""

from functools import partial
from typing import Annotated

import numpy as np

from puzzlekit._core.budget import Budget
from puzzlekit._core.checks import real_number, whole_number
from puzzlekit._core.reports import Found, Reports
from puzzlekit.sudoku._cells import Cells
from puzzlekit.sudoku._kernels.options import options_per_cell
from puzzlekit.sudoku._kernels.packing import make_packing
from puzzlekit.sudoku._kernels.repair import UNMET, make_repair, mend, without_clashes
from puzzlekit.sudoku._strategies.threads import side_by_side, thread_rngs

_OPTIONS_PER_SLICE = 500_000
_CELLS_PER_SLICE = 200_000  # that are checked for clashes in about the time of a slice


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
    fixed = yield from make_packing(clues)
    size = round(_OPTIONS_PER_SLICE / (4 + options_per_cell(fixed)) / (1 + len(clues) / 400))  # large tables are slow

    def repair_and_erase(rng: np.random.Generator) -> Reports:
        repair, fewest = (yield from make_repair(fixed, clues if start is None else start, rng, memory)), np.inf
        for count, steps in enumerate(budget.slices(size)):
            budget.refund(steps - mend(repair, steps, raising, tabu))
            conflicts = int(repair.counters[UNMET])
            budget.record(conflicts=conflicts)
            is_due = count % (1 + clues.size // _CELLS_PER_SLICE) == 0 or budget.spent == 1 or not conflicts
            if is_due and conflicts <= fewest:
                fewest = conflicts
                yield Found((yield from without_clashes(repair)), "min-conflicts")
            else:
                yield None
            if not conflicts:
                return

    yield from side_by_side([repair_and_erase(own) for own in thread_rngs(clues, rng, budget)])
