"""Bitsets stored as rows of 64-bit words, for kernels that handle them a word at a time."""

import numpy as np
from numpy.typing import NDArray

from puzzlekit._jit.compiler import inline, intrinsic

Words = NDArray[np.uint64]


def words_for(bits: int) -> int:
    """How many words a bitset of this size is stored in: a power of two, so that it fills whole vectors."""
    return 1 << ((bits - 1) // 64).bit_length()


@intrinsic
def population(word: np.uint64) -> int:
    """How many bits of `word` are set."""
    return (int(word) % 2**64).bit_count()


@intrinsic
def lowest(word: np.uint64) -> int:
    """The position of the lowest set bit of `word`, which is not zero."""
    return (int(word) & -int(word)).bit_length() - 1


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
