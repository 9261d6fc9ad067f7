"""Colours for the pieces. A piece has five outer sides, so one of six colours is always free."""

import numpy as np
from numpy.typing import NDArray

from puzzlekit._jit.compiler import kernel
from puzzlekit.trapezi._geometry import Table


def colour(pieces: Table, neighbours: Table) -> NDArray[np.uint8]:
    """Each triangle's colour, from 1 to 6, or 0 where there is no piece."""
    colours = np.zeros(len(neighbours), np.uint8)
    _colour(pieces, neighbours, colours)
    return colours


@kernel
def _colour(pieces: Table, neighbours: Table, colours: NDArray[np.uint8]) -> None:
    choice = 0
    for piece in range(len(pieces)):
        taken = 0
        for index in range(9):
            neighbour = neighbours[pieces[piece, index // 3], index % 3]
            if neighbour >= 0:
                taken |= 1 << colours[neighbour]
        choice = choice % 6 + 1  # taking turns puts all six to use
        while taken >> choice & 1:
            choice = choice % 6 + 1
        for index in range(3):
            colours[pieces[piece, index]] = choice
