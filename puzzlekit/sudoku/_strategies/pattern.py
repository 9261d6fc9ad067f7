"""The hidden pattern: many generators shuffle the lines of one addition table.

Such a board has labels in an abelian group with `row + column = value` in every cell, and the clues give them away.
The labels of rows, columns and values lie in one array, in that order. Each is a vector over some generators, and is
kept modulo the side, since the order of every element divides that of the group.
"""

import math
from collections.abc import Generator, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlekit._core.budget import Budget
from puzzlekit._core.reports import Found, Reports
from puzzlekit.sudoku._cells import Cells
from puzzlekit.sudoku._rules import is_valid

Matrix = NDArray[np.int64]

_SIGNS = np.array([1, 1, -1])  # row + column - value = 0
_MOST_GENERATORS = 48  # clues that need more are too few to fix a table, and such a board is easy to search
_BATCH = 200  # relations imposed at a time: a few of them imply all the others


class Group(NamedTuple):
    """Labels in the product of the cyclic groups of these orders."""

    labels: Matrix  # [label, generator]
    orders: Matrix  # [generator]

    @property
    def size(self) -> int:
        return math.prod(self.orders.tolist())


def pattern(clues: Cells, rng: np.random.Generator, budget: Budget) -> Reports:
    """Recover an addition table from the clues and write it down. Fills nothing if there is none.

    A step is one pass over the clues, or one table tried.
    """
    for _, report in zip(budget.slices(1), _recover(clues, rng), strict=False):
        yield report


def _recover(clues: Cells, rng: np.random.Generator) -> Reports:
    side = len(clues)
    rows, columns = np.nonzero(clues)
    if not len(rows):
        yield Found(_plain_table(side), "pattern")
        return
    triples = rng.permutation(np.stack([rows, side + columns, 2 * side + clues[rows, columns] - 1], axis=1))
    labels = yield from _spread_labels(triples, side)
    if labels is None:
        return
    for group in _candidates(_satisfy(Group(labels, np.full(labels.shape[1], side)), triples), side):
        table = _table(group, side)
        yield None if table is None else Found(table, "pattern")


def _plain_table(side: int) -> Cells:
    order, lines = math.isqrt(side), np.arange(side)
    shifts = lines % order * order + lines // order
    return np.asarray(np.add.outer(shifts, lines) % side + 1, np.int16)


def _spread_labels(triples: Matrix, side: int) -> Generator[None, None, Matrix | None]:
    """Two labels of a clue give its third. When no clue has two, one more label becomes a generator."""
    labels, known, generators = np.zeros((3 * side, _MOST_GENERATORS), np.int64), np.zeros(3 * side, bool), 0
    known[triples[0]] = True
    while not known.all():
        missing = ~known[triples]
        counts = missing.sum(axis=1)
        if (counts == 1).any():
            ready, kinds = triples[counts == 1], missing[counts == 1].argmax(axis=1)
            targets, first = np.unique(ready[np.arange(len(ready)), kinds], return_index=True)
            labels[targets] = -_SIGNS[kinds[first], None] * _sums(labels, ready[first]) % side
            known[targets] = True
        elif generators < _MOST_GENERATORS:
            links = np.bincount(triples[counts == 2].ravel(), minlength=3 * side)
            target = np.where(known, -1, links).argmax()
            labels[target, generators], known[target], generators = 1, True, generators + 1
        else:
            return None
        yield
    return labels[:, :generators]


def _sums(labels: Matrix, triples: Matrix) -> Matrix:
    sums: Matrix = labels[triples[:, 0]] + labels[triples[:, 1]] - labels[triples[:, 2]]
    return sums


def _satisfy(group: Group, triples: Matrix) -> Group:
    """The largest quotient of `group` in which every clue holds."""
    group = _quotient(group, _sums(group.labels, triples[:_BATCH]))
    while len(broken := triples[(_sums(group.labels, triples) % group.orders).any(axis=1)]):
        group = _quotient(group, _sums(group.labels, broken[:_BATCH]))
    return group


def _quotient(group: Group, relations: Matrix) -> Group:
    """Make `relations` zero. As for Smith's normal form, they are made diagonal by changing the generators."""
    side = len(group.labels) // 3
    relations, labels = np.vstack([relations, np.diag(group.orders)]) % side, group.labels.copy()
    for done in range(len(group.orders)):
        rest, columns = relations[done:, done:], labels[:, done:]
        while rest.any():
            row, column = divmod(np.where(rest > 0, rest, side).argmin(), rest.shape[1])
            rest[[0, row]] = rest[[row, 0]]
            rest[1:] -= np.outer(rest[1:, column] // rest[0, column], rest[0])
            quotients = rest[0] // rest[0, column]
            quotients[column] = 0
            for matrix in (rest, columns):
                matrix[:] = (matrix - np.outer(matrix[:, column], quotients)) % side
                matrix[:, [0, column]] = matrix[:, [column, 0]]
            if not rest[0, 1:].any() and not rest[1:, 0].any():
                break
    orders = np.gcd(relations.diagonal(), side)
    return Group((labels % orders)[:, orders > 1], orders[orders > 1])


def _candidates(group: Group, side: int) -> Iterator[Group]:
    """The group itself or, if the clues leave an offset free, the group for each value of a cell that depends on it."""
    if group.size == side:
        yield group
    elif side < group.size <= side * side:
        for row, column in np.argwhere(_look_up(group, side) == 0)[:1]:
            for value in range(side):
                yield _satisfy(group, np.array([[row, side + column, 2 * side + value]]))


def _look_up(group: Group, side: int) -> Cells:
    """For each cell, the value whose label is the sum of its lines' labels, or 0."""
    rows, columns, values = group.labels.reshape(3, side, -1)
    sums = np.zeros((side, side), np.int64)
    for generator, order in enumerate(group.orders):
        sums = sums * order + np.add.outer(rows[:, generator], columns[:, generator]) % order
    value_of = np.zeros(group.size, np.int16)
    value_of[np.ravel_multi_index(tuple(values.T), tuple(group.orders))] = np.arange(1, side + 1)
    return value_of[sums]


def _table(group: Group, side: int) -> Cells | None:
    """The group's table, if its labels are all different and that makes a valid board."""
    if group.size != side or any(len(np.unique(kind, axis=0)) < side for kind in group.labels.reshape(3, side, -1)):
        return None
    table = _look_up(group, side)
    return table if is_valid(table) else None
