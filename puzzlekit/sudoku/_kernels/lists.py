"""Depth-first search over a list of small boards.

Each lane of `bands` holds one board, and all make their rounds of deductions together. Between rounds, a lane that is
stuck guesses, one that is broken goes back, and one that has finished takes the next board of the list.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlekit._jit.bits import lowest, population, without_lowest
from puzzlekit._jit.compiler import inline, kernel
from puzzlekit._jit.lanes import LANES
from puzzlekit._jit.memory import zeros_together
from puzzlekit.sudoku._cells import Cells
from puzzlekit.sudoku._kernels.bands import BROKEN, CHANGED, Bands, narrow, new_bands
from puzzlekit.sudoku._kernels.judge import completes, has_clash

UNDECIDED, SOLVED, IMPOSSIBLE, CLASHING, WRONG, GOING = range(6)
NEXT, END = range(2)
NONE = -1


class Search(NamedTuple):
    bands: Bands
    queue: NDArray[np.int64]  # [NEXT or END]: the part of the list that is yet to be started
    board: NDArray[np.int64]  # [lane]: its board's place in the list, or NONE
    depth: NDArray[np.int64]  # [lane]
    guesses: NDArray[np.int64]  # [lane]
    untried: NDArray[Any]  # [lane, depth, cell]: the cells before a guess, less the value that was guessed
    ties: NDArray[np.int64]  # room for the cells that a guess chooses from
    answer: Cells


def new_search(order: int) -> Search:
    bands, side = new_bands(order), order * order
    numbers = [((size,), np.int64) for size in (2, LANES, LANES, LANES, side**2)]
    # In one block, so that no cache line is shared with another thread's search.
    queue, board, depth, guesses, ties, answer = zeros_together(*numbers, ((side, side), np.int16))
    board[:] = NONE
    untried = np.empty((LANES, side**2, side**2), bands.cells.dtype)
    return Search(bands, queue, board, depth, guesses, untried, ties, answer)


@kernel
def advance(search: Search, boards: Cells, outcomes: NDArray[np.uint8], rounds: int, patience: int) -> bool:
    """Make up to so many `rounds`, and say whether there is more to do.

    A board that is SOLVED is filled in place, and no other changes. After `patience` guesses it is left UNDECIDED.
    """
    news, queue = search.bands.news, search.queue
    for _ in range(rounds):
        busy = False
        for lane in range(LANES):
            index = search.board[lane]
            if index != NONE and (news[BROKEN, lane] or not news[CHANGED, lane]):
                outcome = _backtrack(search, lane) if news[BROKEN, lane] else _guess(search, lane, patience)
                if outcome != GOING:
                    outcomes[index] = _finish(search, lane, boards[index], outcome)
                    search.board[lane] = NONE
            if search.board[lane] == NONE and queue[NEXT] < queue[END]:
                _start(search, lane, boards[queue[NEXT]])
                search.board[lane] = queue[NEXT]
                queue[NEXT] += 1
            busy |= search.board[lane] != NONE
        if not busy:
            return False
        narrow(search.bands)
    return True


@inline
def _start(search: Search, lane: int, clues: Cells) -> None:
    side = len(search.bands.order) ** 2
    search.depth[lane] = search.guesses[lane] = 0
    for row in range(side):
        for column in range(side):
            search.bands.cells[row * side + column, lane] = _values_of(int(clues[row, column]), side)


@inline
def _values_of(clue: int, side: int) -> int:
    """The clue's bit, or every value for an empty cell. Which it is cannot be predicted, so there is no branch."""
    return 1 << clue >> 1 | (clue == 0) * ((1 << side) - 1)


@inline
def _guess(search: Search, lane: int, patience: int) -> int:
    cells, untried, order = search.bands.cells, search.untried[lane, search.depth[lane]], len(search.bands.order)
    for cell in range(order**4):
        untried[cell] = cells[cell, lane]
    cell = _tightest_cell(untried, order, search.ties)
    if cell == NONE:
        return SOLVED
    if search.guesses[lane] == patience:
        return UNDECIDED
    untried[cell] = without_lowest(np.uint64(untried[cell]))
    cells[cell, lane] ^= untried[cell]
    search.depth[lane] += 1
    search.guesses[lane] += 1
    return GOING


@inline
def _backtrack(search: Search, lane: int) -> int:
    if not search.depth[lane]:
        return IMPOSSIBLE
    search.depth[lane] -= 1
    untried = search.untried[lane, search.depth[lane]]
    for cell in range(len(search.bands.order) ** 4):
        search.bands.cells[cell, lane] = untried[cell]
    return GOING


@inline
def _tightest_cell(cells: NDArray[Any], order: int, ties: NDArray[np.int64]) -> int:
    """Of the empty cells with the fewest options, the one with the most rivals. NONE if all are filled.

    Its loops are written so that they compile without branches, which would often be mispredicted.
    """
    size = fewest = order**4
    for cell in range(size):
        options = population(np.uint64(cells[cell]))
        fewest = min(fewest, options if options > 1 else size)
    if fewest == size:
        return NONE
    count = best = 0
    for cell in range(size):
        ties[np.uint64(count)] = cell
        count += population(np.uint64(cells[cell])) == fewest
    for cell in ties[:count]:
        best = max(best, _rivals(cells, order, cell) * size + cell)
    return best % size


@inline
def _rivals(cells: NDArray[Any], order: int, cell: int) -> int:
    """How many options in the cell's row, column and box are for one of its values."""
    side, rivals = order * order, 0
    row, column = cell // side, cell % side
    corner = (row - row % order) * side + column - column % order
    for place in range(side):
        for other in row * side + place, place * side + column, corner + place // order * side + place % order:
            rivals += population(np.uint64(cells[np.uint64(other)] & cells[cell]))
    return rivals


@inline
def _finish(search: Search, lane: int, board: Cells, outcome: int) -> int:
    """Judge the lane's outcome, and fill the `board` if its answer is right."""
    order = len(search.bands.order)
    side = order * order
    if outcome != SOLVED:
        return CLASHING if has_clash(board, order) else outcome
    for row in range(side):
        for column in range(side):
            search.answer[row, column] = lowest(np.uint64(search.bands.cells[row * side + column, lane])) + 1
    if not completes(search.answer, board, order):
        return WRONG
    for row in range(side):
        for column in range(side):
            board[row, column] = search.answer[row, column]
    return SOLVED
