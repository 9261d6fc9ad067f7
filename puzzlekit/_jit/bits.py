"""Bitsets stored as rows of 64-bit words, for kernels that handle them a word at a time."""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from puzzlekit._jit.compiler import inline

Words = NDArray[np.uint64]


def words_for(bits: int) -> int:
    """How many words a bitset of this size is stored in: a power of two, so that it fills whole vectors."""
    return 1 << ((bits - 1) // 64).bit_length()


@intrinsic  # type: ignore[untyped-decorator]
def population(_: Any, word: Any) -> Any:
    """How many bits of `word` are set."""
    return types.int64(types.uint64), lambda _, builder, __, values: builder.ctpop(*values)


@intrinsic  # type: ignore[untyped-decorator]
def lowest(_: Any, word: Any) -> Any:
    """The position of the lowest set bit of `word`, which is not zero."""
    return types.int64(types.uint64), lambda _, builder, __, values: builder.cttz(*values, cgutils.true_bit)


@inline
def without_lowest(word: np.uint64) -> np.uint64:
    return word & (word - np.uint64(1))


@inline
def word_of(member: int) -> np.uint64:
    """Which word of a bitset holds `member`."""
    return np.uint64(member) >> np.uint64(6)


@inline
def bit_of(member: int) -> np.uint64:
    """The bit that stands for `member` in its word."""
    return np.uint64(1) << (np.uint64(member) & np.uint64(63))
