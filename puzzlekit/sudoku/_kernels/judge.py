"""The rules, compiled for lists of small boards. They share nothing with the search that they check."""

from puzzlekit._jit.compiler import inline
from puzzlekit.sudoku._cells import Cells


@inline
def has_clash(cells: Cells, order: int) -> bool:
    """Whether a row, column or box repeats a value."""
    repeats = 0
    for unit in range(order * order):
        in_row = in_column = in_box = 0
        for place in range(order * order):
            row_value, column_value = 1 << int(cells[unit, place]), 1 << int(cells[place, unit])
            box_value = 1 << int(cells[unit // order * order + place // order, unit % order * order + place % order])
            repeats |= in_row & row_value | in_column & column_value | in_box & box_value
            in_row, in_column, in_box = in_row | row_value, in_column | column_value, in_box | box_value
    return repeats > 1  # the lowest bit stands for the empty cells


@inline
def completes(answer: Cells, clues: Cells, order: int) -> bool:
    """Whether `answer` is full and valid, and keeps the `clues`."""
    side, faults = order * order, 0
    for row in range(side):
        for column in range(side):
            value, clue = answer[row, column], clues[row, column]
            faults += (value < 1) | (value > side) | (clue != 0) & (clue != value)
    return not faults and not has_clash(answer, order)
