"""Randomized depth-first search with propagation and restarts."""

import itertools
from collections.abc import Generator
from functools import partial
from typing import Annotated

import numpy as np

from puzzlekit._checks import whole_number
from puzzlekit._jit.luby import luby
from puzzlekit.sudoku._board import Cells
from puzzlekit.sudoku._budget import Budget
from puzzlekit.sudoku._strategies.crew import side_by_side
from puzzlekit.sudoku._strategies.greedy import greedy
from puzzlekit.sudoku._strategies.protocol import Found, NoCompletion, Report, Run
from puzzlekit.sudoku._strategies.tally import copy_tally, new_tally
from puzzlekit.sudoku._strategies.tree import EXHAUSTED, GOING, explore, new_tree, steps_per_slice

PATIENCE = 500


def restarts(
    clues: Cells,
    rng: np.random.Generator,
    budget: Budget,
    *,
    patience: Annotated[int, partial(whole_number, low=1, high=10**12)] = PATIENCE,
) -> Run:
    """Search depth first, and start again after `patience` failures times the next term of Luby's sequence.

    It ends once it has proved that there is no completion. A step is one placement.
    """
    for report in greedy(clues, rng, budget.part(0.5)):  # on a large board, even the first descent takes seconds
        yield Found(report.cells, "restarts") if isinstance(report, Found) else report
    for report in side_by_side([backtrack(clues, own, budget, patience) for own in rng.spawn(budget.threads)]):
        yield report
        if isinstance(report, NoCompletion):
            return


def backtrack(
    clues: Cells, rng: np.random.Generator, budget: Budget, patience: int = PATIENCE
) -> Generator[Report, None, bool]:
    """The search, on one thread. Returns False if it proves that the board has no completion."""
    tree, root, runs = new_tree(clues, rng), new_tally(clues), itertools.count()
    failures = patience * luby.py_func(next(runs))  # type: ignore[attr-defined]
    for steps in budget.slices(steps_per_slice(len(clues))):
        outcome = explore(tree, steps, failures, 1)
        yield Found(tree.tally.packing.cells, "restarts")
        if outcome == EXHAUSTED:
            yield NoCompletion()
            return False
        if outcome != GOING:
            copy_tally(root, tree.tally)
            tree.counters[:], failures = 0, patience * luby.py_func(next(runs))  # type: ignore[attr-defined]
    return True
