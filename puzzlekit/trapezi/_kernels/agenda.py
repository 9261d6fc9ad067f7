"""The order in which the search branches on points: the one that last took part in a failure goes first."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlekit._jit.compiler import inline


class Agenda(NamedTuple):
    """A ring of the points, closed by one extra entry: the last, whose `later` is the most urgent point."""

    later: NDArray[np.int64]
    sooner: NDArray[np.int64]


def new_agenda(points: int) -> Agenda:
    """The points in reading order."""
    ring = np.arange(points + 1, dtype=np.int64)
    return Agenda((ring + 1) % len(ring), (ring - 1) % len(ring))


@inline
def promote(agenda: Agenda, point: int) -> None:
    """Make a point the most urgent."""
    later, sooner, end = agenda.later, agenda.sooner, len(agenda.later) - 1
    later[sooner[point]], sooner[later[point]] = later[point], sooner[point]
    later[point], sooner[later[end]] = later[end], point
    later[end], sooner[point] = point, end
