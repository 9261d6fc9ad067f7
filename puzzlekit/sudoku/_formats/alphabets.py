"""From cells to values: numbers, or one of the usual alphabets of a 16×16 board."""

from functools import cache

import numpy as np

from puzzlekit.sudoku._cells import Cells
from puzzlekit.sudoku._formats.cells import BLANKS, LETTERS, MINUS_ONE, NUMBERS, VALUE_OF, Fault, Row, Style, word_of
from puzzlekit.sudoku._formats.shapes import Draft

_LETTERED = {"0 to F": "0123456789ABCDEF", "1 to G": "123456789ABCDEFG", "A to P": "ABCDEFGHIJKLMNOP"}


def alphabet_of(group: list[Draft]) -> str:
    """The cells that stand for 0, 1, 2... on boards of one side that were written together."""
    first = group[0]
    text = "".join(row.cells for draft in group for row in draft.rows)
    if first.side == 16 and max(text) < NUMBERS[10]:
        has_letters = not set(text).isdisjoint(LETTERS)
        if has_letters or (first.rows[0].style is Style.PACKED and text.strip(BLANKS + "0")):
            alphabet = _lettered(first.line, text.upper(), len(group))
            return alphabet.lower() if text.replace("X", "").islower() else alphabet
    return ("." if first.rows[0].style is Style.PACKED and "0" not in text else "0") + NUMBERS[1 : first.side + 1]


def _lettered(line: int, text: str, boards: int) -> str:
    symbols = set(text).difference(BLANKS)
    has_marks = symbols != set(text)
    blank = "0" if "0" in symbols and not has_marks and (text.count("0") > 16 * boards or max(symbols) > "F") else "."
    symbols.discard(blank)
    fitting = [name for name, alphabet in _LETTERED.items() if symbols <= set(alphabet) and blank not in alphabet]
    if len(fitting) == 1:
        return blank + _LETTERED[fitting[0]]
    fit = f"fit both {' and '.join(fitting)}" if fitting else f"fit none of {', '.join(_LETTERED)}"
    raise Fault(
        line,
        f"the symbols {''.join(sorted(symbols))} {fit}, so their values are unclear; "
        "write the numbers 1 to 16 with spaces between them, and 0 for empty",
    )


@cache
def _table(alphabet: str) -> Cells:
    """The value of each character, or -1."""
    table = np.full(ord(NUMBERS[-1]) + 1, -1, np.int16)
    table[[ord(blank) for blank in BLANKS + "0"]] = 0
    for spelling in (alphabet.lower(), alphabet.upper()):
        table[[ord(cell) for cell in spelling]] = range(len(alphabet))
    return table


def values_of(group: list[Draft], alphabet: str) -> Cells:
    """The boards' values, as one array of boards × side × side."""
    side, rows = group[0].side, [row for draft in group for row in draft.rows]
    values: Cells = _table(alphabet)[np.frombuffer("".join(row.cells for row in rows).encode("utf-16-le"), "<u2")]
    if values.min() < 0:
        row, place = divmod(int(values.argmin()), len(rows[0].cells))
        raise _out_of_range(rows[row], place, side)
    if alphabet[1] == "1":
        for draft in group:
            _require_clear_zero(draft, alphabet[-1])
    return values.reshape(-1, side, side)


def _out_of_range(row: Row, place: int, side: int) -> Fault:
    cell = row.cells[place]
    what = word_of(cell) if cell in VALUE_OF else f"the letter {cell}"
    return Fault(
        row.line, f"cell {place + 1} holds {what}, but values on this board are from 1 to {side}, or 0 for empty"
    )


def _require_clear_zero(draft: Draft, largest: str) -> None:
    """Beside another mark for empty, 0 may be a value of someone who counts from 0."""
    text = "".join([row.cells for row in draft.rows])
    if "0" not in text or (largest in text and MINUS_ONE not in text):
        return
    for row in draft.rows:
        if blank := next((blank for blank in BLANKS if blank in row.cells), None):
            raise Fault(
                row.line,
                f"this board has both 0 and {word_of(blank).strip() or 'cells with nothing in them'}, so it is unclear "
                f"which means empty; write values from 1 to {draft.side}, and 0 for empty",
            )
