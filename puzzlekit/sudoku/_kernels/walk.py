"""The annealer's kernel: a random walk over valid boards, which meets one unmet need at each step."""

from typing import NamedTuple

import numpy as np

from puzzlekit._jit.bits import Words
from puzzlekit._jit.compiler import inline, kernel
from puzzlekit._jit.random import Random, below, new_random, uniform
from puzzlekit._jit.vectors import Vector, Width, is_empty, load, nth, size
from puzzlekit.sudoku._cells import Cells
from puzzlekit.sudoku._kernels.odds import Factors, odds_of
from puzzlekit.sudoku._kernels.options import blockers, listed_option
from puzzlekit.sudoku._kernels.packing import (
    CELL,
    COLUMN,
    COLUMN_SEGMENT,
    PADDING,
    ROW_SEGMENT,
    Need,
    Option,
    Packing,
    crossing,
    empty_cells,
    evict,
    force,
    is_free,
    mask,
    new_packing,
    option_in,
    place,
    random_unmet_need,
    rival_of,
)


class Walker(NamedTuple):
    packing: Packing
    fixed: Words  # the masks of the placements that are never evicted
    factors: Factors  # an option with greater odds is evicted less readily
    best: Cells
    random: Random
    width: Width


def new_walker(fixed: Packing, start: Cells | None, factors: Factors, rng: np.random.Generator) -> Walker:
    """A walker that keeps the placements of `fixed`, and sets out with those of `start` that fit beside them."""
    packing = new_packing(fixed.cells)
    if start is not None:
        _adopt(packing, start)
    return Walker(packing, fixed.masks, factors, fixed.cells.copy(), new_random(rng), (0,) * fixed.masks.shape[1])


@kernel
def _adopt(packing: Packing, cells: Cells) -> None:
    for row, column in np.ndindex(cells.shape):
        option = option_in(cells, row, column)
        if cells[row, column] and is_free(packing, option):
            place(packing, option)


@kernel
def walk(walker: Walker, steps: int, uphill: float, record: int) -> int:
    """Make `steps` steps. A board with fewer than `record` empty cells goes to `best`; returns the new record."""
    packing, kind, next_copy = walker.packing, CELL, 0
    for step in range(steps):
        if not empty_cells(packing):
            break
        _step(walker, random_unmet_need(packing, kind, walker.random), uphill)
        kind = CELL if kind == COLUMN else kind + 1
        if empty_cells(packing) < record and step >= next_copy:
            record, next_copy = _keep(walker), step + walker.best.size // 64  # so that copying stays cheap
    return _keep(walker) if empty_cells(packing) < record else record


@inline
def _step(walker: Walker, need: Need, uphill: float) -> None:
    """Meet a need: for free if possible, else by evicting one placement, and if it is stuck, sometimes two."""
    packing = walker.packing
    free, one, two = _options_by_evictions(walker, need)
    if not is_empty(free):
        place(packing, _draw(walker, need, free))
    elif not is_empty(one):
        option = _draw(walker, need, one)
        rival = rival_of(packing, option)
        if uniform(walker.random) * odds_of(packing, walker.factors, rival) < odds_of(packing, walker.factors, option):
            evict(packing, rival)
            place(packing, option)
    elif uniform(walker.random) < uphill * size(two):
        force(packing, _draw(walker, need, two))


@inline
def _options_by_evictions(walker: Walker, need: Need) -> tuple[Vector, Vector, Vector]:
    """The members of `need` that evict no placement, exactly one and exactly two, and none that is fixed."""
    packing, masks, fixed, width = walker.packing, walker.packing.masks, walker.fixed, walker.width
    first, second, third = blockers(packing, need)
    padding = load(fixed, mask(packing, PADDING, 0), width)
    allowed = ~(load(fixed, first, width) | load(fixed, second, width) | load(fixed, third, width) | padding)
    x, y, z = load(masks, first, width), load(masks, second, width), load(masks, third, width)
    if need.kind == CELL:  # a holder that shares both a line and the box is one eviction
        z = z & ~load(masks, crossing(packing, ROW_SEGMENT, need.first, need.second), width)
        z = z & ~load(masks, crossing(packing, COLUMN_SEGMENT, need.second, need.first), width)
    odd, many = x ^ y ^ z, (x & y) | (z & (x | y))
    return allowed & ~odd & ~many, allowed & odd & ~many, allowed & ~odd & many


@inline
def _draw(walker: Walker, need: Need, members: Vector) -> Option:
    return listed_option(need, nth(members, below(walker.random, size(members))))


@inline
def _keep(walker: Walker) -> int:
    cells, side = walker.packing.cells, len(walker.best)
    for row in range(side):
        for column in range(side):
            walker.best[np.uint64(row), np.uint64(column)] = cells[np.uint64(row), np.uint64(column)]
    return empty_cells(walker.packing)
