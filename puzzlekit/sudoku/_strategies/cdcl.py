"""Clause learning, on the exact cover that propagation leaves."""

from collections.abc import Generator
from contextlib import closing

import numpy as np

from puzzlekit._core.budget import Budget
from puzzlekit._core.reports import Found, Hint, Impossible, Report, Reports
from puzzlekit._cover.cdcl import MOST_OPTIONS, fits, solve_cover
from puzzlekit.sudoku._cells import Cells
from puzzlekit.sudoku._kernels.cover import Cover, cover_of, with_options
from puzzlekit.sudoku._kernels.options import count_options
from puzzlekit.sudoku._kernels.packing import Packing, make_packing
from puzzlekit.sudoku._strategies.greedy import greedy
from puzzlekit.sudoku._strategies.propagate import deduce
from puzzlekit.sudoku._strategies.threads import side_by_side, thread_rngs

TOO_OPEN = f"clause learning takes at most {MOST_OPTIONS:,} options, and 64 for one cell or one value in a line or box"


def cdcl(clues: Cells, rng: np.random.Generator, budget: Budget) -> Reports:
    """Propagate, then search, and learn a clause from each conflict. A step is a decision or a conflict.

    Until it completes the board, its answer is a greedy filling.
    """
    yield from greedy(clues, rng, budget.part(0.3))
    packing = yield from make_packing(clues)
    if not (yield from deduce(packing, budget)) or budget.spent >= 1:
        return
    cover = cover_to_learn(packing)
    if cover is None:
        yield Hint(f"cdcl only filled the board greedily: {TOO_OPEN}. The strategy search takes any board.")
    else:
        yield from learn(packing.cells, cover, rng, budget)


def cover_to_learn(packing: Packing) -> Cover | None:
    """What is left of the board, unless clause learning cannot take it."""
    cover = cover_of(packing) if count_options(packing) <= MOST_OPTIONS else None
    return cover if cover and fits(cover.needs) else None


def learn(cells: Cells, cover: Cover, rng: np.random.Generator, budget: Budget) -> Generator[Report, None, bool]:
    """Search the `cover` of `cells`, with another seed on each thread. Returns False if there is no completion."""
    runs = [_learn(cells, cover, own, budget) for own in thread_rngs(cells, rng, budget)]
    with closing(side_by_side(runs)) as reports:
        for report in reports:
            yield report
            if report is not None:
                return isinstance(report, Found)
    return True


def _learn(cells: Cells, cover: Cover, rng: np.random.Generator, budget: Budget) -> Reports:
    chosen, impossible = yield from solve_cover(cover.needs, cover.need_count, rng, budget)
    if chosen is not None:
        yield Found(with_options(cells, cover.options[chosen]), "cdcl")
    elif impossible:
        yield Impossible()
