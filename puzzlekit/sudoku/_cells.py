"""A board's cells, and the checks that whatever a caller passes for them must pass."""

import itertools
import math
import reprlib
from collections.abc import Sequence
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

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


def units(square: NDArray[Any]) -> dict[str, NDArray[Any]]:
    """`square` laid out three times, so that each row is in turn a row, a column and a box of the board."""
    order = math.isqrt(len(square))
    boxes = square.reshape(order, order, order, order).swapaxes(1, 2).reshape(square.shape)
    return {"row": square, "column": square.T, "box": boxes}


def rows_of(cells: Cells) -> str:
    """The contest's output."""
    words = np.array([str(value) for value in range(len(cells) + 1)], dtype=object)
    return "".join(" ".join(row) + "\n" for row in words[cells].tolist())


def checked_cells(source: Any) -> Cells:
    """A read-only copy of `source`, once every cell is known to be a whole number from 0 to the side."""
    values = source if type(source) is np.ndarray else _as_array(source)
    if values.ndim != 2 or values.shape[0] != values.shape[1]:
        raise InputError(f"a board is a square of rows, such as 9×9, but this has the shape {values.shape}")
    side = order_of(len(values)) ** 2
    if values.dtype != np.int16 or values.view(np.uint16).max() > side:  # unsigned, a negative value is a large one
        _require_values(values, side)
    cells = values.astype(np.int16, order="C")
    cells.flags.writeable = False
    return cells


def _as_array(source: Any) -> NDArray[Any]:
    if isinstance(source, list | tuple):
        return _from_rows(source)
    if not hasattr(source, "__array__"):
        raise InputError(
            f"a board is an array, a DataFrame, nested lists or text, not a {type(source).__name__}; "
            "pk.sudoku.read takes a file's path"
        )
    return np.array(source.tolist(), object) if np.ma.is_masked(source) else np.asarray(source)  # masked is None


def _from_rows(rows: Sequence[Any]) -> NDArray[np.object_]:
    """The cells as they are: numpy would turn True into 1, and every number beside a string into a string."""
    for number, row in enumerate(rows, 1):
        if not isinstance(row, list | tuple | range) and getattr(row, "ndim", 0) != 1:
            raise InputError(f"row {number} is {reprlib.repr(row)}, but a board is a list of rows of numbers")
        if len(row) != len(rows):
            raise InputError(f"row {number} has {len(row)} values, but a board of {len(rows)} rows has {len(rows)}")
    side = order_of(len(rows)) ** 2
    return np.fromiter(itertools.chain.from_iterable(rows), object, side * side).reshape(side, side)


def _require_values(values: NDArray[Any], side: int) -> None:
    if values.dtype.kind in "iuf":
        good = (values >= 0) & (values <= side) & (values == np.trunc(values))
    else:
        good = np.array([_is_value(value, side) for value in values.flat]).reshape(side, side)
    if not good.all():
        row, column = divmod(int(good.argmin()), side)
        raise InputError(
            f"row {row + 1}, column {column + 1} holds {_described(values[row, column])}, "
            f"but values on this board are whole numbers from 1 to {side}, or 0 for empty"
        )


def _is_value(value: Any, side: int) -> bool:
    is_number = type(value) is int or (isinstance(value, Real) and not isinstance(value, bool | np.timedelta64))
    return is_number and 0 <= value <= side and value == int(value)


def _described(value: Any) -> str:
    if value is None or value is np.ma.masked:
        return "no value (it is None or masked)"
    if isinstance(value, int) and value.bit_length() > 64:  # Python refuses to print the longest
        return "a huge number"
    return reprlib.repr(value.item() if isinstance(value, np.generic) and value.dtype.kind in "biufU" else value)
