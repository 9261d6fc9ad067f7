"""The reader's entry points, which run its steps and name the boards."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray

from puzzlekit._errors import InputError
from puzzlekit._text import clean, decode, origin_of, read_bytes
from puzzlekit.sudoku._board import Board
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

    def format(self, board: Board) -> str:
        return self.separator.join(map(self.words.__getitem__, board.cells.ravel().tolist())) + "\n"


@dataclass(frozen=True)
class BoardFile:
    """The boards of one file, the line where each starts, and what to call the file in a message."""

    origin: str
    boards: list[Board]
    lines: list[int]
    _layouts: Sequence[_OneLine | None]

    def format_answers(self, boards: Iterable[Board]) -> str:
        """An answer for each board in turn: a line in the file's alphabet for a one-line puzzle, else its rows."""
        pairs = zip(boards, self._layouts, strict=False)  # an interrupted run answers only the first few
        return "".join(layout.format(board) if layout else str(board) for board, layout in pairs)

    def only(self) -> Board:
        """The board of a file that must hold just one."""
        if len(self.boards) > 1:
            raise InputError(
                f"{self.origin} holds {len(self.boards):,} boards where one is expected (the second starts on line "
                f"{self.lines[1]}); pk.sudoku.read_all reads a file of several"
            )
        return self.boards[0]


def read(path: str | Path) -> Board:
    """The one board in a file of any format, named after the file. Its clues may clash."""
    return read_file(path).only()


def read_all(path: str | Path) -> list[Board]:
    """Every board in a file of any format. The third of several in `top95.txt` is named `top95#3`."""
    return read_file(path).boards


def parse(text: str) -> Board:
    """The one board in `text`, in any format that `read` knows."""
    if not isinstance(text, str):
        raise InputError(f"parse takes text, not a {type(text).__name__}; pk.sudoku.read takes a file's path")
    return _from_text(clean(text), "the text", "board").only()


def read_file(path: str | Path) -> BoardFile:
    """The boards in a file, or in standard input for "-"."""
    return _from_bytes(read_bytes(path), path)


def read_for_check(path: str | Path) -> list[Board]:
    """The boards in a file, read as the checker task's stream of numbers if it is one, and else as `read_all` does."""
    data = read_bytes(path)
    if not data.startswith(NPY_MARK):
        text, origin = decode(data, origin_of(path))
        with _faults_in(origin):
            if squares := token_boards(text, MAX_BOARDS):
                return _named(squares, _stem(path))
    return _from_bytes(data, path).boards


def _from_bytes(data: bytes, path: str | Path) -> BoardFile:
    if data.startswith(NPY_MARK):
        return _from_npy(data, origin_of(path), _stem(path))
    return _from_text(*decode(data, origin_of(path)), _stem(path))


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
    return BoardFile(origin, _named(squares, name), lines, layouts)


def _from_npy(data: bytes, origin: str, name: str) -> BoardFile:
    try:
        array = load_npy(data)
    except Exception as error:  # a damaged header fails in many ways, inside Python's own parser too
        raise InputError(f"{origin}: a damaged .npy file, or one that does not hold numbers ({error})") from None
    is_stack = array.ndim == 3 and array.size > 0
    _require_count(len(array) if is_stack else 1, origin)
    try:
        boards = _named(list(array) if is_stack else [array], name)
    except InputError as error:
        raise InputError(f"{origin}: {error}") from None
    return BoardFile(origin, boards, [1] * len(boards), [None] * len(boards))


def _require_count(boards: int, origin: str) -> None:
    if boards > MAX_BOARDS:
        raise InputError(f"{origin}: more than the limit of {MAX_BOARDS:,} boards; split it")


def _stem(path: str | Path) -> str:
    return "stdin" if str(path) == "-" else Path(path).stem


def _named(squares: Sequence[NDArray[Any]], name: str) -> list[Board]:
    return [Board(cells, f"{name}#{index}" if len(squares) > 1 else name) for index, cells in enumerate(squares, 1)]


@contextmanager
def _faults_in(origin: str) -> Iterator[None]:
    try:
        yield
    except Fault as fault:
        raise InputError(f"{origin}, {fault}") from None
