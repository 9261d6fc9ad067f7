"""Whole bitsets held in vector registers, for the hottest loop.

A `Vector` is an LLVM value of a fixed number of words, so `a & ~b` is one instruction with AVX-512 and a few without.
LLVM chooses them for the processor at hand. The width is part of the type: each width is compiled separately.
In plain Python it is an array of words.
"""

from typing import Any, TypeAlias

import numpy as np

from puzzlekit._jit.bits import Words, lowest, population, without_lowest
from puzzlekit._jit.compiler import inline, intrinsic

Vector: TypeAlias = Any
Width: TypeAlias = tuple[int, ...]  # only its length counts, which numba knows at compile time


@intrinsic
def load(table: Words, row: int, width: Width) -> Vector:
    """`table[row]`, from a contiguous table whose rows have this `width`."""
    return np.array(table.reshape(-1, len(width))[row])


@intrinsic
def size(vector: Vector) -> int:
    """How many members `vector` has."""
    return int(np.bitwise_count(vector).sum())


@intrinsic
def _occupied_words(vector: Vector) -> np.uint64:
    """A bit for each word that is not zero."""
    return np.uint64(sum(1 << index for index, word in enumerate(vector) if word))


@intrinsic
def _word(vector: Vector, index: int) -> np.uint64:
    return np.uint64(vector[index])


@inline
def is_empty(vector: Vector) -> bool:
    return not _occupied_words(vector)


@inline
def nth(vector: Vector, rank: int) -> int:
    """The member that has `rank` smaller ones."""
    words = _occupied_words(vector)
    word = _word(vector, lowest(words))
    while rank >= population(word):
        rank, words = rank - population(word), without_lowest(words)
        word = _word(vector, lowest(words))
    for _ in range(rank):
        word = without_lowest(word)
    return 64 * lowest(words) + lowest(word)


@inline
def store(table: Words, row: int, width: Width, vector: Vector) -> None:
    """`table[row] = vector`, for a table whose rows have this `width`. LLVM joins the writes of the words."""
    for index in range(len(width)):
        table[np.uint64(row), np.uint64(index)] = _word(vector, index)
