"""From blocks to the rows of each board, by their shape alone."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from puzzlekit.sudoku._cells import MAX_ORDER
from puzzlekit.sudoku._formats import sheets
from puzzlekit.sudoku._formats.cells import BLANKS, NUMBERS, VALUE_OF, Fault, Row, Style, word_of

SQUARE_BOXES = "boxes are square here, so the side must be a square number: 4, 9, 16 and so on, and not 6 or 12"

_SIDES = {order**2 for order in range(2, MAX_ORDER + 1)}
_SIDE_OF_AREA = {side**2: side for side in _SIDES}
_WIDEST_PACKED_ROW = 25  # there are no symbols for more values
_WITHOUT_EMPTIES = str.maketrans("", "", "0" + BLANKS)


class Group(NamedTuple):
    """Boards of one side that were written together, and whose cells are not yet values."""

    side: int
    rows: list[Row]  # one for each row of each board, or one for each board
    lines: list[int]  # where each board starts
    is_list: bool = False  # of one-line puzzles


def groups(heading: Row | None, rows: list[Row]) -> Iterator[Group]:
    """The boards of a block. Its heading is their order, or the length of a list of puzzles."""
    if heading is None and rows and _is_long_number(rows):
        heading, rows = rows[0], rows[1:]
    if heading and not (rows and all(map(is_packed_puzzle, rows)) and word_of(heading.cells) == str(len(_lines(rows)))):
        yield _with_order(heading, rows)
    elif rows:
        yield from map(_without_order, _runs(rows))


def _lines(rows: list[Row]) -> list[int]:
    return [line for row in rows for line in (row.line, *row.more_lines)]


def _is_long_number(rows: list[Row]) -> bool:
    """Whether the first line is a heading such as 49151, though it reads like a packed row."""
    first = rows[0]
    is_number = first.style is Style.PACKED and re.fullmatch("[1-9][0-9]{3,14}", first.cells) is not None
    return is_number and all(row.style is not Style.PACKED or is_packed_puzzle(row) for row in rows[1:2])


def _with_order(heading: Row, rows: list[Row]) -> Group:
    word = word_of(heading.cells)
    if not word.isdigit() or int(word) == 0:
        raise Fault(heading.line, f"a lone {word!r} is not an order, which is from 1 to {MAX_ORDER}, nor a whole row")
    order, side = int(word), int(word) ** 2
    if order > MAX_ORDER:
        raise Fault(heading.line, f"order {word} is past the limit of {MAX_ORDER}")
    if _is_sheet(rows):
        rows = sheets.trim(rows, side)
    if order > 1 and rows and len(rows[0].cells) == side**2:
        _require_width(rows, side**2, f"a board of order {order} has {side**2}")
        return Group(side, rows, _lines(rows), is_packed_puzzle(rows[0]))
    if order > 1 and len(rows) == order and len(rows[0].cells) == order:
        raise Fault(heading.line, f"{order} is the side of the rows below, not their order; delete this line")
    _require_width(rows, side, f"a board of order {order} has {side} in each row")
    if len(rows) > side:
        raise Fault(rows[side].line, f"one row too many, as the board from line {heading.line} has {side}")
    _require_height(heading.line, rows, side)
    return Group(side, rows, [heading.line])


def _is_sheet(rows: list[Row]) -> bool:
    return bool(rows) and all(row.style is Style.SHEET and len(row.cells) == len(rows[0].cells) >= 4 for row in rows)


def _runs(rows: list[Row]) -> Iterator[list[Row]]:
    """Split where boards of another size begin. Any other change of width is damage."""
    start = 0
    for index in range(1, len(rows)):
        before, row = rows[index - 1], rows[index]
        if len(row.cells) != len(before.cells):
            after_grid = row.after_gap and (index - start) % len(before.cells) == 0 and len(row.cells) in _SIDES
            if (after_grid and not is_packed_puzzle(before)) or (_is_whole_board(before) and _is_whole_board(row)):
                yield rows[start:index]
                start = index
    yield rows[start:]


def is_packed_puzzle(row: Row) -> bool:
    return row.style is Style.PACKED and len(row.cells) > _WIDEST_PACKED_ROW


def _starts_with_order(row: Row) -> bool:
    return row.style is not Style.PACKED and VALUE_OF.get(row.cells[0], 0) ** 4 == len(row.cells) - 1


def _is_whole_board(row: Row) -> bool:
    return _starts_with_order(row) or (is_packed_puzzle(row) and len(row.cells) in _SIDE_OF_AREA)


def _without_order(rows: list[Row]) -> Group:
    first, widths = rows[0], Counter[int]()
    for row in rows:
        widths[len(row.cells)] += 1 + len(row.more_lines)
    if len(widths) == 1 and all(map(_starts_with_order, rows)) and not (first.style is Style.SHEET and len(rows) > 1):
        return Group(
            math.isqrt(len(first.cells) - 1), [row._replace(cells=row.cells[1:]) for row in rows], _lines(rows)
        )
    width = max(widths, key=lambda width: (widths[width], width in _SIDES or width in _SIDE_OF_AREA, width))
    _require_width(rows, width, f"the other lines have {width}")
    if _is_sheet(rows):
        rows = sheets.trim(rows, None)
    width = len(rows[0].cells)
    if width in _SIDE_OF_AREA and _are_whole_boards(rows):
        return Group(_SIDE_OF_AREA[width], rows, _lines(rows), is_list=True)
    if is_packed_puzzle(first) or (len(rows) == 1 and width in _SIDES and width > _WIDEST_PACKED_ROW):
        raise Fault(first.line, f"{width} cells, but boxes are square, so a one-line puzzle has 16, 81, 256 or 625")
    if width not in _SIDES:
        raise Fault(first.line, f"{width} values in a row, but {SQUARE_BOXES}")
    last = rows[(len(rows) - 1) // width * width :]
    _require_height(last[0].line, last, width)
    gap = next((row for row in rows[1:] if row.after_gap), None)
    if gap and not all(row.after_gap for row in rows[width::width]):
        raise Fault(gap.line, f"the blank lines do not set apart boards of {width} rows, so a row is missing or astray")
    return Group(width, rows, _lines(rows[::width]))


def _are_whole_boards(rows: list[Row]) -> bool:
    """Whether lines of 16, 81, ... cells are small boards, and not the rows of a large one.

    Only a row holds values past the small board's side, and only a board repeats a value.
    """
    width = len(rows[0].cells)
    if is_packed_puzzle(rows[0]) or width not in _SIDES or (len(rows) == 1 and width > 16):
        return True
    small = set(NUMBERS[: _SIDE_OF_AREA[width] + 1])
    clues = [row.cells.translate(_WITHOUT_EMPTIES) for row in rows[: 2 * width]]
    lead = sum(len(set(line)) < len(line) if small.issuperset(line) else -1 for line in clues)
    if lead or not any(clues):
        return lead > 0 if lead else len(rows) == 1
    if len(rows) % width == 0:
        raise Fault(
            rows[0].line,
            f"these lines could be the rows of a board of side {width}, or {len(rows)} boards of side "
            f"{_SIDE_OF_AREA[width]}; put the order on a line above them",
        )
    return True


def _require_width(rows: list[Row], width: int, rule: str) -> None:
    for row in rows:
        if len(row.cells) != width:
            raise Fault(row.line, f"{len(row.cells)} {'cells' if row.style is Style.PACKED else 'values'}, but {rule}")


def _require_height(start: int, rows: list[Row], side: int) -> None:
    if len(rows) < side:
        raise Fault(
            rows[-1].line if rows else start, f"the board from line {start} ends after {len(rows)} of {side} rows"
        )
