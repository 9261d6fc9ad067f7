"""The reader's entry points, which run its steps, and the answers in the layout of the file."""

import itertools
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from puzzlekit._errors import InputError
from puzzlekit._io.progress import notify
from puzzlekit._io.text import origin_of, pieces, read_bytes
from puzzlekit.sudoku._cells import Cells, checked_cells
from puzzlekit.sudoku._formats import foreign
from puzzlekit.sudoku._formats.alphabets import alphabet_of, values_of
from puzzlekit.sudoku._formats.arrays import NPY_MARK, load_npy
from puzzlekit.sudoku._formats.blocks import boards_in
from puzzlekit.sudoku._formats.cells import NUMBERS, Fault, Style, word_of
from puzzlekit.sudoku._formats.lines import MAX_WHOLE, rows_and_titles
from puzzlekit.sudoku._formats.tokens import token_boards

MAX_BOARDS = 2_000_000
MAX_LINES = 8_000_000

Boards: TypeAlias = Cells | list[Cells]  # count × side × side if all have one side, else a list of squares


class _Layout(NamedTuple):
    """How the answers to some boards are written."""

    alphabet: str  # the cells for 0, 1, 2...
    separator: str
    width: int  # cells on a line

    def format(self, boards: Boards) -> bytes:
        words = np.array([[word_of(cell) + end for cell in self.alphabet] for end in (self.separator, "\n")], "S")
        cells = np.reshape(boards, (-1, self.width))
        text = words[0].take(cells)
        text[:, -1] = words[1].take(cells[:, -1])
        return bytes(text).translate(None, b"\0")  # numpy pads the shorter words


@dataclass(frozen=True, eq=False)
class BoardFile:
    """The boards of one file, the line where each starts, and what to call the file in a message."""

    origin: str
    name: str
    boards: Boards
    lines: list[int]
    _layouts: list[_Layout]

    def format_answers(self, boards: Boards) -> bytes:
        """An answer for each board in turn: a line in the file's alphabet for a one-line puzzle, else its rows."""
        texts, end = [], 0
        for layout, alike in itertools.groupby(self._layouts[: len(boards)]):  # a run may answer only the first few
            start, end, step = end, end + len(list(alike)), 2**18 // len(layout.alphabet) ** 2 + 1
            texts += [layout.format(boards[first : min(first + step, end)]) for first in range(start, end, step)]
        return b"".join(texts)

    def only(self) -> Cells:
        """The board of a file that must hold just one."""
        if len(self.boards) > 1:
            raise InputError(
                f"{self.origin} holds {len(self.boards):,} boards where one is expected (the second starts on line "
                f"{self.lines[1]}); pk.sudoku.read_all reads a file of several"
            )
        return self.boards[0]


def parse_cells(text: str) -> Cells:
    """The one board in `text`."""
    return _from_bytes(text.encode(errors="surrogatepass"), "the text", "board").only()


def read_file(path: str | Path, data: bytes | None = None) -> BoardFile:
    """The boards in a file, or in standard input for "-"."""
    return _from_bytes(read_bytes(path) if data is None else data, origin_of(path), stem(path))


def read_for_check(path: str | Path) -> Boards:
    """The boards in a file, read as the checker task's stream of numbers if it is one, and else as `read_file` does."""
    data, origin = read_bytes(path), origin_of(path)
    try:
        squares = (
            len(data) <= MAX_WHOLE
            and not data.startswith(NPY_MARK)
            and token_boards(lambda: pieces(data, origin), MAX_BOARDS)
        )
    except Fault as fault:
        raise InputError(f"{origin}, {fault}") from None
    if not squares:
        return _from_bytes(data, origin, "").boards
    with suppress(InputError):
        other = _from_text(data, origin, "").boards
        if len(other) != len(squares) or not all(map(np.array_equal, other, squares)):
            notify(
                f"{origin}: this can be read in two ways. The task's way, with an order before each board, finds "
                f"{len(squares):,} and is used here. Other commands find {len(other):,}; to check what they find, "
                "put the order on a line above the rows"
            )
    return np.array(squares) if len(set(map(len, squares))) == 1 else squares


def _from_bytes(data: bytes, origin: str, name: str) -> BoardFile:
    file = (_from_npy if data.startswith(NPY_MARK) else _from_text)(data, origin, name)
    if foreign.are_pencil_marks(file.boards):
        raise InputError(f"{origin}, line {file.lines[0]}: {foreign.PENCIL_MARKS}")
    return file


def _from_text(data: bytes, origin: str, name: str) -> BoardFile:
    text, values = pieces(data, origin), bytearray()
    start = next(text, "")
    if not re.search("[0-9.x*_-]{81}", start[: 2**16]):
        _require_limit(len(data), MAX_WHOLE, "bytes for anything but a list of one-line puzzles", origin)
    _require_limit(data.count(b"\n") or data.count(b"\r"), MAX_LINES, "lines", origin)
    lines: list[int] = []
    sides: list[int] = []
    layouts: list[_Layout] = []
    try:
        foreign.require_no_model(start[: 2**16])
        for group in boards_in(rows_and_titles(start, text, origin)):
            _require_limit(len(lines) + len(group.lines), MAX_BOARDS, "boards", origin)
            alphabet, separator = alphabet_of(group), "" if group.rows[0].style in (Style.PACKED, Style.RULE) else " "
            for row in values_of(group, alphabet):
                values += row
            lines += group.lines
            sides += [group.side] * len(group.lines)
            layout = _Layout(alphabet, separator, group.side**2) if group.is_list else _in_rows(group.side)
            layouts += [layout] * len(group.lines)
    except Fault as fault:
        kind = foreign.name_of(start[: 2**14])
        raise InputError(f"{origin}, line {fault.line}: {kind}" if kind else f"{origin}, {fault}") from None
    if not lines:
        advice = "; to read a file, use pk.sudoku.read" if origin == "the text" else ""
        kind = foreign.name_of(start[: 2**14]) or f"expected rows of numbers, or a puzzle on each line{advice}"
        raise InputError(f"{origin} holds no board: {kind}")
    cells = np.frombuffer(values, "<i2")
    if len(set(sides)) == 1:
        return BoardFile(origin, name, cells.reshape(-1, sides[0], sides[0]), lines, layouts)
    squares = np.split(cells, np.cumsum(np.square(sides[:-1])))
    return BoardFile(origin, name, list(map(np.ndarray.reshape, squares, sides, sides)), lines, layouts)


def _from_npy(data: bytes, origin: str, name: str) -> BoardFile:
    try:
        array = load_npy(data)
    except Exception as error:  # a damaged header fails in many ways, inside Python's own parser too
        raise InputError(f"{origin}: a damaged .npy file, or one that does not hold numbers ({error})") from None
    stack = array if array.ndim == 3 and array.size > 0 else array[None]
    _require_limit(len(stack), MAX_BOARDS, "boards", origin)
    try:
        boards = np.array([checked_cells(cells) for cells in stack])
    except InputError as error:
        raise InputError(f"{origin}: {error}") from None
    return BoardFile(origin, name, boards, [1] * len(boards), [_in_rows(boards.shape[1])] * len(boards))


def _in_rows(side: int) -> _Layout:
    return _Layout(NUMBERS[: side + 1], " ", side)


def _require_limit(count: int, limit: int, things: str, origin: str) -> None:
    if count > limit:
        raise InputError(f"{origin}: more than the limit of {limit:,} {things}; split it")


def stem(path: str | Path) -> str:
    return "stdin" if str(path) == "-" else Path(path).stem
