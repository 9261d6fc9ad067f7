"""The board: a checked, unchangeable square of values."""

from __future__ import annotations

import hashlib
import math
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from puzzlekit._errors import InputError

MAX_ORDER = 40

Cells: TypeAlias = NDArray[np.int16]  # side × side, with 0 for empty


def order_of(side: int) -> int:
    """The order of a board with `side` rows."""
    order = math.isqrt(side)
    if order * order != side or side == 0:
        raise InputError(f"a board's side must be a square number such as 4, 9 or 16, not {side}")
    if order > MAX_ORDER:
        raise InputError(f"order {order} is past the limit of {MAX_ORDER}")
    return order


class Board:
    """A Sudoku board, valid or not. `np.asarray(board)` gives its cells, and `str(board)` the contest's output.

    `cells` is an array of integers or whole floats, a DataFrame or nested lists, and is copied.
    `clues` is the board that this one was filled from, if any; pictures use it to tell clues from filled cells.
    """

    def __init__(self, cells: ArrayLike, name: str = "board", *, clues: Board | None = None) -> None:
        self.cells = _checked(cells)
        self.name = name
        self.clues = clues

    @property
    def side(self) -> int:
        """The number of rows."""
        return len(self.cells)

    @property
    def order(self) -> int:
        """The side of a box."""
        return math.isqrt(self.side)

    @cached_property
    def empty(self) -> int:
        """The number of empty cells."""
        return self.cells.size - int(np.count_nonzero(self.cells))

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of `as_input()`, which identifies the cells whatever file they came from."""
        return hashlib.sha256(self.as_input().encode()).hexdigest()

    def as_input(self) -> str:
        """The contest's input: a line with the order, then the rows."""
        return f"{self.order}\n{self}"

    def __str__(self) -> str:
        words = np.array([str(value) for value in range(self.side + 1)], dtype=object)
        return "".join(" ".join(row) + "\n" for row in words[self.cells].tolist())

    def __repr__(self) -> str:
        return f"<Board {self.name!r}: order {self.order}, {self.empty:,} of {self.cells.size:,} cells empty>"

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.cells, dtype=dtype, copy=copy)

    def __eq__(self, other: object) -> bool:
        return np.array_equal(self.cells, other.cells) if isinstance(other, Board) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.cells.tobytes())


BoardLike: TypeAlias = Board | ArrayLike


def as_board(source: BoardLike) -> Board:
    """A `Board` from whatever a caller may pass for one."""
    return source if isinstance(source, Board) else Board(source)


def _checked(source: ArrayLike) -> Cells:
    values = np.asarray(source)
    if values.ndim != 2 or values.shape[0] != values.shape[1]:
        raise InputError(f"a board is a square of rows, not of shape {values.shape}")
    order_of(len(values))
    if not ((values >= 0) & (values <= len(values))).all():
        raise InputError(f"values must be from 0 to {len(values)}")
    cells = np.array(values, dtype=np.int16, order="C")
    cells.flags.writeable = False
    return cells
