"""The stage of `search` that can settle a board: complete it, or prove that it cannot be completed."""

from collections.abc import Generator

import numpy as np

from puzzlekit._core.budget import Budget
from puzzlekit._core.reports import Report
from puzzlekit.sudoku._cells import Cells
from puzzlekit.sudoku._strategies.restarts import backtrack

_DEPTH_FIRST_SHARE = {1: 0.5, 4: 0.5, 9: 0.5, 16: 0.5, 25: 0.01}  # of the budget, by side; larger boards get none


def settle(clues: Cells, rng: np.random.Generator, budget: Budget) -> Generator[Report, None, bool]:
    """Search on as much of the budget as suits the board. Returns False if it proves that there is no completion."""
    if len(clues) not in _DEPTH_FIRST_SHARE:
        return True
    return (yield from backtrack(clues, rng, budget.part(_DEPTH_FIRST_SHARE[len(clues)])))
