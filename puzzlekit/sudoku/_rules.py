"""Validity and score, in plain numpy and independent of every solver."""

import itertools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlekit._errors import InputError, RuleError
from puzzlekit.sudoku._board import Board, BoardLike, as_board


class Clash(NamedTuple):
    """Two cells of one row, column or box that hold the same value. Cells are (row, column), counted from 0."""

    value: int
    unit: str
    first: tuple[int, int]
    second: tuple[int, int]

    def __str__(self) -> str:
        first, second = (f"row {row + 1}, column {column + 1}" for row, column in (self.first, self.second))
        return f"{self.value} is twice in a {self.unit}: at {first} and at {second}"


def units(square: NDArray[Any]) -> dict[str, NDArray[Any]]:
    """`square` laid out three times, so that each row is in turn a row, a column and a box of the board."""
    order = math.isqrt(len(square))
    boxes = square.reshape(order, order, order, order).swapaxes(1, 2).reshape(square.shape)
    return {"row": square, "column": square.T, "box": boxes}


def _repeats(lines: NDArray[Any]) -> NDArray[np.bool_]:
    """Where a value equals the next one, once each line is sorted."""
    ordered = np.sort(np.ascontiguousarray(lines))
    repeats: NDArray[np.bool_] = (ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] != 0)
    return repeats


def is_valid(board: BoardLike) -> bool:
    """Whether no row, column or box repeats a value. A valid board need not be completable."""
    return not any(_repeats(lines).any() for lines in units(as_board(board).cells).values())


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
    """Each repeat of a value, paired with the occurrence before it. A pair in one line and one box counts once."""
    return list(_each_clash(as_board(board)))


def require_valid_clues(board: Board) -> None:
    """Refuse to fill a board whose clues clash."""
    if not is_valid(board):
        raise InputError(f"{board.name}: the clues clash, as {next(_each_clash(board))}")


def points(empty_before: int, empty_after: int) -> float:
    """The contest's score out of 10."""
    return 10 * (empty_before - empty_after) / empty_before if empty_before else 10.0


def format_score(value: float, decimals: int = 2, *, out_of: float = 10) -> str:
    """A score as text. Only a perfect score reads as one: 9.999 gives 9.99."""
    return f"{value if value >= out_of else min(value, out_of - 10**-decimals):.{decimals}f}"


def score(clues: BoardLike, answer: BoardLike) -> float:
    """The contest's score out of 10 for `answer`. One that breaks a rule raises `RuleError`, with the reason."""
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
