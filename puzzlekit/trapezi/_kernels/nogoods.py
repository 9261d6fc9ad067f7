"""The cache of failures.

A fact says that a point has a height, or that it hasn't. A nogood is a set of facts that cannot all hold. The rules are
nogoods too, and come first. Each nogood watches its first two facts, and is looked at only when one of those holds.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlekit._jit.compiler import inline, kernel
from puzzlekit.trapezi._geometry import Table
from puzzlekit.trapezi._kernels import widen
from puzzlekit.trapezi._kernels.heights import Junctions, corners_of, is_jammed

NONE = -1
USED, RULES = range(2)  # the places in `Nogoods.tally`
LENGTH, FACTS = 2, 3  # a record: the next watch on each of the two watched facts, the number of facts, the facts
_SHORT = 8  # facts in a nogood that is worth keeping when room runs out


class Nogoods(NamedTuple):
    """Records, one after another. Each starts at an even place, so that a watch is its record's place plus 0 or 1."""

    records: Table
    first_watch: Table  # for each fact
    tally: NDArray[np.int64]  # how much of `records` is in use, and how much by the rules


@inline
def has(point: int, height: int) -> int:
    """The fact that a point has a height. The opposite of any fact is `fact ^ 1`."""
    return 6 * point + 2 * height


def new_nogoods(junctions: Junctions, points: int, room: int) -> Nogoods:
    """An empty cache, with `room` beyond what the rules and one longest nogood can take."""
    size = 6 * (9 * len(junctions.corners) + 4 * points) + room + 3 * points + FACTS + 1
    return Nogoods(np.empty(size, np.int32), np.full(6 * points, NONE, np.int32), np.zeros(2, np.int64))


@inline
def end_of(nogoods: Nogoods, record: int) -> int:
    """Where a record's facts end. They begin at `record + FACTS`."""
    return int(record + FACTS + nogoods.records[record + LENGTH])


@inline
def draft(nogoods: Nogoods) -> int:
    """Where to write the facts of the next nogood."""
    return int(nogoods.tally[USED] + FACTS)


@inline
def keep(nogoods: Nogoods, length: int) -> int:
    """Turn the draft, which has at least two facts, into a record."""
    record: int = nogoods.tally[USED]
    nogoods.records[record + LENGTH] = length
    nogoods.tally[USED] += _extent(length)
    link(nogoods, record)
    link(nogoods, record + 1)
    return record


@inline
def _extent(length: int) -> int:
    return (FACTS + length + 1) & ~1


@inline
def link(nogoods: Nogoods, watch: int) -> None:
    """Put a watch on the list of its fact."""
    fact = nogoods.records[watch + FACTS]
    nogoods.records[watch], nogoods.first_watch[fact] = nogoods.first_watch[fact], watch


@inline
def is_full(nogoods: Nogoods) -> bool:
    """Whether the longest nogood might not fit."""
    return bool(nogoods.tally[USED] + _extent(len(nogoods.first_watch) // 2) > len(nogoods.records))


@inline
def forget(nogoods: Nogoods) -> None:
    """Keep the rules, and short nogoods in up to half of the room."""
    end, rules = nogoods.tally[USED], nogoods.tally[RULES]
    for fact in range(len(nogoods.first_watch)):
        nogoods.first_watch[fact] = NONE
    record = nogoods.tally[USED] = 0
    while record < end:
        length = widen(nogoods.records[record + LENGTH])
        if record < rules or (length <= _SHORT and nogoods.tally[USED] + _extent(length) < (rules + end) // 2):
            for index in range(length):
                nogoods.records[draft(nogoods) + index] = nogoods.records[record + FACTS + index]
            keep(nogoods, length)
        record += _extent(length)


@kernel
def add_rules(nogoods: Nogoods, junctions: Junctions, start: int, stop: int) -> None:
    """State the rules for the points and the junctions that are numbered from `start` up to `stop`."""
    for point in range(start, min(stop, len(nogoods.first_watch) // 6)):
        _add_rule(nogoods, has(point, 0) ^ 1, has(point, 1) ^ 1, has(point, 2) ^ 1)
        for height in range(3):
            _add_rule(nogoods, has(point, height), has(point, height), has(point, (height + 1) % 3))
    for junction in range(start, min(stop, len(junctions.corners))):
        a, b, c = corners_of(junctions, junction)
        for case in range(27):
            x, y, z = case // 9, case // 3 % 3, case % 3
            possible = (a != b or x == y) and (b != c or y == z) and (c != a or z == x)
            if possible and is_jammed(junctions, junction, x, y, z):
                _add_rule(nogoods, has(a, x), has(b, y), has(c, z))
    nogoods.tally[RULES] = nogoods.tally[USED]


@inline
def _add_rule(nogoods: Nogoods, first: int, second: int, third: int) -> None:
    """Forbid three facts, of which two may be the same."""
    facts = nogoods.records[draft(nogoods) :]
    facts[0], facts[1], facts[2] = first, third if second == first else second, third
    keep(nogoods, 2 if first == second or second == third or third == first else 3)
