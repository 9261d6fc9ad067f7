"""Ten boards with the orders, clue counts and ways of emptying of the official ones."""

import math
from collections.abc import Callable

import numpy as np
from numpy.random import RandomState

from puzzlekit.sudoku._cells import Cells
from puzzlekit.sudoku._generate import full_board, keep_random_cells


def _keep_symmetric_cells(cells: Cells, count: int, random: RandomState) -> Cells:
    """As in a set puzzle, the clues' places look the same after half a turn."""
    kept = np.zeros(cells.size, bool)
    kept[random.permutation(cells.size // 2)[: count // 2]] = True
    return np.where((kept | kept[::-1]).reshape(cells.shape), cells, 0)


def _keep_five_boxes(cells: Cells, *_: object) -> Cells:
    return _keep_boxes(cells, np.array([[0, 1, 0], [1, 0, 0], [1, 1, 1]]))


def _keep_every_other_box(cells: Cells, *_: object) -> Cells:
    order = math.isqrt(len(cells))
    return _keep_boxes(cells, np.indices((order, order)).sum(axis=0) % 2)


def _keep_boxes(cells: Cells, boxes: np.ndarray) -> Cells:
    return np.where(np.kron(boxes, np.ones_like(boxes)), cells, 0)


# Stored outputs belong to these very boards, so nothing here may change.
_RECIPES: dict[str, tuple[Callable[[Cells, int, RandomState], Cells], int]] = {  # the way of emptying, and the seed
    "01": (_keep_symmetric_cells, 1),
    "02": (_keep_symmetric_cells, 40),  # a seed that gives one solution, scrambled or not
    "03": (_keep_five_boxes, 3),
    "04": (_keep_every_other_box, 4),
    **{f"{case:02}": (keep_random_cells, case) for case in range(5, 11)},
}


def lookalike(name: str, order: int, clues: int, *, scrambled: bool) -> Cells:
    """The clues that stand in for the testcase `name`."""
    keep, seed = _RECIPES[name]
    random = RandomState(seed)
    return keep(full_board(order, random, scrambled=scrambled), clues, random)
