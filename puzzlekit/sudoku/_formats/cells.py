"""Cells: from a line to its words, from words to cells, and from cells to values.

Every cell is one character. A digit, a letter or a mark for empty stands for itself, and a number from 10 up for a
private-use character. So a board takes no more memory than its text, and string methods do the work.
"""

import csv
import itertools
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from puzzlekit.sudoku._cells import MAX_ORDER

SIDES = {order**2 for order in range(2, MAX_ORDER + 1)}
AREAS = {side**2: side for side in SIDES}
NUMBERS = "0123456789" + "".join(chr(0xE000 + value) for value in range(10, max(SIDES) + 1))
VALUE_OF = {cell: value for value, cell in enumerate(NUMBERS)}
BLANKS = ".Xx*_-?· ~"  # for empty, besides 0. The space stands for a cell with nothing in it, and ~ for -1
PLAIN = r"[0-9.Xx*_?·-]"  # a cell of a 9×9 board, when nothing sets cells apart

_SYMBOLS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXY"
_CELL_OF = {
    **{str(value): cell for cell, value in VALUE_OF.items()},
    **{symbol: symbol for symbol in BLANKS.strip(" ~") + _SYMBOLS + _SYMBOLS.lower()},
    **dict.fromkeys(["", "null", "None", "NA", "<>"], " "),
    "-1": "~",
}
_DECIMAL = re.compile(r"[+-]?\d{1,4}([.,]\d*)?([eE][+-]?\d{1,2})?", re.ASCII)
_BAR = re.compile("[|!¦\u2500-\u257f:](?:(?<!:)|(?<= :)(?= .*[|:]))")  # a colon only between spaces, in a row of them


class Fault(Exception):
    """Why a line cannot be read. The reader adds the file's name."""

    def __init__(self, line: int, cause: str) -> None:
        self.line, self.cause = line, cause


class Layout(NamedTuple):
    """How the answer to a board is written."""

    alphabet: str  # the cells for 0, 1, 2...
    separator: str
    width: int  # cells on a line


class Group(NamedTuple):
    """Boards of one side that were written together."""

    side: int
    values: str  # chr(value) for each cell
    lines: Sequence[int]  # where each board starts
    layout: Layout


def separator_of(text: str) -> str:
    """What parts the fields of a spreadsheet's line, or "" if it is no such line."""
    bare = re.sub('"[^"]*"', '""', text) if '"' in text else text
    return "\t" if "\t" in bare.strip() else next((mark for mark in ";,\t" if mark in bare), "")


def fields_of(text: str, separator: str) -> list[str]:
    """The fields of a spreadsheet's line. If its quotes are not those of CSV, they are mere text."""
    fields = text.split(separator)
    if '"' in text:
        with suppress(csv.Error):
            fields = next(csv.reader([text.strip(" ")], delimiter=separator, skipinitialspace=True, strict=True))
    return [field.strip("' \t") for field in fields]


def words_of(text: str) -> list[str]:
    """The words of a line, with "" for each cell that has nothing in it."""
    if separator := separator_of(text):
        fields = fields_of(text, separator)
        if separator != "\t" or not any(" " in field for field in fields) or "" in fields[1:-1]:
            return fields
    boxes = _BAR.split(text)
    if len(boxes) > 1 and (words := _between_bars(boxes)):
        return words
    return " ".join(boxes).replace('"', " ").split()


def _between_bars(boxes: list[str]) -> list[str] | None:
    """The words of a ruled row that may have spaces for empty cells: a bar follows each cell, or they line up."""
    boxes = boxes[1:-1] if (is_framed := len(boxes) > 3 and not (boxes[0] + boxes[-1]).strip()) else boxes
    order, width = len(boxes), len(boxes[(len(boxes) - 1) // 2])
    if order >= 4 and width < 2 * order + 1 and all(len(box.strip()) <= 2 for box in boxes):
        return [box.strip() for box in boxes]
    boxes = boxes if is_framed else [boxes[0].lstrip().rjust(width), *boxes[1:-1], boxes[-1].rstrip().ljust(width)]
    if width < order or any(len(box) != width for box in boxes):
        return None
    edges = [(2 * width * cell + order - 1) // (2 * order) for cell in range(order + 1)]
    words = [box[start:end].strip() for box in boxes for start, end in itertools.pairwise(edges)]
    is_cut_well = width < 2 * order or " ".join(words).split() == " ".join(boxes).split()
    return words if is_cut_well and "" in words and set(words).isdisjoint("0.*_-?·") else None


def cell_of(word: str) -> str | None:
    """The cell that a word such as 12, 12.0, 1.2e+01, C or * stands for, if any."""
    is_whole = _DECIMAL.fullmatch(word) and (number := float(word.replace(",", "."))).is_integer()
    return _CELL_OF.get(str(int(number)) if is_whole else word)


def cells_of(words: list[str]) -> str:
    """The cells that `words` stand for, or "" if one of them is no cell."""
    with suppress(KeyError):
        return "".join(map(_CELL_OF.__getitem__, words))
    known = {word: cell for word in set(words) if (cell := cell_of(word))}
    return "".join(map(known.__getitem__, words)) if known.keys() >= set(words) else ""


def word_of(cell: str) -> str:
    """A cell as a message or an answer spells it."""
    return "-1" if cell == "~" else str(VALUE_OF.get(cell, cell))


def in_rows(side: int) -> Layout:
    """The contest's output."""
    return Layout(NUMBERS[: side + 1], " ", side)


def group_of(side: int, cells: str, lines: Sequence[int], *, is_packed: bool, is_list: bool) -> Group:
    """Give cells their values. They fill `lines` in equal shares: a board each if this `is_list`, else a row."""
    alphabet, area = _alphabet_of(side, cells, lines[0], is_packed), side**2
    values = cells.translate(table := _table(alphabet))
    wrong = [cells.index(cell) for cell in set(cells) if table[ord(cell)] is None] if len(values) < len(cells) else []
    # Beside another mark for empty, 0 may be a value of someone who counts from 0.
    for blank in filter(cells.__contains__, BLANKS if alphabet[1] == "1" and "0" in cells else ""):
        for start in range(0, len(cells), area):
            board = cells[start : start + area]
            if "0" in board and blank in board and (blank == "~" or alphabet[-1] not in board):
                mark = word_of(blank).strip() or "cells with nothing in them"
                cause = f"the board has both 0 and {mark}; write values from 1 to {side}, and one mark for empty"
                raise Fault(lines[start * len(lines) // len(cells)], cause)
    if wrong:
        row, column = divmod((place := min(wrong)) % area, side)
        raise Fault(
            lines[place * len(lines) // len(cells)],
            f"row {row + 1}, column {column + 1} holds {'the letter ' * cells[place].isalpha()}"
            f"{word_of(cells[place])}, but values on this board are from 1 to {side}, or 0 for empty",
        )
    layout = Layout(alphabet, "" if is_packed else " ", area) if is_list else in_rows(side)
    return Group(side, values, lines if is_list else lines[::side], layout)


def _alphabet_of(side: int, cells: str, line: int, is_packed: bool) -> str:
    """The cells that stand for 0, 1, 2..."""
    text = cells.upper() if side in (16, 25) else ""
    symbols = set(text)
    is_lettered = any(symbol.isalpha() or (is_packed and symbol != "0") for symbol in symbols.difference(BLANKS))
    if not is_lettered or max(symbols) >= NUMBERS[10]:
        return ("." if is_packed and "0" not in cells else "0") + NUMBERS[1 : side + 1]
    marks = symbols & set(BLANKS if symbols.isdisjoint("QRSTUVWY") else BLANKS.replace("X", ""))
    is_zero_empty = "0" in symbols and not marks and (text.count("0") > len(text) / side or max(text) >= _SYMBOLS[side])
    symbols -= {"0"} if is_zero_empty else marks
    alphabets = [_SYMBOLS[start : start + side] for start in (0, 1, 10)]
    fitting = [alphabet for alphabet in alphabets[is_zero_empty:] if symbols <= set(alphabet)]
    if len(fitting) == 1:
        return ".0"[is_zero_empty] + (fitting[0].lower() if cells.replace("X", "").islower() else fitting[0])
    names = [f"{alphabet[0]} to {alphabet[-1]}" for alphabet in fitting or alphabets]
    fit = f"fit both {' and '.join(names)}" if fitting else f"fit none of {', '.join(names)}"
    raise Fault(line, f"the symbols {''.join(sorted(symbols))} {fit}; write the numbers 1 to {side}, and 0 for empty")


@cache
def _table(alphabet: str) -> dict[int, int | None]:
    """For `str.translate`: the value of each cell, or None if the alphabet lacks it."""
    return {
        **dict.fromkeys(map(ord, _CELL_OF.values())),
        **dict.fromkeys(map(ord, BLANKS + "0"), 0),
        **{ord(cell): value for cells in (alphabet.lower(), alphabet.upper()) for value, cell in enumerate(cells)},
    }
