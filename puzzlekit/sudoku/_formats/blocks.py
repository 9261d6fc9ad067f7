"""From rows and titles to blocks: the rows that belong together, and the lone number above them."""

from collections.abc import Iterable, Iterator

from puzzlekit.sudoku._formats.alphabets import alphabet_of, values_of
from puzzlekit.sudoku._formats.cells import MAX_SIDE, Fault, Row, Style
from puzzlekit.sudoku._formats.shapes import Group, groups, is_packed_puzzle
from puzzlekit.sudoku._formats.sheets import is_bare, is_blank

_ROW_COST = 100  # in cells
_LARGEST_BOARD = MAX_SIDE * (MAX_SIDE + 3 * _ROW_COST)  # with rules and margins


def boards_in(items: Iterable[Row | None]) -> Iterator[Group]:
    """The boards among rows and titles (None). A title may stand between boards, but not inside one."""
    heading: Row | None = None
    rows: list[Row] = []
    size, trial = 0, _LARGEST_BOARD
    for row in items:
        awaits_rows = heading is not None and not rows
        if row and (len(row.cells) > 1 or row.style is Style.RULE or (heading and not rows and heading.cells == "1")):
            rows.append(row)
            size += len(row.cells) + _ROW_COST
            if size > trial:
                _try_start(heading, rows)
                trial *= 4
        elif not (awaits_rows and (row is None or row.cells == "1")):  # the literature puts a line "1" below the order
            yield from groups(heading, _without_rules(heading, rows))
            heading, rows, size, trial = row, [], 0, _LARGEST_BOARD
    yield from groups(heading, _without_rules(heading, rows))


def _try_start(heading: Row | None, rows: list[Row]) -> None:
    """Refuse a long block before its end. A fault that stays the same wherever the block is cut is a real one."""
    width, faults = len(rows[-1].cells), []
    step = width if 3 * width < len(rows) else 1
    if is_packed_puzzle(rows[-1]) and len(rows) > 2:  # the count above a list is still ahead of it
        heading, rows = None, rows[1:]
    for end in (len(rows) // step * step, len(rows) // step * step - step):
        try:
            for group in groups(heading, _without_rules(heading, rows[:end])):
                all(values_of(group, alphabet_of(group)))
            return
        except Fault as fault:
            faults.append(fault)
    if faults[0].args == faults[1].args:
        raise faults[0]


def _without_rules(heading: Row | None, rows: list[Row]) -> list[Row]:
    """Drop each line of dashes, or of bare separators, that cannot be a row of empty cells like the others."""
    sure = [row for row in rows if not is_blank(row)]
    if len(sure) == len(rows):
        return rows
    models = sure or (rows if len(rows) >= 4 else [])
    widths, symbols = {len(row.cells) for row in models}, set("".join(row.cells for row in models))
    rows = [
        row
        for row in rows
        if not is_blank(row) or (len(row.cells) in widths and (row.cells[0] in symbols or row.style is Style.SHEET))
    ]
    is_margin = all(is_bare(row.cells) for row in rows) and not (rows and len(rows) >= len(rows[0].cells) >= 4)
    return [] if is_margin and not heading else rows
