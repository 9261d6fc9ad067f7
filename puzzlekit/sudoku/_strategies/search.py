"""The chains: `search`, our best without the pattern, and `auto`, which looks for the pattern first."""

import numpy as np

from puzzlekit._core.budget import Budget
from puzzlekit._core.reports import Reports
from puzzlekit.sudoku._cells import Cells
from puzzlekit.sudoku._kernels.packing import new_packing
from puzzlekit.sudoku._strategies.anneal import anneal
from puzzlekit.sudoku._strategies.exact import settle
from puzzlekit.sudoku._strategies.pattern import pattern
from puzzlekit.sudoku._strategies.propagate import deduce

_LARGEST_WITHOUT_PATTERN = 16  # search completes such a board before the pattern is found


def search(clues: Cells, rng: np.random.Generator, budget: Budget, start: Cells | None = None) -> Reports:
    """Search a small board depth first. Then propagate, and anneal what is left."""
    completable = yield from settle(clues, rng, budget)
    forced = new_packing(clues)
    completable = completable and (yield from deduce(forced, budget.part(0.3)))
    yield from anneal(forced.cells if completable else clues, rng, budget, start)  # deductions hold only in completions


def auto(clues: Cells, rng: np.random.Generator, budget: Budget, start: Cells | None = None) -> Reports:
    """Try the pattern, then search."""
    if len(clues) > _LARGEST_WITHOUT_PATTERN:
        yield from pattern(clues, rng, budget)
    yield from search(clues, rng, budget, start)
