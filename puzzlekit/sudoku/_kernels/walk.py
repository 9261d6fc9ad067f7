"""The annealer's kernel: a random walk over valid boards, which tries to meet one unmet need at each step.

Steps are made in batches, one stage at a time, so that the processor can overlap their reads and has few branches to
guess. A move is judged by the board as it is when its turn comes, since an earlier one may have changed that.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlekit._jit.bits import Words
from puzzlekit._jit.compiler import inline, kernel
from puzzlekit._jit.memory import zeros_together
from puzzlekit._jit.random import Random, below, new_random, random_word
from puzzlekit._jit.vectors import Vector, Width, is_empty, load, nth, size, store
from puzzlekit.sudoku._cells import Cells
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
    force,
    has_one_rival,
    index_of,
    is_free,
    is_met,
    mask,
    needs_of,
    option_in,
    rival_of,
    swap,
    unmet_need,
)

Weights = NDArray[np.int8]  # [kind, first, second]: logarithms, times WEIGHT_SCALE

WEIGHT_SCALE = 16
_BATCH = 64
_MOST_UPHILL = 4  # options that evict two, beyond which a need is no likelier to take one: few steps must count them
_FIRST, _SECOND, _MEMBER, _IS_UPHILL = range(4)
# Metropolis' rule: a swap is made unless it loses more weight than one of these, drawn at random.
_ALLOWANCES = np.round(-WEIGHT_SCALE * np.log((np.arange(256) + 0.5) / 256)).astype(np.int8)


class Walker(NamedTuple):
    packing: Packing
    fixed: Words  # the masks of the placements that are never evicted
    weights: Weights  # a heavier need is left unmet less readily
    best: Cells
    fewest: NDArray[np.int64]  # the empty cells of `best`
    moves: NDArray[np.int64]  # [move]: those of the batch
    choices: Words  # [move]: the members that it may take
    random: Random
    width: Width


def new_walker(packing: Packing, fixed: Packing, weights: Weights, rng: np.random.Generator) -> Walker:
    """A walker that changes `packing`, except for the placements of `fixed`, which it must hold."""
    words = fixed.masks.shape[1]
    fewest, moves, choices = zeros_together(((1,), np.int64), ((_BATCH, 4), np.int64), ((_BATCH, words), np.uint64))
    fewest[0] = packing.unmet_count[CELL]
    best, width = packing.cells.copy(), (0,) * words
    return Walker(packing, fixed.masks, weights, best, fewest, moves, choices, new_random(rng), width)


@kernel
def impose(packing: Packing, cells: Cells, first: int, last: int) -> None:
    """Place what these rows of `cells` hold, whatever stands in the way."""
    for line, column in np.ndindex(last - first, len(cells)):
        row = first + line
        if cells[row, column] and cells[row, column] != packing.cells[row, column]:
            force(packing, option_in(cells, row, column))


@kernel
def walk(walker: Walker, steps: int, uphill: float) -> int:
    """Make up to `steps` steps, and return how many. A stuck need takes each option that evicts two at this rate."""
    packing, side = walker.packing, len(walker.best)
    # Told which sizes agree, the compiler shares the arithmetic of their indices.
    assert packing.masks.shape[1] == walker.choices.shape[1] == len(walker.width) and walker.moves.shape[1] == 4
    assert packing.holder.shape == walker.weights.shape == (4, side, side) and packing.cells.shape[1] == side
    made, kind, next_copy = 0, CELL, 0
    while made < steps and empty_cells(packing):
        needs = min(_BATCH, steps - made, 1 + empty_cells(packing) // 2)
        moves = _find_moves(walker, kind, needs, int(2**32 * uphill))
        for move in range(moves):
            choices = load(walker.choices, move, walker.width)
            walker.moves[np.uint64(move), _MEMBER] = nth(choices, below(walker.random, size(choices)))
        for move in range(moves):
            _try_move(walker, kind, np.uint64(move))
        made, kind = made + needs, CELL if kind == COLUMN else kind + 1
        if empty_cells(packing) < walker.fewest[0] and made >= next_copy:
            next_copy = made + walker.best.size // 64  # so that copying stays cheap
            _keep(walker)
    if empty_cells(packing) < walker.fewest[0]:
        _keep(walker)
    return made


@inline
def _find_moves(walker: Walker, kind: int, needs: int, chance: int) -> int:
    """Draw so many unmet needs, and list those that can move. Returns how many.

    A need moves for free if it can, else by evicting one. If it is stuck, it evicts two with a `chance` in 2³² for
    each such option.
    """
    packing, moves, empty = walker.packing, 0, empty_cells(walker.packing)
    for _ in range(needs):
        luck = np.int64(random_word(walker.random) >> np.uint64(1))  # one word is enough for both draws
        need = unmet_need(packing, kind, int((luck >> 32) * empty >> 31))
        free, choices, two = _options_by_evictions(walker, need)
        is_uphill, luck = False, luck & 0xFFFFFFFF
        if not is_empty(free):
            choices = free
        elif luck < chance * _MOST_UPHILL and is_empty(choices) and luck < chance * size(two):
            choices, is_uphill = two, True
        at = np.uint64(moves)
        walker.moves[at, _FIRST], walker.moves[at, _SECOND] = need.first, need.second
        walker.moves[at, _IS_UPHILL] = is_uphill
        store(walker.choices, moves, walker.width, choices)
        moves += not is_empty(choices)
    return moves


@inline
def _try_move(walker: Walker, kind: int, move: np.uint64) -> None:
    packing, need = walker.packing, Need(kind, walker.moves[move, _FIRST], walker.moves[move, _SECOND])
    option = listed_option(need, walker.moves[move, _MEMBER])
    if is_met(packing, need):
        return
    if has_one_rival(packing, option):
        rival, allowance = rival_of(packing, option), _ALLOWANCES[np.uint64(below(walker.random, len(_ALLOWANCES)))]
        if _weight_of(walker, rival) - _weight_of(walker, option) <= allowance:
            swap(packing, rival, option)
    elif walker.moves[move, _IS_UPHILL] or is_free(packing, option):
        force(packing, option)


@inline
def _weight_of(walker: Walker, option: Option) -> int:
    cell, row, column, box = needs_of(walker.packing, option)
    weights = walker.weights
    in_lines = np.int64(weights[index_of(row)]) + weights[index_of(column)]
    return int(in_lines + weights[index_of(cell)] + weights[index_of(box)])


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
def _keep(walker: Walker) -> None:
    cells, side = walker.packing.cells, len(walker.best)
    for row in range(side):
        for column in range(side):
            walker.best[np.uint64(row), np.uint64(column)] = cells[np.uint64(row), np.uint64(column)]
    walker.fewest[0] = empty_cells(walker.packing)
