"""A spreadsheet's board, without the labels and the empty rows and columns around it."""

import math
import string

from puzzlekit.sudoku._formats.cells import NO_TEXT, NUMBERS, Fault, Row, Style


def is_bare(cells: str) -> bool:
    """Whether a row or column has nothing in it, not even zeros."""
    return not cells.strip(NO_TEXT)


def is_blank(row: Row) -> bool:
    """Whether a row may be only a rule or a margin."""
    return row.style is Style.RULE or is_bare(row.cells)


def trim(rows: list[Row], side: int | None) -> list[Row]:
    """The rows of the boards in a sheet whose rows are equally wide. `side` is what an order line says."""
    width = len(rows[0].cells)
    if width == (side or 0) ** 2:
        return rows
    side = side or math.isqrt(width) ** 2
    if (len(rows), width) != (side, side):
        rows = _without_labels(rows, side) or _without_labels(_cropped(rows), side) or rows
    rows = _without_bare_columns(rows, side)
    if len(rows[0].cells) != side:
        return rows
    return [rows[index] for index in _kept([row.cells for row in rows], side, rows[0].line, "row")]


def _without_labels(rows: list[Row], side: int) -> list[Row] | None:
    """Drop what pandas and spreadsheets add. 1, 2, 3... may be a real row, so it is a label only beside another."""
    if not rows:
        return None
    top, left = rows[0].cells, "".join(row.cells[0] for row in rows)
    labels = {NUMBERS[:side], string.ascii_uppercase[:side]}
    if len(top) == len(left) == side + 1 and {top[1:], left[1:]} <= labels | {NUMBERS[1 : side + 1]}:
        return [row._replace(cells=row.cells[1:]) for row in rows[1:]]
    if len(left) == side + 1 and top in labels:
        return rows[1:]
    if len(top) == side + 1 and left in labels:
        return [row._replace(cells=row.cells[1:]) for row in rows]
    return None


def _cropped(rows: list[Row]) -> list[Row]:
    """The rows that hold something, without the bare columns on their right."""
    width = max(len(row.cells.rstrip(NO_TEXT)) for row in rows)
    return [row._replace(cells=row.cells[:width]) for row in rows if not is_bare(row.cells)]


def _without_bare_columns(rows: list[Row], side: int) -> list[Row]:
    width = len(rows[0].cells)
    if width <= side:
        return rows
    cells = "".join(row.cells for row in rows)
    kept = _kept([cells[column::width] for column in range(width)], side, rows[0].line, "column")
    return [row._replace(cells="".join(map(row.cells.__getitem__, kept))) for row in rows]


def _kept(strips: list[str], side: int, line: int, unit: str) -> list[int]:
    """Which rows, or which columns, belong to the board. A bare one may be its own, a margin or a spacer."""
    everything = list(range(len(strips)))
    used = [index for index in everything if not is_bare(strips[index])]
    if len(strips) <= side or len(used) == len(strips):
        return everything
    if not used:
        return everything[:side]
    if len(used) == side:
        return used
    starts = range(max(0, used[-1] + 1 - side), min(used[0], len(strips) - side) + 1)
    readings = [everything[start : start + side] for start in starts]
    if len(used) > side:  # several boards, one after another
        readings = [reading for reading in (everything, used) if len(reading) % side == 0] or [used]
    if len(readings) != 1:
        raise Fault(
            line,
            f"the sheet has {len(strips)} {unit}s, and it is unclear which of the empty ones belong to a board of "
            f"side {side}; delete the others, or write 0 in the board's empty cells",
        )
    return readings[0]
