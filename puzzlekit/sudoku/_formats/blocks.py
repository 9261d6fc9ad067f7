"""From rows and titles to the rows of each board."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from puzzlekit.sudoku._board import MAX_ORDER
from puzzlekit.sudoku._formats import sheets
from puzzlekit.sudoku._formats.cells import BLANKS, NUMBERS, VALUE_OF, Fault, Row, Style, Title, word_of

_SIDES = {order**2 for order in range(2, MAX_ORDER + 1)}
_SIDE_OF_AREA = {side**2: side for side in _SIDES}
_WIDEST_PACKED_ROW = 16  # there are no symbols for more values


class Draft(NamedTuple):
    """A board whose cells are not yet values."""

    line: int
    side: int
    rows: list[Row]  # one for each row, or one for the whole board
    is_one_line_puzzle: bool = False


@dataclass
class _Block:
    """Rows with no title among them, and the lone number above them, if any."""

    heading: Row | None = None
    rows: list[Row] = field(default_factory=list)


def drafts(items: Iterable[Row | Title]) -> Iterator[list[Draft]]:
    """The boards, in groups that were written together."""
    for block in _blocks(items):
        rows = _without_rules(block.rows)
        if block.heading:
            yield _under_heading(block.heading, rows)
        elif not all(sheets.is_bare(row.cells) for row in rows) or (rows and len(rows) >= len(rows[0].cells) >= 4):
            yield from map(_without_heading, _runs(rows))


def _blocks(items: Iterable[Row | Title]) -> Iterator[_Block]:
    block = _Block()
    for item in items:
        awaits_rows = block.heading is not None and not block.rows
        if isinstance(item, Title):
            if not awaits_rows:
                yield block
                block = _Block()
        elif len(item.cells) > 1 or item.style is Style.RULE:
            block.rows.append(item)
        elif block.heading and awaits_rows and block.heading.cells == "1":
            block.rows.append(item)  # the one cell of a board of order 1
        elif not (awaits_rows and item.cells == "1"):  # the literature puts a line "1" below the order
            yield block
            block = _Block(item)
    yield block


def _without_rules(rows: list[Row]) -> list[Row]:
    """Drop each line of dashes, or of bare separators, that cannot be a row of empty cells like the others."""
    doubtful = [row.style is Style.RULE or sheets.is_bare(row.cells) for row in rows]
    if not any(doubtful):
        return rows
    sure = [row for row, doubt in zip(rows, doubtful, strict=True) if not doubt]
    models = sure or (rows if len(rows) >= 4 else [])
    widths, symbols = {len(row.cells) for row in models}, set("".join(row.cells for row in models))
    return [
        row
        for row, doubt in zip(rows, doubtful, strict=True)
        if not doubt or (len(row.cells) in widths and (row.cells[0] in symbols or row.style is Style.SHEET))
    ]


def _under_heading(heading: Row, rows: list[Row]) -> list[Draft]:
    """The board below an order line, or the list below the count of its puzzles."""
    if rows and all(map(_is_packed_puzzle, rows)) and VALUE_OF.get(heading.cells) == len(rows):
        return _without_heading(rows)
    side = _order(heading.line, word_of(heading.cells)) ** 2
    if rows and all(row.style is Style.SHEET and len(row.cells) == len(rows[0].cells) for row in rows):
        rows = sheets.trim(rows, side)
    if rows and len(rows[0].cells) == side**2 > 1:
        _require_width(rows, side**2, f"a board of order {math.isqrt(side)} has {side**2}")
        return [
            Draft(row.line if row is not rows[0] else heading.line, side, [row], _is_packed_puzzle(row)) for row in rows
        ]
    _require_width(rows, side, f"a board of order {math.isqrt(side)} has {side} in each row")
    if len(rows) > side:
        raise Fault(rows[side].line, f"one row too many, as the board from line {heading.line} has {side}")
    _require_height(heading.line, rows, side)
    return [Draft(heading.line, side, rows)]


def _order(line: int, word: str) -> int:
    if not word.isdigit() or int(word) == 0:
        raise Fault(line, f"a lone {word!r} is not an order, which is from 1 to {MAX_ORDER}, nor a whole row")
    if int(word) > MAX_ORDER:
        raise Fault(line, f"order {word} is past the limit of {MAX_ORDER}")
    return int(word)


def _runs(rows: list[Row]) -> Iterator[list[Row]]:
    """Split where boards of another size begin. Any other change of width is damage."""
    start = 0
    for index in range(1, len(rows)):
        before, row = rows[index - 1], rows[index]
        if len(row.cells) != len(before.cells):
            after_grid = row.after_gap and (index - start) % len(before.cells) == 0 and len(row.cells) in _SIDES
            if after_grid or (_is_whole_board(before) and _is_whole_board(row)):
                yield rows[start:index]
                start = index
    yield rows[start:]


def _is_packed_puzzle(row: Row) -> bool:
    return row.style is Style.PACKED and len(row.cells) > _WIDEST_PACKED_ROW


def _starts_with_order(row: Row) -> bool:
    return row.style is not Style.PACKED and VALUE_OF.get(row.cells[0], 0) ** 4 == len(row.cells) - 1


def _is_whole_board(row: Row) -> bool:
    return _starts_with_order(row) or (_is_packed_puzzle(row) and len(row.cells) in _SIDE_OF_AREA)


def _without_heading(rows: list[Row]) -> list[Draft]:
    first = rows[0]
    if all(map(_starts_with_order, rows)) and not (first.style is Style.SHEET and len(rows) > 1):
        return [Draft(row.line, math.isqrt(len(row.cells) - 1), [row._replace(cells=row.cells[1:])]) for row in rows]
    if first.style is Style.PACKED and first.cells.isdigit() and len(first.cells) < 16:
        if len(rows) > 1 and all(map(_is_packed_puzzle, rows[1:])) and int(first.cells) == len(rows) - 1:
            return _without_heading(rows[1:])
        if first.cells[0] != "0" and all(row.style is not Style.PACKED for row in rows[1:2]):
            _order(first.line, first.cells)
    width = _usual_width(rows)
    _require_width(rows, width, f"the other lines have {width}")
    if all(row.style is Style.SHEET for row in rows) and width >= 4:
        rows = sheets.trim(rows, None)
    width = len(rows[0].cells)
    if width in _SIDE_OF_AREA and _are_whole_boards(rows):
        return [Draft(row.line, _SIDE_OF_AREA[width], [row], True) for row in rows]
    if _is_packed_puzzle(first):
        raise Fault(first.line, f"{width} cells, but a one-line puzzle has 16, 81 or 256")
    if width not in _SIDES:
        raise Fault(
            first.line,
            f"{width} values in a row, but a board's side must be a square number: 4, 9, 16 and so on to {max(_SIDES)}",
        )
    return _grids(rows, width)


def _usual_width(rows: list[Row]) -> int:
    """The width that the rows were meant to have: the commonest, and in a tie one that suits a board."""
    counts = Counter(len(row.cells) for row in rows)
    return max(counts, key=lambda width: (counts[width], width in _SIDES or width in _SIDE_OF_AREA, width))


def _are_whole_boards(rows: list[Row]) -> bool:
    """Whether lines of 16, 81, ... cells are small boards, and not the rows of a large one.

    Only a row holds values past the small board's side, and only a board repeats a value.
    """
    width = len(rows[0].cells)
    if _is_packed_puzzle(rows[0]) or width not in _SIDES:
        return True
    small = set(NUMBERS[: _SIDE_OF_AREA[width] + 1])
    clues = [[cell for cell in row.cells if cell != "0" and cell not in BLANKS] for row in rows[: 2 * width]]
    lead = sum(len(set(line)) < len(line) if small.issuperset(line) else -1 for line in clues)
    if len(rows) == 1 and width > 16:
        return True
    if lead or not any(clues):
        return lead > 0 or (not lead and len(rows) == 1)
    if len(rows) % width == 0:
        raise Fault(
            rows[0].line,
            f"these lines could be the rows of a board of side {width}, or {len(rows)} boards of side "
            f"{_SIDE_OF_AREA[width]}; put the order on a line above them",
        )
    return True


def _grids(rows: list[Row], side: int) -> list[Draft]:
    grids = [rows[start : start + side] for start in range(0, len(rows), side)]
    _require_height(grids[-1][0].line, grids[-1], side)
    gap = next((row for row in rows[1:] if row.after_gap), None)
    if gap and not all(grid[0].after_gap for grid in grids[1:]):
        raise Fault(gap.line, f"the blank lines do not set apart boards of {side} rows, so a row is missing or astray")
    return [Draft(grid[0].line, side, grid) for grid in grids]


def _require_width(rows: list[Row], width: int, rule: str) -> None:
    for row in rows:
        if len(row.cells) != width:
            raise Fault(row.line, f"{len(row.cells)} {'cells' if row.style is Style.PACKED else 'values'}, but {rule}")


def _require_height(start: int, rows: list[Row], side: int) -> None:
    if len(rows) < side:
        raise Fault(
            rows[-1].line if rows else start, f"the board from line {start} ends after {len(rows)} of {side} rows"
        )
