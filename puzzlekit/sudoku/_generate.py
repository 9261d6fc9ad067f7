"""Completable boards, made by emptying cells of a full one."""

import numpy as np

from puzzlekit._core.checks import real_number, whole_number
from puzzlekit.sudoku._board import Board
from puzzlekit.sudoku._cells import MAX_ORDER, Cells
from puzzlekit.sudoku._kernels.scramble import scramble


def generate(order: int, clues: float = 0.5, *, seed: int = 0, scrambled: bool = False) -> Board:
    """A completable board in which a share `clues` of the cells, chosen at random, is given.

    It is cut from a shuffled addition table, as the contest's boards are, unless it is `scrambled` to have no pattern.
    The same arguments always give the same board.
    """
    order = whole_number("order", order, 1, MAX_ORDER)
    clues = real_number("the share of clues", clues, 0, 1)
    seed = whole_number("seed", seed, 0, 2**32 - 1)
    random = np.random.RandomState(seed)
    cells = keep_random_cells(full_board(order, random, scrambled=scrambled), round(clues * order**4), random)
    return Board(cells, f"{'scrambled' if scrambled else 'patterned'}-n{order}-clues{100 * clues:.0f}-seed{seed}")


def full_board(order: int, random: np.random.RandomState, *, scrambled: bool) -> Cells:
    """A full valid board. `random` is numpy's legacy generator, whose numbers are promised not to change."""
    side = order * order

    def shuffled_lines() -> np.ndarray:
        return np.concatenate([group * order + random.permutation(order) for group in random.permutation(order)])

    rows, columns = shuffled_lines(), shuffled_lines()
    table = (rows[:, None] % order * order + rows[:, None] // order + columns) % side
    cells: Cells = (random.permutation(side) + 1).astype(np.int16)[table]
    return scramble(cells, random) if scrambled else cells


def keep_random_cells(cells: Cells, count: int, random: np.random.RandomState) -> Cells:
    """`cells` with all but `count` of them emptied."""
    kept: Cells = cells * (random.permutation(cells.size).reshape(cells.shape) < count)
    return kept
