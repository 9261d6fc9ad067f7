"""The stage of `search` that can settle a board: complete it, or prove that it cannot be completed."""

from collections.abc import Generator

import numpy as np

from puzzlekit._core.budget import Budget
from puzzlekit._core.reports import Report
from puzzlekit.sudoku._cells import Cells
from puzzlekit.sudoku._kernels.options import count_options, options_per_cell
from puzzlekit.sudoku._kernels.packing import make_packing
from puzzlekit.sudoku._strategies.anneal import anneal
from puzzlekit.sudoku._strategies.cdcl import cover_to_learn, learn
from puzzlekit.sudoku._strategies.propagate import deduce

_MOST_EMPTY = 3000  # cells; on larger boards learning settles only what propagation and annealing do
_FEW_OPTIONS = 2300  # hard 25×25 puzzles have up to 2,100, and boards that annealing completes sooner have more
_SOME_OPTIONS, _LOW_DEGREE, _SMALL_SIDE = 3000, 5.5, 25
_SHORT = 0.3  # seconds. Below this, the share that is left to annealing shows in its result


def settle(clues: Cells, rng: np.random.Generator, budget: Budget) -> Generator[Report, None, bool]:
    """Learn clauses on as much of the budget as suits the board. Returns False if that proves it has no completion.

    Learning goes first where propagation leaves few options. With somewhat more, a board that has many completions
    falls to a moment's annealing, and one that withstands it may have one or none, which is learning's ground.
    """
    if clues.size - np.count_nonzero(clues) > _MOST_EMPTY:
        return True
    packing = yield from make_packing(clues)
    if not (yield from deduce(packing, budget.part(0.3))):
        return False
    options = count_options(packing)
    if options <= _FEW_OPTIONS:
        share = 0.9
    elif options <= _SOME_OPTIONS or options_per_cell(packing) <= _LOW_DEGREE or len(clues) <= _SMALL_SIDE:
        yield from anneal(packing.cells, rng, budget.part(0.02))
        share = 0.4
    else:
        return True
    if (budget.seconds or _SHORT) < _SHORT:
        share /= 2
    cover = cover_to_learn(packing)
    return cover is None or (yield from learn(packing.cells, cover, rng, budget.part(share)))
