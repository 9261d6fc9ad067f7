"""Allocation for tables that a kernel reads at random."""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_CACHE_LINE = 64
_HUGE_PAGE = 2 << 20


def zeros_together(*layouts: tuple[tuple[int, ...], DTypeLike]) -> list[NDArray[Any]]:
    """Zeroed arrays of these shapes and types, cut from one block and aligned to cache lines.

    On Linux, numpy asks for huge pages for a block of 4 MB or more, which spares random reads most of their address
    translation. So a block that would span many small pages is padded to whole huge ones.
    """
    sizes = [math.prod(shape) * np.dtype(dtype).itemsize for shape, dtype in layouts]
    total = sum(sizes) + _CACHE_LINE * len(sizes)
    alignment = _HUGE_PAGE if total > _HUGE_PAGE // 8 else _CACHE_LINE
    block = np.zeros(total + 2 * alignment, np.uint8)
    offset, arrays = -block.ctypes.data % alignment, []
    for (shape, dtype), size in zip(layouts, sizes, strict=True):
        arrays.append(np.ndarray(shape, dtype, block, offset))
        offset += size + -size % _CACHE_LINE
    return arrays
