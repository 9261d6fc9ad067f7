"""A packing that counts each need's free options, remembers its placements in order, and notices forced ones."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlekit._jit.compiler import inline, kernel
from puzzlekit.sudoku._cells import Cells
from puzzlekit.sudoku._kernels.lines import Making, by_lines
from puzzlekit.sudoku._kernels.options import count_free, next_free, option_of
from puzzlekit.sudoku._kernels.packing import (
    BOX,
    NONE,
    Need,
    Option,
    Packing,
    copy_packing,
    evict,
    index_of,
    is_met,
    make_packing,
    needs_of,
    option_at,
    place,
    read_need,
    write_need,
)

TRAIL, AGENDA = range(2)


class Tally(NamedTuple):
    packing: Packing
    counts: NDArray[np.int16]  # [kind, first, second]: the free options of an unmet need
    trail: NDArray[np.int32]  # the cells that were filled, in order
    agenda: NDArray[np.int16]  # [place]: a need whose count has fallen to 1 or to 0
    sizes: NDArray[np.int64]  # of the trail and of the agenda


def make_tally(cells: Cells) -> Making[Tally]:
    packing = yield from make_packing(cells)
    counts, agenda = np.zeros(packing.holder.shape, np.int16), np.empty((8 * cells.size, 3), np.int16)
    tally = Tally(packing, counts, np.empty(cells.size, np.int32), agenda, np.zeros(2, np.int64))
    yield from by_lines(len(cells), _count, tally)
    return tally


def copy_tally(source: Tally, target: Tally) -> None:
    """Copy a tally that has nothing on its trail."""
    copy_packing(source.packing, target.packing)
    waiting = source.sizes[AGENDA]
    target.counts[:], target.agenda[:waiting], target.sizes[:] = source.counts, source.agenda[:waiting], source.sizes


@kernel
def _count(tally: Tally, first: int, last: int) -> None:
    for kind, line, second in np.ndindex(4, last - first, len(tally.packing.cells)):
        need = Need(kind, first + line, second)
        if not is_met(tally.packing, need):
            tally.counts[index_of(need)] = count_free(tally.packing, need)
            _note(tally, need)


@inline
def _note(tally: Tally, need: Need) -> None:
    if tally.counts[index_of(need)] <= 1:
        write_need(tally.agenda, tally.sizes[AGENDA], need)
        tally.sizes[AGENDA] += 1


@inline
def pop_agenda(tally: Tally) -> Need:
    tally.sizes[AGENDA] -= 1
    return read_need(tally.agenda, tally.sizes[AGENDA])


@inline
def assign(tally: Tally, option: Option) -> None:
    """Place a free option."""
    _count_rivals(tally, option, -1)
    place(tally.packing, option)
    tally.trail[tally.sizes[TRAIL]] = option.row << 16 | option.column
    tally.sizes[TRAIL] += 1


@inline
def retract(tally: Tally, size: int) -> None:
    """Take back all but the first `size` placements, which must have left nothing on the agenda."""
    while tally.sizes[TRAIL] > size:
        tally.sizes[TRAIL] -= 1
        option = option_at(tally.packing, np.int64(tally.trail[tally.sizes[TRAIL]]))  # type: ignore[arg-type]
        evict(tally.packing, option)
        _count_rivals(tally, option, 1)
    tally.sizes[AGENDA] = 0


@inline
def _count_rivals(tally: Tally, option: Option, change: int) -> None:
    """Count, or discount, every other free option that shares a need with this free one."""
    packing = tally.packing
    for shared in needs_of(packing, option):
        member = next_free(packing, shared, 0)
        while member != NONE:
            rival = option_of(packing, shared, member)
            in_line = rival.row == option.row or rival.column == option.column
            if not (in_line if shared.kind == BOX else rival == option):
                for need in needs_of(packing, rival):
                    tally.counts[index_of(need)] += change
                    if change < 0:
                        _note(tally, need)
            member = next_free(packing, shared, member + 1)
