"""Counting completions."""

import numpy as np

from puzzlekit._core.budget import DEFAULT_SECONDS, Budget
from puzzlekit._core.checks import whole_number
from puzzlekit._core.signals import reliable_interrupts
from puzzlekit.sudoku._board import BoardLike, as_board
from puzzlekit.sudoku._kernels.tree import GOING, SOLUTIONS, explore, new_tree, steps_per_slice
from puzzlekit.sudoku._rules import require_valid_clues

_ENDLESS = 2**62


def count_solutions(board: BoardLike, limit: int = 2, *, seconds: float = DEFAULT_SECONDS) -> int:
    """How many completions `board` has, counting no further than `limit`. A proper puzzle has 1.

    Raises TimeoutError if the search is still undecided after `seconds`.
    """
    clues, limit = as_board(board), whole_number("limit", limit, 1, _ENDLESS)
    require_valid_clues(clues)
    budget = Budget(seconds)
    with reliable_interrupts() as check_interrupt:
        tree = new_tree(clues.cells.copy(), np.random.default_rng(0))
        for steps in budget.slices(steps_per_slice(clues.side)):
            if explore(tree, steps, _ENDLESS, limit) != GOING:
                return int(tree.counters[SOLUTIONS])
            check_interrupt()
    raise TimeoutError(
        f"{clues.name}: undecided after {seconds:g} s, with {tree.counters[SOLUTIONS]:,} completions so far"
    )
