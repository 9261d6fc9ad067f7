"""The options of a need, read from the bitsets of a packing.

A need numbers its options as members from 0 to the side: a cell by value, a row by column, a column by row, and a box
by place, row after row. An option is free if nothing that is placed stands in its way.
"""

import numpy as np

from puzzlekit._jit.bits import lowest, population, without_lowest, word_of
from puzzlekit._jit.compiler import inline, kernel
from puzzlekit.sudoku._kernels.packing import (
    BOX,
    BOX_VALUES,
    BOXED_COLUMNS,
    BOXED_ROWS,
    CELL,
    COLUMN_CELLS,
    COLUMN_VALUES,
    NONE,
    PADDING,
    ROW,
    ROW_CELLS,
    ROW_VALUES,
    VALUE_COLUMNS,
    VALUE_ROWS,
    Need,
    Option,
    Packing,
    box_of,
    crossing,
    empty_cells,
    is_met,
    mask,
    unmet_need,
)

_SAMPLE = 10_000  # cells


@inline
def listed_option(need: Need, member: int) -> Option:
    """The option that a member of a cell, row or column need stands for."""
    if need.kind == CELL:
        return Option(need.first, need.second, member)
    return Option(need.first, member, need.second) if need.kind == ROW else Option(member, need.first, need.second)


@inline
def option_of(packing: Packing, need: Need, member: int) -> Option:
    """The option that a member of any need stands for."""
    if need.kind != BOX:
        return listed_option(need, member)
    (top, left), down = _corner(packing, need.first), int(packing.group[np.uint64(member)])
    return Option(top + down, left + member - down * packing.order, need.second)


@inline
def _corner(packing: Packing, box: int) -> tuple[int, int]:
    top = int(packing.group[np.uint64(box)]) * packing.order
    return top, (box - top) * packing.order


@inline
def blockers(packing: Packing, need: Need) -> tuple[int, int, int]:
    """The three bitsets whose members an unmet cell, row or column need cannot take without evicting."""
    first, second = need.first, need.second
    if need.kind == CELL:
        box = mask(packing, BOX_VALUES, box_of(packing, first, second))
        return mask(packing, ROW_VALUES, first), mask(packing, COLUMN_VALUES, second), box
    if need.kind == ROW:
        box = crossing(packing, BOXED_COLUMNS, second, first)
        return mask(packing, ROW_CELLS, first), mask(packing, VALUE_COLUMNS, second), box
    box = crossing(packing, BOXED_ROWS, second, first)
    return mask(packing, COLUMN_CELLS, first), mask(packing, VALUE_ROWS, second), box


@inline
def _free_word(packing: Packing, need: Need, word: np.uint64) -> np.uint64:
    x, y, z = blockers(packing, need)
    masks, padding = packing.masks, np.uint64(mask(packing, PADDING, 0))
    taken: np.uint64 = masks[np.uint64(x), word] | masks[np.uint64(y), word] | masks[np.uint64(z), word]
    return ~np.uint64(taken | masks[padding, word])


@inline
def _next_listed(packing: Packing, need: Need, start: int, stop: int) -> int:
    while start < stop:
        free = _free_word(packing, need, word_of(start)) >> np.uint64(start & 63)
        if free:
            member: int = start + lowest(free)
            return member if member < stop else NONE
        start = (start | 63) + 1
    return NONE


@inline
def next_free(packing: Packing, need: Need, start: int) -> int:
    """The first free member of an unmet need from `start` on, or NONE."""
    side, order = len(packing.group), packing.order
    if need.kind != BOX:
        return _next_listed(packing, need, start, side)
    top, left = _corner(packing, need.first)
    while start < side:
        down = int(packing.group[np.uint64(start)])
        row, shift = Need(ROW, top + down, need.second), left - down * order
        if not is_met(packing, row):
            column = _next_listed(packing, row, start + shift, left + order)
            if column != NONE:
                return column - shift
        start = (down + 1) * order
    return NONE


@inline
def count_free(packing: Packing, need: Need) -> int:
    """How many free options an unmet need has."""
    if need.kind != BOX:
        return _count_listed(packing, need, 0, len(packing.group))
    (top, left), count = _corner(packing, need.first), 0
    for row in range(top, top + packing.order):
        if not is_met(packing, Need(ROW, row, need.second)):
            count += _count_listed(packing, Need(ROW, row, need.second), left, left + packing.order)
    return count


@inline
def _count_listed(packing: Packing, need: Need, start: int, stop: int) -> int:
    count = 0
    while start < stop:
        free = _free_word(packing, need, word_of(start)) >> np.uint64(start & 63)
        count += population(free << np.uint64(max(0, 64 - (stop - start))))
        start = (start | 63) + 1
    return count


@inline
def nth_free(packing: Packing, need: Need, rank: int) -> int:
    """The free member of an unmet cell, row or column need that has `rank` smaller ones, or NONE."""
    for word in range(packing.masks.shape[1]):
        free = _free_word(packing, need, np.uint64(word))
        if rank < population(free):
            for _ in range(rank):
                free = without_lowest(free)
            return int(64 * word + lowest(free))
        rank -= population(free)
    return NONE


def count_options(packing: Packing) -> int:
    """How many options are free on the whole board."""
    return _count_in_cells(packing, 1)


def options_per_cell(packing: Packing) -> float:
    """The board's degree: how many free options an empty cell has, on average over a sample. At least 1."""
    empty = max(1, int(packing.unmet_count[CELL]))
    stride = 1 + empty // _SAMPLE
    return max(1.0, _count_in_cells(packing, stride) / len(range(0, empty, stride)))


@kernel
def _count_in_cells(packing: Packing, stride: int) -> int:
    total = 0
    for place in range(0, empty_cells(packing), stride):
        total += count_free(packing, unmet_need(packing, CELL, place))
    return total
