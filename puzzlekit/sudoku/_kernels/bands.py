"""Propagation on several small boards at once, one in each lane of a vector.

A cell is the bitset of the values that it may hold. A *band* is the lines that cross one row or column of boxes, and
a *segment* is where one of those lines crosses one box. All is deduced from the values that a segment *needs*: those
of its filled cells, those that have no other segment in its line or in its box (locked candidates), and all its values
if it has only one for each cell.
"""

from typing import NamedTuple

import numpy as np

from puzzlekit._jit.compiler import inline
from puzzlekit._jit.lanes import LANES, Lanes, Table, but_lowest, if_empty, load, same, store
from puzzlekit._jit.memory import zeros_together

MAX_SIDE = 25
CHANGED, BROKEN = range(2)


class Bands(NamedTuple):
    order: tuple[int, ...]  # only its length counts: the compiler knows that, and so unrolls the loops
    cells: Table
    news: Table  # [CHANGED or BROKEN]: not zero in the lanes where the last round did that
    # The rest is about the band in hand. Its segments are numbered line by line, and its units are lines, then boxes.
    present: Table  # [segment]: the values that some cell may hold
    repeated: Table  # [segment]: those that several cells may hold
    needed: Table  # [segment]
    spread: Table  # [unit]: the values that are present in several segments
    claimed: Table  # [unit]: those that a segment needs


def new_bands(order: int) -> Bands:
    side = order * order
    word = np.uint16 if side <= 16 else np.uint32
    rows = side * side, 2, side, side, side, 2 * order, 2 * order
    return Bands((0,) * order, *zeros_together(*[((count, LANES), word) for count in rows]))


@inline
def narrow(bands: Bands) -> None:
    """Make one round of deductions, in each band of rows and of columns, and leave the `news`."""
    order = len(bands.order)
    side = order * order
    changed = broken = same(bands.cells, 0)
    for band in range(2 * order):
        across, along = (side, 1) if band < order else (1, side)  # from a cell to the next line, and the next cell
        first = band % order * order * across
        broken = broken | _read_segments(bands, first, across, along) | _lock_candidates(bands)
        changed = changed | _narrow_cells(bands, first, across, along)
    store(bands.news, CHANGED, changed)
    store(bands.news, BROKEN, broken)


@inline
def _read_segments(bands: Bands, first: int, across: int, along: int) -> Lanes:
    """Sum up the cells of each segment. A lane is broken if a cell has no value, or a segment too few."""
    order = len(bands.order)
    broken = none = same(bands.cells, 0)
    for line in range(order):
        for box in range(order):
            present = repeated = filled = none
            for place in range(order):
                cell = load(bands.cells, first + line * across + (box * order + place) * along)
                present, repeated = present | cell, repeated | present & cell
                filled = filled | cell & if_empty(_without(cell, 1))
                broken = broken | if_empty(cell)
            last = _without(present, order - 1)
            broken = broken | if_empty(last)
            store(bands.present, line * order + box, present)
            store(bands.repeated, line * order + box, repeated)
            store(bands.needed, line * order + box, filled | present & if_empty(_without(last, 1)))
    return broken


@inline
def _lock_candidates(bands: Bands) -> Lanes:
    """Find what else the segments need. A lane is broken if a unit lacks a value, or needs it twice."""
    order = len(bands.order)
    broken, every = same(bands.cells, 0), same(bands.cells, (1 << order * order) - 1)
    for unit in range(2 * order):
        somewhere, spread = _gather(bands.present, order, unit)
        store(bands.spread, unit, spread)
        broken = broken | every & ~somewhere
    for line in range(order):
        for box in range(order):
            segment = line * order + box
            locked = load(bands.present, segment) & ~(load(bands.spread, line) & load(bands.spread, order + box))
            store(bands.needed, segment, load(bands.needed, segment) | locked)
    for unit in range(2 * order):
        claimed, contested = _gather(bands.needed, order, unit)
        store(bands.claimed, unit, claimed)
        broken = broken | contested
    return broken


@inline
def _narrow_cells(bands: Bands, first: int, across: int, along: int) -> Lanes:
    """Make the cells agree with what the segments need, and give the values that were removed.

    A segment loses the values that others in its line or box need, and all but its own if it needs one for each cell.
    A needed value that only one cell may hold goes there.
    """
    order = len(bands.order)
    changed = same(bands.cells, 0)
    for line in range(order):
        for box in range(order):
            needed = load(bands.needed, line * order + box)
            claimed = load(bands.claimed, line) | load(bands.claimed, order + box)
            allowed = needed | ~claimed & if_empty(_without(needed, order - 1))
            lonely = needed & ~load(bands.repeated, line * order + box)
            for place in range(order):
                index = first + line * across + (box * order + place) * along
                before = load(bands.cells, index)
                forced = before & lonely
                after = forced | before & allowed & if_empty(forced)
                store(bands.cells, index, after)
                changed = changed | before & ~after
    return changed


@inline
def _gather(table: Table, order: int, unit: int) -> tuple[Lanes, Lanes]:
    """The values that are in any, and in several, of the segments of a line or a box."""
    once = twice = same(table, 0)
    for other in range(order):
        values = load(table, unit * order + other if unit < order else other * order + unit - order)
        once, twice = once | values, twice | once & values
    return once, twice


@inline
def _without(values: Lanes, count: int) -> Lanes:
    """All but the `count` lowest values, so none if there are no more than that."""
    for _ in range(count):
        values = but_lowest(values)
    return values
