"""From cells to values: numbers, or one of the usual alphabets of 16×16 and 25×25 boards."""

from collections.abc import Iterator
from functools import cache

from puzzlekit.sudoku._formats.cells import (
    BLANKS,
    LATE_LETTERS,
    MINUS_ONE,
    NUMBERS,
    VALUE_OF,
    Fault,
    Row,
    Style,
    word_of,
)
from puzzlekit.sudoku._formats.shapes import Group

_SYMBOLS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXY"
_STARTS = (0, 1, 10)  # an alphabet starts at 0, at 1 or at A


def alphabet_of(group: Group) -> str:
    """The cells that stand for 0, 1, 2... on the boards of a group."""
    text, is_packed = "".join([row.cells for row in group.rows]), group.rows[0].style is Style.PACKED
    if group.side in (16, 25) and max(symbols := set(text)) < NUMBERS[10]:
        has_letters = any(map(str.isalpha, symbols.difference(BLANKS)))
        if has_letters or (is_packed and text.strip(BLANKS + "0")):
            alphabet = _lettered(group, text.upper())
            return alphabet.lower() if text.replace("X", "").islower() else alphabet
    return ("." if is_packed and "0" not in text else "0") + NUMBERS[1 : group.side + 1]


def _lettered(group: Group, text: str) -> str:
    symbols, side = set(text), group.side
    marks = symbols & set(BLANKS if symbols.isdisjoint(LATE_LETTERS) else BLANKS.replace("X", ""))
    symbols -= marks
    is_zero_blank = (
        "0" in symbols and not marks and (text.count("0") > len(text) / side or max(symbols) >= _SYMBOLS[side])
    )
    symbols -= {"0"} if is_zero_blank else set()
    alphabets = [_SYMBOLS[start : start + side] for start in _STARTS]
    fitting = [alphabet for alphabet in alphabets[is_zero_blank:] if symbols <= set(alphabet)]
    if len(fitting) == 1:
        return ".0"[is_zero_blank] + fitting[0]
    names = [f"{alphabet[0]} to {alphabet[-1]}" for alphabet in fitting or alphabets]
    fit = f"fit both {' and '.join(names)}" if fitting else f"fit none of {', '.join(names)}"
    raise Fault(
        group.lines[0],
        f"the symbols {''.join(sorted(symbols))} {fit}, so their values are unclear; "
        f"write the numbers 1 to {side} with spaces between them, and 0 for empty",
    )


@cache
def _table(alphabet: str) -> dict[int, int | None]:
    """For `str.translate`: the value of each cell, or None if the alphabet lacks it."""
    table: dict[int, int | None] = dict.fromkeys(map(ord, NUMBERS + _SYMBOLS + _SYMBOLS.lower()))
    table |= dict.fromkeys(map(ord, BLANKS + "0"), 0)
    return table | {
        ord(cell): value for cells in (alphabet.lower(), alphabet.upper()) for value, cell in enumerate(cells)
    }


def values_of(group: Group, alphabet: str) -> Iterator[bytes]:
    """The values of each row in turn, as little-endian int16."""
    table = _table(alphabet)
    for row in group.rows:
        values = (row.cells + row.more_cells).translate(table)
        if len(values) < len(row.cells) + len(row.more_cells):
            place, cell = next((place, cell) for place, cell in enumerate(row.cells, 1) if not cell.translate(table))
            what = word_of(cell) if cell in VALUE_OF else f"the letter {cell}"
            raise Fault(
                row.line,
                f"cell {place} holds {what}, but values on this board are from 1 to {group.side}, or 0 for empty",
            )
        yield values.encode("utf-16-le")
    height = group.side**2 // len(group.rows[0].cells)
    for start in range(0, len(group.rows) if alphabet[1] == "1" else 0, height):
        _require_clear_zero(group.rows[start : start + height], alphabet)


def _require_clear_zero(rows: list[Row], alphabet: str) -> None:
    """Beside another mark for empty, 0 may be a value of someone who counts from 0."""
    text = "".join([row.cells for row in rows])
    if "0" not in text or (alphabet[-1] in text and MINUS_ONE not in text):
        return
    for row in rows:
        if blank := next((blank for blank in BLANKS if blank in row.cells), None):
            raise Fault(
                row.line,
                f"this board has both 0 and {word_of(blank).strip() or 'cells with nothing in them'}, so it is unclear "
                f"which means empty; write values from 1 to {len(alphabet) - 1}, and 0 for empty",
            )
