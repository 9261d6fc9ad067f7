"""Small bitsets side by side in a vector register, so that one instruction works on several puzzles.

`Lanes` is a row of a table of unsigned integers with LANES columns. It has `&`, `|`, `~` and the functions here,
whose bodies say what they do in numpy. Compiled, it is an LLVM vector, which suits any processor.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from puzzlekit._jit.compiler import intrinsic

LANES = 16

Lanes: TypeAlias = NDArray[Any]
Table: TypeAlias = NDArray[Any]  # contiguous, of shape (rows, LANES)


@intrinsic
def load(table: Table, row: int) -> Lanes:
    return np.array(table[row])


@intrinsic
def store(table: Table, row: int, lanes: Lanes) -> None:
    table[row] = lanes


@intrinsic
def same(table: Table, bits: int) -> Lanes:
    """These `bits` in every lane, as a row for `table`."""
    return np.full(LANES, bits, table.dtype)


@intrinsic
def but_lowest(lanes: Lanes) -> Lanes:
    """Each bitset without its lowest member."""
    return np.array(lanes & (lanes - 1))


@intrinsic
def if_empty(lanes: Lanes) -> Lanes:
    """All bits in the lanes that have none, and none in the others."""
    return np.where(lanes, lanes & 0, ~lanes)
