"""From rows and titles to blocks: the rows that belong together, and the lone number above them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from puzzlekit.sudoku._formats.cells import Row, Style, Title
from puzzlekit.sudoku._formats.sheets import is_bare


class Block(NamedTuple):
    """Rows with no title among them. The heading is an order line, or a count of puzzles."""

    heading: Row | None
    rows: list[Row]


def blocks(items: Iterable[Row | Title]) -> Iterator[Block]:
    """Each block that has a heading or may hold a board."""
    for heading, all_rows in _cut(items):
        rows = _without_rules(all_rows)
        is_only_margin = all(is_bare(row.cells) for row in rows) and not (rows and len(rows) >= len(rows[0].cells) >= 4)
        if heading or not is_only_margin:
            yield Block(heading, rows)


def _cut(items: Iterable[Row | Title]) -> Iterator[Block]:
    block = Block(None, [])
    for item in items:
        awaits_rows = block.heading is not None and not block.rows
        if isinstance(item, Title):
            if not awaits_rows:
                yield block
                block = Block(None, [])
        elif len(item.cells) > 1 or item.style is Style.RULE:
            block.rows.append(item)
        elif block.heading and awaits_rows and block.heading.cells == "1":
            block.rows.append(item)  # the one cell of a board of order 1
        elif not (awaits_rows and item.cells == "1"):  # the literature puts a line "1" below the order
            yield block
            block = Block(item, [])
    yield block


def _without_rules(rows: list[Row]) -> list[Row]:
    """Drop each line of dashes, or of bare separators, that cannot be a row of empty cells like the others."""
    doubtful = [row.style is Style.RULE or is_bare(row.cells) for row in rows]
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
