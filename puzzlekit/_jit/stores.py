"""Putting a `Vector` back in memory."""

import numpy as np

from puzzlekit._jit.bits import Words
from puzzlekit._jit.compiler import inline
from puzzlekit._jit.vectors import Vector, Width, _word


@inline
def store(table: Words, row: int, width: Width, vector: Vector) -> None:
    """`table[row] = vector`, for a table whose rows have this `width`. LLVM joins the writes of the words."""
    for index in range(len(width)):
        table[np.uint64(row), np.uint64(index)] = _word(vector, index)
