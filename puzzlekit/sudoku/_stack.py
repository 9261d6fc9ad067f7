"""Many boards of one order as one array, and the checks that whatever a caller passes for them must pass."""

import os
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from puzzlekit._errors import InputError
from puzzlekit.sudoku._board import BoardLike, as_board
from puzzlekit.sudoku._cells import Cells
from puzzlekit.sudoku._formats import read_file

BoardsLike: TypeAlias = str | os.PathLike[str] | Iterable[BoardLike] | ArrayLike

_BLOCK = 1 << 18  # cells that are checked at a time, so that the checks need little memory


def checked_stack(source: BoardsLike) -> Cells:
    """A new array of shape (count, side, side), once every cell is known to be a whole number from 0 to the side."""
    if isinstance(source, str | os.PathLike):
        file = read_file(os.fspath(source))
        return _stack(file.boards, f"{file.origin}, board")
    if hasattr(source, "__array__"):
        array = np.asanyarray(source)
        if array.ndim != 3 or array.shape[1] != array.shape[2]:
            raise InputError(
                f"an array of boards has a shape such as (count, 9, 9), but this has the shape {array.shape}; "
                "reshape it, or give a single board to pk.sudoku.solve"
            )
        return _stack(array, "board") if len(array) else np.empty(array.shape, np.int16)
    if not isinstance(source, Iterable):
        raise InputError(f"boards are given as a path, a list or an array, not as a {type(source).__name__}")
    return _stack(list(source), "board")


def _stack(boards: Sequence[Any] | NDArray[Any], label: str) -> Cells:
    if not len(boards):
        return np.empty((0, 0, 0), np.int16)
    side = len(_cells(boards, 0, label))
    stack, size = np.empty((len(boards), side, side), np.int16), max(1, _BLOCK // side**2)
    for start in range(0, len(boards), size):
        block = boards[start : start + size]
        if not _are_sound(block, side):
            block = [_cells(boards, index, label, side) for index in range(start, start + len(block))]
        stack[start : start + size] = block
    return stack


def _are_sound(block: Sequence[Any] | NDArray[Any], side: int) -> bool:
    """Whether these are plain arrays of the right values. All else is checked a board at a time, which says why not."""
    for board in block[:1] if isinstance(block, np.ndarray) else block:
        if type(board) is not np.ndarray or board.dtype.kind not in "iuf" or board.shape != (side, side):
            return False
    values = np.asarray(block)
    is_whole = values.dtype.kind != "f" or (values == np.trunc(values)).all()
    return bool(is_whole and values.min() >= 0 and values.max() <= side)


def _cells(boards: Sequence[Any] | NDArray[Any], index: int, label: str, side: int | None = None) -> Cells:
    try:
        board = as_board(boards[index])
    except InputError as error:
        raise InputError(f"{label} {index + 1}: {error}") from None
    if side not in (None, board.side):
        raise InputError(
            f"{label} {index + 1} has {board.side} rows, but the first has {side}; give each order a list of its own"
        )
    return board.cells
