"""Randomized depth-first search with propagation and restarts."""

from collections.abc import Generator
from contextlib import closing
from functools import partial
from itertools import islice
from typing import Annotated

import numpy as np

from puzzlekit._core.budget import Budget
from puzzlekit._core.checks import whole_number
from puzzlekit._core.reports import Found, Impossible, Report, Reports
from puzzlekit._jit.luby import luby
from puzzlekit.sudoku._cells import Cells
from puzzlekit.sudoku._kernels.tally import copy_tally, make_tally
from puzzlekit.sudoku._kernels.tree import EXHAUSTED, GOING, STEPS, explore, make_tree, steps_per_slice
from puzzlekit.sudoku._strategies.greedy import greedy
from puzzlekit.sudoku._strategies.threads import side_by_side, thread_rngs

_PATIENCE = 300
_LAST_SLICES = 100  # of descents without backtracking, for a good filling of a board that has no completion


def restarts(
    clues: Cells,
    rng: np.random.Generator,
    budget: Budget,
    *,
    patience: Annotated[int, partial(whole_number, low=1, high=10**12)] = _PATIENCE,
) -> Reports:
    """Search depth first, and start again after `patience` failures times the next term of Luby's sequence.

    Soon after it has proved that there is no completion, it ends. A step is one placement.
    """
    yield from greedy(clues, rng, budget.part(0.5))  # on a large board, even the first descent takes seconds
    reports = side_by_side([backtrack(clues, own, budget, patience) for own in thread_rngs(clues, rng, budget)])
    with closing(reports):
        for report in reports:
            yield report
            if isinstance(report, Impossible):
                break
        else:
            return
    yield from islice(backtrack(clues, rng, budget, patience=0), _LAST_SLICES)


def backtrack(
    clues: Cells, rng: np.random.Generator, budget: Budget, patience: int = _PATIENCE
) -> Generator[Report, None, bool]:
    """The search, on one thread. Returns False if it proves that the board has no completion."""
    tree, root, run = (yield from make_tree(clues, rng)), None, 0
    for steps in budget.slices(steps_per_slice(len(clues))):
        outcome = explore(tree, steps, patience * luby(run), 1)
        budget.refund(steps - int(tree.counters[STEPS]))
        budget.record(restarts=run)
        yield Found(tree.tally.packing.cells, "restarts")
        if outcome == EXHAUSTED:
            yield Impossible()
            return False
        if outcome != GOING:
            root = root or (yield from make_tally(clues))  # most small boards never need it
            copy_tally(root, tree.tally)
            tree.counters[:], run = 0, run + 1
    return True
