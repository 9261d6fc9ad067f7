"""Lines that hold a packed puzzle among other things: a name, a rating, its solution."""

import re
from typing import NamedTuple

from puzzlekit.sudoku._formats.cells import MARKS, Fault, quoted
from puzzlekit.sudoku._formats.words import SYMBOL, is_packed, looks_packed

PUZZLE_NAME = "(?:puzzle|quiz|quizze|question|problem|board|grid|sudoku|input)s?"
FIELD = r"""[^\s,;:|="'()\[\]{}<>]"""

_SHORTEST = 16
_PUZZLE_NAME = re.compile(PUZZLE_NAME, re.IGNORECASE)
_FIELD = re.compile(f"{FIELD}+")
_EXPONENT = re.compile(r"-?\d[.,]?\d*(E\+\d+|e[+-]\d\d)")
_LOST = re.compile(r"^[,;]|\d[eE]\+\d|#")
_EMPTIES = "0" + MARKS
_EMPTY = re.compile(f"[{re.escape(_EMPTIES)}]")


class Header(NamedTuple):
    """A data set's first line: how many columns it names, and which of them holds the puzzles."""

    width: int
    column: int


def header_of(words: list[str]) -> Header | None:
    """The header that a title's fields make, if they name one column of puzzles."""
    columns = [column for column, word in enumerate(words) if _PUZZLE_NAME.fullmatch(word)]
    is_names = sum(map(bool, words)) > 1 and not any(word.isdigit() or len(word) > 80 for word in words)
    return Header(len(words), columns[0]) if len(columns) == 1 and is_names else None


def long_fields(text: str) -> list[str]:
    """The parts of a line that are, or once were, packed puzzles."""
    fields = (field for field in _FIELD.findall(text) if len(field) >= _SHORTEST or ".." in field)
    fields = (field for field in fields if field.strip("-*_"))  # not a title's decoration
    return [field for field in fields if looks_packed(field) and not _EXPONENT.fullmatch(field)]


def puzzle_in_column(line: int, words: list[str], header: Header) -> str:
    """The puzzle in a data set's record."""
    if len(words) <= header.column or not words[header.column]:
        raise Fault(line, f"column {header.column + 1} holds no puzzle")
    return _checked(line, words[header.column])


def puzzle_among(line: int, text: str, fields: list[str]) -> str:
    """The puzzle among a line's long fields. Any other board there must be full, as its solution is."""
    longest = max(map(len, fields))
    boards = [_checked(line, field) for field in fields if field == fields[0] or not _is_rating(field, longest)]
    puzzle, *others = sorted(boards, key=lambda board: -sum(map(board.count, _EMPTIES)))
    if not all(_solves(other, puzzle) for other in others):
        sizes = " and ".join(str(len(board)) for board in boards[:3])
        raise Fault(line, f"runs of {sizes} cells, which are not a puzzle and its solution; write one puzzle a line")
    if not _EMPTY.search(puzzle) and _LOST.search(text):
        raise Fault(line, "this looks like a solution whose puzzle a spreadsheet has lost; import that column as text")
    return puzzle


def _is_rating(field: str, longest: int) -> bool:
    """Whether a long field is only a number with many digits, or some such note."""
    return 2 * len(field) <= longest and ".." not in field


def _solves(solution: str, puzzle: str) -> bool:
    is_full = not _EMPTY.search(re.sub("[0Xx]", "", solution) if len(solution) > 81 else solution)  # alphabets
    agrees = all(clue == value or clue in _EMPTIES for clue, value in zip(puzzle, solution, strict=False))
    return is_full and agrees and len(solution) == len(puzzle)


def _checked(line: int, field: str) -> str:
    if _EXPONENT.fullmatch(field):
        raise Fault(line, f"a spreadsheet has rounded the puzzle to {quoted(field)}; import its column as text")
    if len(field) < _SHORTEST:
        raise Fault(line, f"{quoted(field)} is too short to be a puzzle")
    if not is_packed(field):
        place, symbol = next((place, char) for place, char in enumerate(field, 1) if not re.match(SYMBOL, char))
        raise Fault(line, f"cell {place} is {symbol!r}, which is neither a value nor a mark for empty")
    return field
