"""The checker task: is each board of a file valid?"""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from puzzlekit.sudoku._board import Board
from puzzlekit.sudoku._formats import Boards, read_for_check, stem
from puzzlekit.sudoku._read import board_at
from puzzlekit.sudoku._rules import is_valid


@dataclass(frozen=True, repr=False)
class Verdict:
    """Whether a board is valid. It prints as the task's answer, and is true for CORRECT.

    Attributes
    ----------
    board
        The board that was checked. `clashes(verdict.board)` says what is wrong with it.
    correct
        Whether no row, column or box repeats a value.

    Examples
    --------
    >>> pk.sudoku.Verdict(pk.sudoku.parse("44.............."), correct=False)
    INCORRECT
    """

    board: Board
    correct: bool

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Verdict) and (self.board, self.correct) == (other.board, other.correct)

    def __bool__(self) -> bool:
        return self.correct

    def __repr__(self) -> str:
        return "CORRECT" if self.correct else "INCORRECT"


class _LazyVerdict(Verdict):
    """A verdict that makes its board on demand, since a million boards cost more than checking them."""

    __slots__ = ("_index", "_source", "correct")

    def __init__(self, source: tuple[Boards, str], index: int, correct: bool) -> None:
        object.__setattr__(self, "correct", correct)
        self._source, self._index = source, index

    @cached_property
    def board(self) -> Board:
        return board_at(*self._source, self._index)

    def __reduce__(self) -> tuple[type[Verdict], tuple[Board, bool]]:
        return Verdict, (self.board, self.correct)


def check(path: str | Path) -> list[Verdict]:
    """Tell whether each board of a file is valid. A valid board need not be completable.

    Parameters
    ----------
    path
        The file, or "-" for standard input. It is read as the task's stream of numbers, with any line breaks, and
        failing that as `read_all` reads it. If both work and they differ, a note on standard error says so.

    Returns
    -------
    list of Verdict
        One for each board.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("two.txt").write_text(".2..3.....4....1\\n44..............\\n")
    >>> pk.sudoku.check("two.txt")
    [CORRECT, INCORRECT]
    """
    source = read_for_check(path), stem(path)
    return [_LazyVerdict(source, index, correct) for index, correct in enumerate(are_valid(source[0]).tolist())]


def are_valid(boards: Boards) -> NDArray[np.bool_]:
    """`is_valid` for each board. With a bit for each value, a unit repeats none if its sum is also its union."""
    if isinstance(boards, list) or boards.shape[1] > 25:
        return np.array([is_valid(cells) for cells in boards], bool)
    order, valid = math.isqrt(boards.shape[1]), np.ones(len(boards), bool)
    for start in range(0, len(boards), 1024):
        cells = np.moveaxis(boards[start : start + 1024], 0, -1).astype(np.int32, order="C")
        bits = (1 << cells >> 1).reshape(order, order, order, order, -1)
        for unit in ((0, 1), (2, 3), (1, 3)):
            valid[start : start + 1024] &= (bits.sum(unit, np.int32) == np.bitwise_or.reduce(bits, unit)).all((0, 1))
    return valid
