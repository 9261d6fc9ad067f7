"""Validity and score, in plain numpy and independent of every solver."""

import itertools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlekit._core.scores import points
from puzzlekit._errors import InputError, RuleError
from puzzlekit.sudoku._board import Board, BoardLike, as_board
from puzzlekit.sudoku._cells import Cells, units

_SMALL_CHANGE = 8  # cells


class Clash(NamedTuple):
    """Two cells of one row, column or box that hold the same value. Cells are (row, column), counted from 0."""

    value: int
    unit: str
    first: tuple[int, int]
    second: tuple[int, int]

    def __str__(self) -> str:
        first, second = (f"row {row + 1}, column {column + 1}" for row, column in (self.first, self.second))
        return f"{self.value} is twice in a {self.unit}: at {first} and at {second}"


def _repeats(lines: NDArray[Any]) -> NDArray[np.bool_]:
    """Where a value equals the next one, once each line is sorted."""
    ordered = np.sort(np.ascontiguousarray(lines))
    repeats: NDArray[np.bool_] = (ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] != 0)
    return repeats


def is_valid(board: BoardLike) -> bool:
    """Whether no row, column or box repeats a value. A valid board need not be completable.

    Examples
    --------
    >>> pk.sudoku.is_valid("11.. .... .... ....")
    False
    """
    return not any(_repeats(lines).any() for lines in units(as_board(board).cells).values())


def is_small_valid_change(clues: Cells, valid: Cells, changed: Cells) -> bool:
    """Whether `changed` differs from a `valid` answer in only a few cells, none of which breaks a rule."""
    places, order = np.flatnonzero(valid != changed), math.isqrt(len(clues))

    def is_right(row: int, column: int) -> bool:
        box = changed[row - row % order :, column - column % order :][:order, :order]
        value, lines = changed[row, column], (changed[row], changed[:, column], box)
        return not clues[row, column] and (not value or all(np.count_nonzero(line == value) == 1 for line in lines))

    return len(places) <= _SMALL_CHANGE and all(is_right(*divmod(place, len(clues))) for place in places.tolist())


def _each_clash(board: Board) -> Iterator[Clash]:
    places = units(np.arange(board.cells.size).reshape(board.cells.shape))
    for unit, lines in units(board.cells).items():
        for line, repeats, cells in zip(lines, _repeats(lines), places[unit], strict=True):
            by_value = cells[np.argsort(line, kind="stable")].tolist() if repeats.any() else []
            for pair in itertools.compress(itertools.pairwise(by_value), repeats):
                first, second = (divmod(cell, board.side) for cell in pair)
                if unit != "box" or (first[0] != second[0] and first[1] != second[1]):
                    yield Clash(int(board.cells[first]), unit, first, second)


def clashes(board: BoardLike) -> list[Clash]:
    """Each repeat of a value, paired with the occurrence before it. A pair in one line and one box counts once.

    Examples
    --------
    >>> print(*pk.sudoku.clashes("11.. .... .... ...."))
    1 is twice in a row: at row 1, column 1 and at row 1, column 2
    """
    return list(_each_clash(as_board(board)))


def require_valid_clues(board: Board) -> None:
    """Refuse to fill a board whose clues clash."""
    if not is_valid(board):
        raise InputError(f"{board.name}: the clues clash, as {next(_each_clash(board))}")


def score(clues: BoardLike, answer: BoardLike) -> float:
    """The contest's score out of 10 for `answer`. One that breaks a rule raises `RuleError`, with the reason.

    Examples
    --------
    >>> pk.sudoku.score(".2.. 3... ..4. ...1", "423. 3124 1342 24.1")
    8.333333333333334
    """
    clues, answer = as_board(clues), as_board(answer)
    if answer.side != clues.side:
        raise RuleError(f"the answer has {answer.side} rows, but the board has {clues.side}")
    changed = (clues.cells != 0) & (clues.cells != answer.cells)
    if changed.any():
        row, column = np.argwhere(changed)[0]
        was, now = clues.cells[row, column], answer.cells[row, column]
        raise RuleError(f"the clue {was} at row {row + 1}, column {column + 1} was changed to {now}")
    if not is_valid(answer):
        raise RuleError(str(next(_each_clash(answer))))
    return points(clues.empty, answer.empty)
