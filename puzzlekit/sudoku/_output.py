"""The contest's output file, read as strictly as the contest's checker reads it."""

import codecs
import re
from pathlib import Path

import numpy as np

from puzzlekit._errors import RuleError
from puzzlekit._io.text import origin_of, read_bytes
from puzzlekit.sudoku._board import Board, BoardLike, as_board


def read_output(path: str | Path, board: BoardLike) -> Board:
    """Read an answer as strictly as the contest's checker does, for `score` to judge.

    Parameters
    ----------
    path
        A file with one row on each line, or "-" for standard input. Lines end in LF or CR LF, spaces or tabs part the
        values, and a value has no sign and no leading zero. Anything else raises `RuleError`, with the reason.
    board
        The clues that the file answers.

    Returns
    -------
    Board
        The answer, with `board` as its `clues`.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("answer.txt").write_text("4 2 3 0\\n3 1 2 4\\n1 3 4 2\\n2 4 0 1\\n")
    >>> pk.sudoku.read_output("answer.txt", ".2..3.....4....1").empty
    2
    """
    clues = as_board(board)
    try:
        return Board(parse_output(read_bytes(path), clues.side).cells, clues.name, clues=clues)
    except RuleError as error:
        raise RuleError(f"{origin_of(path)}: {error}") from None


def parse_output(data: bytes, side: int) -> Board:
    """The board in an output file. A malformed one raises `RuleError`, with the reason."""
    if data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise RuleError("it starts with a byte-order mark, which the contest's checker refuses; save it as ASCII")
    data = data.rstrip(b" \t\r\n")
    if data.count(b"\n") + 1 != side:
        raise RuleError(_why_not_rows(data, side))
    values = {b"%d" % value: value for value in range(side + 1)}
    rows = [_row(number, line.removesuffix(b"\r"), values) for number, line in enumerate(data.split(b"\n"), 1)]
    return Board(np.array(rows, np.int16))


def _why_not_rows(data: bytes, side: int) -> str:
    if not data:
        return f"it is empty, but an output has {side} lines"
    lines, count = data.split(b"\n", side + 1), data.count(b"\n") + 1
    if count == 1 and b"\r" in data:
        return "its lines end in CR alone, which the contest's checker refuses; end them in LF"
    if count > side and lines[0].strip() == b"%d" % round(side**0.5):
        return "line 1 is the order, but an output has only the rows; delete that line"
    if count > side and (blank := next((n for n, line in enumerate(lines, 1) if not line.strip()), None)):
        return f"line {blank} is blank, but an output has only its {side} rows; delete that line"
    return f"it has {count} line{'s' * (count > 1)}, but an output has {side}, one for each row"


def _row(number: int, line: bytes, values: dict[bytes, int]) -> list[int]:
    side = len(values) - 1
    words = re.split(rb"[ \t]+", line.strip(b" \t"), maxsplit=side)
    if stranger := next((word for word in words[:side] if word and word not in values), None):
        raise RuleError(
            f"line {number} holds {stranger[:24].decode(errors='replace')!r}, but values are whole numbers from 0 to "
            f"{side}, in ASCII digits with no leading zero, and with plain spaces between them"
        )
    if len(words) != side or not words[0]:
        count = f"more than {side}" if len(words) > side else sum(map(bool, words))
        raise RuleError(f"line {number} has {count} values, but a row has {side}, with spaces between them")
    return list(map(values.__getitem__, words))
