"""The reader's entry points, which run its steps."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray

from puzzlekit._errors import InputError
from puzzlekit._io.text import clean, decode, origin_of, read_bytes
from puzzlekit.sudoku._cells import Cells, checked_cells, rows_of
from puzzlekit.sudoku._formats.alphabets import alphabet_of, values_of
from puzzlekit.sudoku._formats.arrays import NPY_MARK, load_npy
from puzzlekit.sudoku._formats.blocks import blocks
from puzzlekit.sudoku._formats.cells import Fault, Style, word_of
from puzzlekit.sudoku._formats.lines import rows_and_titles
from puzzlekit.sudoku._formats.shapes import drafts
from puzzlekit.sudoku._formats.tokens import token_boards

MAX_BOARDS = 1_000_000


class _OneLine(NamedTuple):
    """How a one-line puzzle was written."""

    words: list[str]  # for 0, 1, 2...
    separator: str

    def format(self, cells: Cells) -> str:
        return self.separator.join(map(self.words.__getitem__, cells.ravel().tolist())) + "\n"


@dataclass(frozen=True)
class BoardFile:
    """The boards of one file, the line where each starts, and what to call the file in a message."""

    origin: str
    name: str
    boards: list[Cells]
    lines: list[int]
    _layouts: Sequence[_OneLine | None]

    def format_answers(self, boards: Iterable[Cells]) -> str:
        """An answer for each board in turn: a line in the file's alphabet for a one-line puzzle, else its rows."""
        pairs = zip(boards, self._layouts, strict=False)  # an interrupted run answers only the first few
        return "".join(layout.format(board) if layout else rows_of(board) for board, layout in pairs)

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
    return _from_text(clean(text), "the text", "board").only()


def read_file(path: str | Path, data: bytes | None = None) -> BoardFile:
    """The boards in a file, or in standard input for "-"."""
    return _from_bytes(read_bytes(path) if data is None else data, path)


def read_for_check(path: str | Path) -> list[Cells]:
    """The boards in a file, read as the checker task's stream of numbers if it is one, and else as `read_all` does."""
    data = read_bytes(path)
    if not data.startswith(NPY_MARK):
        text, origin = decode(data, origin_of(path))
        with _faults_in(origin):
            if squares := token_boards(text, MAX_BOARDS):
                return squares
    return _from_bytes(data, path).boards


def _from_bytes(data: bytes, path: str | Path) -> BoardFile:
    if data.startswith(NPY_MARK):
        return _from_npy(data, origin_of(path), stem(path))
    return _from_text(*decode(data, origin_of(path)), stem(path))


def _from_text(text: str, origin: str, name: str) -> BoardFile:
    squares: list[NDArray[Any]] = []
    lines: list[int] = []
    layouts: list[_OneLine | None] = []
    with _faults_in(origin):
        for group in drafts(blocks(rows_and_titles(text))):
            _require_count(len(squares) + len(group), origin)
            alphabet = alphabet_of(group)
            squares.extend(values_of(group, alphabet))
            lines += [draft.line for draft in group]
            separator = "" if group[0].rows[0].style in (Style.PACKED, Style.RULE) else " "
            layout = _OneLine(list(map(word_of, alphabet)), separator) if group[0].is_one_line_puzzle else None
            layouts += [layout] * len(group)
    if not squares:
        advice = "; to read a file, use pk.sudoku.read" if origin == "the text" else ""
        raise InputError(f"{origin} holds no board: expected rows of numbers, or a puzzle on each line{advice}")
    return BoardFile(origin, name, squares, lines, layouts)


def _from_npy(data: bytes, origin: str, name: str) -> BoardFile:
    try:
        array = load_npy(data)
    except Exception as error:  # a damaged header fails in many ways, inside Python's own parser too
        raise InputError(f"{origin}: a damaged .npy file, or one that does not hold numbers ({error})") from None
    is_stack = array.ndim == 3 and array.size > 0
    _require_count(len(array) if is_stack else 1, origin)
    try:
        boards = [checked_cells(cells) for cells in (array if is_stack else [array])]
    except InputError as error:
        raise InputError(f"{origin}: {error}") from None
    return BoardFile(origin, name, boards, [1] * len(boards), [None] * len(boards))


def _require_count(boards: int, origin: str) -> None:
    if boards > MAX_BOARDS:
        raise InputError(f"{origin}: more than the limit of {MAX_BOARDS:,} boards; split it")


def stem(path: str | Path) -> str:
    return "stdin" if str(path) == "-" else Path(path).stem


@contextmanager
def _faults_in(origin: str) -> Iterator[None]:
    try:
        yield
    except Fault as fault:
        raise InputError(f"{origin}, {fault}") from None
