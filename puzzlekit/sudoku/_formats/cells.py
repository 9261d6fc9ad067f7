"""What the steps of the reader hand each other: rows in which every cell is one character.

A digit, a letter or a mark for empty stands for itself, and a number from 10 up for a private-use character. So a
row takes no more memory than its text, and the steps can use plain string operations.
"""

import re
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from puzzlekit.sudoku._cells import MAX_ORDER

MAX_SIDE = MAX_ORDER**2
NO_TEXT = " "  # a spreadsheet's cell with nothing in it
NO_LINE = "=="  # a rule, which the reader passes over
MINUS_ONE = "~"  # the literature's mark for empty
MARKS = ".Xx*_-?·"  # for empty, besides 0
BLANKS = MARKS + NO_TEXT + MINUS_ONE
LETTERS = "ABCDEFGHIJKLMNOPabcdefghijklmnop"
LATE_LETTERS = "QRSTUVWYqrstuvwy"  # only a row of 25 may hold these, so that most words cannot be cells
NUMBERS = "0123456789" + "".join(chr(0xE000 + value) for value in range(10, MAX_SIDE + 1))
VALUE_OF = {cell: value for value, cell in enumerate(NUMBERS)}

_CELL_OF = {
    **{str(value): cell for cell, value in VALUE_OF.items()},
    **{symbol: symbol for symbol in MARKS + LETTERS},
    **dict.fromkeys(["", "null", "None", "<>"], NO_TEXT),
    "-1": MINUS_ONE,
}
_DECIMAL = re.compile(r"[+-]?\d{1,4}([.,]\d*)?([eE][+-]?\d{1,2})?", re.ASCII)


class Fault(Exception):
    """Why a line cannot be read. The reader adds the file's name."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}")
        self.line = line


class Style(Enum):
    """How a line sets its cells apart."""

    PACKED = auto()  # not at all: 4..1
    SPACED = auto()  # 4 0 0 1
    SHEET = auto()  # 4,,,1
    RULE = auto()  # ----, which is a row only on a board that marks empty cells this way


class Row(NamedTuple):
    """A line of cells: a board's row, a whole board, or a lone number."""

    line: int
    cells: str
    style: Style
    after_gap: bool = False  # a blank line comes before it
    more_lines: Sequence[int] = ()  # in a long list, the lines of further puzzles that are read just like this one
    more_cells: str = ""


def cell_of(word: str) -> str | None:
    """The cell that a word such as 12, 12.0, 1.2e+01, C or * stands for, if any."""
    if word in _CELL_OF or not _DECIMAL.fullmatch(word):
        return _CELL_OF.get(word)
    number = float(word.replace(",", "."))
    return _CELL_OF.get(str(int(number))) if number.is_integer() else None


def cells_of(words: list[str]) -> str | None:
    """The cells that `words` stand for, or None if one of them is no cell."""
    try:
        return "".join(map(_CELL_OF.__getitem__, words))
    except KeyError:
        late = set(LATE_LETTERS if len(words) >= 25 else "")
        known = {word: cell for word in set(words) if (cell := word if word in late else cell_of(word))}
        return "".join(map(known.__getitem__, words)) if known.keys() >= set(words) else None


def word_of(cell: str) -> str:
    """A cell as a message or an answer spells it."""
    return "-1" if cell == MINUS_ONE else str(VALUE_OF.get(cell, cell))


def quoted(text: str) -> str:
    """Enough of `text` to find it by, safe to print."""
    return repr(text if len(text) <= 24 else text[:21] + "...")
