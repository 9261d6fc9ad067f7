"""The chains: `search`, our best without the pattern, and `auto`, which looks for the pattern too."""

from collections.abc import Iterable

import numpy as np

from puzzlekit._core.budget import Budget
from puzzlekit._core.reports import Found, Report, Reports
from puzzlekit.sudoku._cells import Cells
from puzzlekit.sudoku._kernels.lines import by_lines
from puzzlekit.sudoku._kernels.options import options_per_cell
from puzzlekit.sudoku._kernels.packing import make_packing
from puzzlekit.sudoku._kernels.walk import impose
from puzzlekit.sudoku._strategies.anneal import first_filling, improve
from puzzlekit.sudoku._strategies.exact import settle
from puzzlekit.sudoku._strategies.pattern import find_group, follow
from puzzlekit.sudoku._strategies.propagate import deduce

_TINY = 16  # up to this side, a board is settled sooner than a filling or the pattern is found
_OPEN = 10  # from this degree on, propagation places hardly anything


def search(clues: Cells, rng: np.random.Generator, budget: Budget, start: Cells | None = None) -> Reports:
    """Make a quick filling, and try to settle the board. Then propagate, and anneal what is left."""
    yield from _chain(clues, rng, budget, start, ())


def auto(clues: Cells, rng: np.random.Generator, budget: Budget, start: Cells | None = None) -> Reports:
    """Try the pattern, and search. If finding it takes more than a moment, the rest of that waits for a filling."""
    if len(clues) <= _TINY:
        yield from search(clues, rng, budget, start)
        return
    finding = find_group(clues, rng)
    yield from follow(finding, clues, budget, 0.02)
    yield from _chain(clues, rng, budget, start, follow(finding, clues, budget, 0.2))


def _chain(
    clues: Cells, rng: np.random.Generator, budget: Budget, start: Cells | None, after_filling: Iterable[Report]
) -> Reports:
    completable = len(clues) > _TINY or (yield from settle(clues, rng, budget))
    packing, fixed = yield from first_filling(clues, rng, budget, start)
    yield from after_filling
    if len(clues) > _TINY:
        completable = yield from settle(clues, rng, budget)
    if completable and (yield from deduce(fixed, budget.part(0.3 if options_per_cell(fixed) < _OPEN else 0.05))):
        yield from by_lines(len(clues), impose, packing, fixed.cells)
        yield Found(packing.cells, "propagate")
    elif completable:  # deductions hold only in completions, and there is none after all
        fixed = yield from make_packing(clues)
    yield from improve(packing, fixed, rng, budget)
