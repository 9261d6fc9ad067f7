"""The contest's output file, read as strictly as the contest's checker reads it."""

import codecs
from pathlib import Path

import numpy as np

from puzzlekit._errors import RuleError
from puzzlekit._io.text import origin_of, read_bytes
from puzzlekit.sudoku._board import Board, BoardLike, as_board
from puzzlekit.sudoku._cells import Cells


def read_output(path: str | Path, board: BoardLike) -> Board:
    """The answer to `board` in a contest output file, for `score` to judge. A malformed file raises `RuleError`."""
    clues = as_board(board)
    try:
        return Board(parse_output(read_bytes(path), clues.side).cells, clues.name, clues=clues)
    except RuleError as error:
        raise RuleError(f"{origin_of(path)}: {error}") from None


def parse_output(data: bytes, side: int) -> Board:
    """The board in an output file. A malformed one raises `RuleError`, with the reason."""
    text = _decoded(data).replace("\r\n", "\n").replace("\r", "\n").rstrip("\n")
    if text.count("\n") + 1 != side:
        raise RuleError(_why_not_rows(text, side))
    rows = [_row(number, line, side) for number, line in enumerate(text.split("\n"), 1)]
    return Board(np.array(rows))


def _decoded(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise RuleError("it starts with a byte-order mark, which the contest's checker refuses; save it as ASCII")
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise RuleError(f"line {line} holds the byte {data[error.start]:#04x}; save it as ASCII") from None


def _why_not_rows(text: str, side: int) -> str:
    if not text.strip():
        return f"it is empty, but an output has {side} lines"
    lines = text.split("\n", side + 1)
    if len(lines) > side and lines[0].strip() == str(round(side**0.5)):
        return "line 1 is the order, but an output has only the rows; delete that line"
    if len(lines) > side and (blank := next((n for n, line in enumerate(lines, 1) if not line.strip()), None)):
        return f"line {blank} is blank, but an output has only its {side} rows; delete that line"
    count = text.count("\n") + 1
    return f"it has {count} line{'s' * (count > 1)}, but an output has {side}, one for each row"


def _row(number: int, line: str, side: int) -> Cells:
    words = line.split(maxsplit=side)
    if len(words) != side:
        count = f"more than {side}" if len(words) > side else len(words)
        raise RuleError(f"line {number} has {count} values, but a row has {side}, with spaces between them")
    values = _values(words, side)
    if values is None:
        word = next(word for word in words if _values([word], side) is None)
        raise RuleError(f"line {number} holds {word[:24]!r}, but values are whole numbers from 0 to {side}")
    return np.array(values, np.int16)


def _values(words: list[str], side: int) -> list[int] | None:
    """Like the checker, take leading zeros and the digits of any script, but no sign."""
    try:
        values = list(map(int, words))
    except ValueError:
        return None
    return values if "".join(words).isdecimal() and max(values) <= side else None
