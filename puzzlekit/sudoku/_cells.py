"""A board's cells, their rows, columns and boxes, and the checks of what a caller passes for them."""

import itertools
import math
import reprlib
from collections.abc import Sequence
from functools import lru_cache
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from puzzlekit._errors import InputError

MAX_ORDER = 40

Cells: TypeAlias = NDArray[np.int16]  # side × side, with 0 for empty
Values: TypeAlias = NDArray[Any]  # what a caller passes for cells, of any dtype


def order_of(side: int) -> int:
    """The order of a board with `side` rows."""
    order = math.isqrt(side)
    if order * order != side or side == 0:
        raise InputError(f"a board's side must be a square number such as 4, 9 or 16, not {side}")
    if order > MAX_ORDER:
        raise InputError(f"order {order} is past the limit of {MAX_ORDER}")
    return order


def needs_met(cells: Cells) -> NDArray[np.intp]:
    """At [unit, ...], a number for each cell's value in its row, column or box. `cells` may be a stack of boards."""
    return _first_needs(cells.shape) + cells


@lru_cache(4)
def _first_needs(shape: tuple[int, ...]) -> NDArray[np.intp]:
    side, order = shape[-1], math.isqrt(shape[-1])
    rows, columns = np.divmod(np.arange(math.prod(shape)).reshape(shape), side)  # the rows count on through a stack
    lines = np.array([rows, rows // side * side + columns, rows // order * order + columns // order])
    return np.asarray((lines + np.arange(3).reshape(-1, *[1] * len(shape)) * (rows.size // side)) * (side + 1))


def clashing(cells: Cells) -> NDArray[np.bool_]:
    """The one check for clashes: at [unit, ...], whether a cell's value is twice in its row, column or box."""
    counts = np.bincount((needs := needs_met(cells)).ravel())
    counts[:: cells.shape[-1] + 1] = 0  # empty cells do not clash
    return (counts > 1).take(needs)


def checked_cells(source: object) -> Cells:
    """A read-only copy of `source`, once every cell is known to be a whole number from 0 to the side."""
    values = source if type(source) is np.ndarray else _as_array(source)
    if values.ndim != 2 or values.shape[0] != values.shape[1]:
        raise InputError(f"a board is a square of rows, such as 9×9, but this has the shape {values.shape}")
    side = order_of(len(values)) ** 2
    if values.dtype != np.int16 or np.count_nonzero(values.view(np.uint16) > side):  # unsigned, negatives are large
        require_values(values)
    cells = values.astype(np.int16, "C")
    cells.setflags(write=False)
    return cells


def _as_array(source: object) -> Values:
    if isinstance(source, list | tuple):
        return _from_rows(source)
    if not hasattr(source, "__array__"):
        raise InputError(
            f"a board is an array, a DataFrame, nested lists or text, not a {type(source).__name__}; "
            "pk.sudoku.read takes a file's path"
        )
    if isinstance(source, np.ma.MaskedArray):  # `asarray` would drop the mask
        return np.fromiter(source.flat, object).reshape(source.shape)
    return np.asarray(source)


def _from_rows(rows: Sequence[Any]) -> NDArray[np.object_]:
    """The cells as they are: numpy would turn True into 1, and every number beside a string into a string."""
    for number, row in enumerate(rows, 1):
        if not isinstance(row, list | tuple | range) and getattr(row, "ndim", 0) != 1:
            raise InputError(f"row {number} is {reprlib.repr(row)}, but a board is a list of rows of numbers")
        if len(row) != len(rows):
            raise InputError(f"row {number} has {len(row)} values, but a board of {len(rows)} rows has {len(rows)}")
    side = order_of(len(rows)) ** 2
    return np.fromiter(itertools.chain.from_iterable(rows), object, side * side).reshape(side, side)


def require_values(values: Values, earlier: int = 0) -> None:
    """Refuse a square, or a stack that follows `earlier` ones, unless each cell is a whole number up to the side."""
    side = values.shape[-1]
    if values.dtype.kind in "iuf":
        good = (values >= 0) & (values <= side) & (values == np.trunc(values))
    else:
        good = np.array([_is_value(value, side) for value in values.flat])
    if not good.all():
        *board, row, column = np.unravel_index(good.argmin(), values.shape)
        raise InputError(
            f"{f'board {earlier + board[0] + 1}, ' if board else ''}row {row + 1}, column {column + 1} holds "
            f"{_described(values.flat[good.argmin()])}, but values on this board are whole numbers from 1 to {side}, "
            "or 0 for empty"
        )


def _is_value(value: Any, side: int) -> bool:
    is_number = type(value) is int or (isinstance(value, Real) and not isinstance(value, bool | np.timedelta64))
    return is_number and 0 <= value <= side and value == int(value)


def _described(value: object) -> str:
    if isinstance(value, int) and value.bit_length() > 64:  # Python refuses to print the longest
        return "a huge number"
    return reprlib.repr(value.item() if isinstance(value, np.generic) and value.dtype.kind in "biufU" else value)
