"""The chains: `search`, our best without the pattern, and `auto`, which looks for the pattern first."""

import numpy as np

from puzzlekit.sudoku._board import Cells
from puzzlekit.sudoku._budget import Budget
from puzzlekit.sudoku._strategies.anneal import anneal
from puzzlekit.sudoku._strategies.packing import new_packing
from puzzlekit.sudoku._strategies.pattern import pattern
from puzzlekit.sudoku._strategies.propagate import deduce
from puzzlekit.sudoku._strategies.protocol import Run
from puzzlekit.sudoku._strategies.restarts import backtrack

_DEPTH_FIRST_SHARE = {1: 0.5, 4: 0.5, 9: 0.5, 16: 0.5, 25: 0.01}  # of the budget, by side; larger boards get none
_LARGEST_WITHOUT_PATTERN = 16  # search completes such a board before the pattern is found


def search(clues: Cells, rng: np.random.Generator, budget: Budget, start: Cells | None = None) -> Run:
    """Search a small board depth first. Then propagate, and anneal what is left."""
    completable = True
    if len(clues) in _DEPTH_FIRST_SHARE:
        completable = yield from backtrack(clues, rng, budget.part(_DEPTH_FIRST_SHARE[len(clues)]))
    forced = new_packing(clues)
    completable = completable and (yield from deduce(forced, budget.part(0.3)))
    yield from anneal(forced.cells if completable else clues, rng, budget, start)  # deductions hold only in completions


def auto(clues: Cells, rng: np.random.Generator, budget: Budget, start: Cells | None = None) -> Run:
    """Try the pattern, then search."""
    if len(clues) > _LARGEST_WITHOUT_PATTERN:
        yield from pattern(clues, rng, budget)
    yield from search(clues, rng, budget, start)
