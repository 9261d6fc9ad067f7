"""What propagation leaves, as an exact cover for clause learning and for the peers."""

from collections.abc import Generator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from puzzlekit._core.budget import ENDLESS, Budget, meter_of
from puzzlekit._core.problem import Report, Reports
from puzzlekit._cover import Cover
from puzzlekit._cover.cdcl import MOST_OPTIONS, fits, solve_cover
from puzzlekit._cover.peers import ask_peer, require_memory
from puzzlekit._jit.compiler import kernel
from puzzlekit.sudoku._cells import Cells
from puzzlekit.sudoku._methods.greedy import greedy
from puzzlekit.sudoku._methods.packing import (
    CELL,
    NONE,
    Packing,
    count_options,
    empty_cells,
    index_of,
    make_packing,
    needs_of,
    new_packing,
    next_free,
    option_of,
    unmet_need,
)
from puzzlekit.sudoku._methods.propagation import deduce
from puzzlekit.sudoku._methods.threads import race, thread_rngs

TOO_OPEN = f"clause learning takes at most {MOST_OPTIONS:,} options, and 64 for one cell or one value in a line or box"


def cover_of(packing: Packing) -> Cover:
    """The free options, cell after cell. Each means a row, a column and a value, and an answer is a board's cells."""
    unmet, count = packing.holder < 0, count_options(packing)
    options, meanings, needs = np.empty((count, 4), np.uint32), np.empty((count, 3), np.int16), int(unmet.sum())
    _write_out(packing, unmet.cumsum().reshape(unmet.shape) - 1, options, meanings)
    return Cover(options, needs, needs, meanings, partial(_filled, packing.cells))


def _filled(cells: Cells, meanings: NDArray[np.int16]) -> Cells:
    filled = cells.copy()
    filled[meanings[:, 0], meanings[:, 1]] = meanings[:, 2] + 1
    return filled


@kernel
def _write_out(packing: Packing, numbers: NDArray[np.int64], options: NDArray[np.uint32], meanings: Cells) -> None:
    index = 0
    for place in range(empty_cells(packing)):
        cell = unmet_need(packing, CELL, place)
        member = next_free(packing, cell, 0)
        while member != NONE:
            option = option_of(packing, cell, member)
            meanings[index, 0], meanings[index, 1], meanings[index, 2] = option
            for need in needs_of(packing, option):
                options[index, need.kind] = numbers[index_of(need)]
            index, member = index + 1, next_free(packing, cell, member + 1)


def cdcl(clues: Cells, rng: np.random.Generator, budget: Budget) -> Reports:
    """Propagate, then search, and learn a clause from each conflict. A step is a decision or a conflict.

    Until it completes the board, its answer is a greedy filling.
    """
    yield from greedy(clues, rng, budget.part(0.3))
    packing = yield from make_packing(clues)
    if not (yield from deduce(packing, budget)) or budget.spent >= 1:
        return
    if (cover := cover_to_learn(packing)) is None:
        meter_of(budget).hints.append(
            f"cdcl only filled the board greedily: {TOO_OPEN}. The strategy search takes any board."
        )
    else:
        yield from learn(packing.cells, cover, rng, budget)


def cover_to_learn(packing: Packing) -> Cover | None:
    """What is left of the board, unless clause learning cannot take it."""
    cover = cover_of(packing) if count_options(packing) <= MOST_OPTIONS else None
    return cover if cover and fits(cover.options) else None


def learn(cells: Cells, cover: Cover, rng: np.random.Generator, budget: Budget) -> Generator[Report, None, bool]:
    """Search the `cover` of `cells`, with another seed on each thread. Returns False if there is no completion."""
    return (yield from race([solve_cover(cover, own, budget) for own in thread_rngs(cells, rng, budget)]))


def _ask(peer: str, clues: Cells, rng: np.random.Generator, budget: Budget) -> Reports:
    """Give what propagation leaves to a general solver, in another process. The steps are that solver's alone."""
    packing = new_packing(clues)
    if (yield from deduce(packing, Budget(steps=ENDLESS))):
        require_memory(peer, count_options(packing), budget.threads)
        yield from ask_peer(peer, cover_of(packing), rng, budget)


cp_sat, sat = partial(_ask, "cp-sat"), partial(_ask, "sat")
