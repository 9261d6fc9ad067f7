"""Why a board has no completion."""

from __future__ import annotations

from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from puzzlekit._core.budget import DEFAULT_SECONDS, Budget, within
from puzzlekit._jit.compiler import kernel
from puzzlekit.sudoku._board import Board, BoardLike, as_board
from puzzlekit.sudoku._cells import Cells, needs_met
from puzzlekit.sudoku._count import more_steps, thin, try_counting
from puzzlekit.sudoku._methods.packing import CELL, NONE, Need, Packing, is_met, new_packing, next_free
from puzzlekit.sudoku._rules import clashes, is_valid


@dataclass(frozen=True, repr=False)
class Explanation:
    """Why a board has no completion. It prints as a sentence.

    Attributes
    ----------
    board
        The board that is explained.
    clues
        A board with only the clues at fault. It has no completion either.
    reason
        In plain words, where there is a plain reason.
    minimal
        Whether it is proved that none of `clues` can be spared. False if time ran out first.
    places
        The cells that `reason` speaks of, as indices into `board.cells.flat`.
    """

    board: Board
    clues: Board
    reason: str
    minimal: bool
    places: tuple[int, ...]

    def __repr__(self) -> str:
        count = np.count_nonzero(self.clues.cells)
        spare = "and none of them can be spared" if self.minimal else "but time ran out, so some of them may be spare"
        return f"No completion: {self.reason}; {count:,} clues are at fault, {spare}."

    @property
    def marked(self) -> list[int]:
        """The cells that stand out in its picture: the clues at fault, and the empty cells among `places`."""
        return [
            *np.flatnonzero(self.clues.cells).tolist(),
            *(one for one in self.places if not self.board.cells.flat[one]),
        ]

    def _repr_png_(self) -> bytes:
        from puzzlekit.sudoku._picture import png

        return png(self.board.cells, None, str(self), self.marked)


def explain(board: BoardLike, *, seconds: float = DEFAULT_SECONDS) -> Explanation | None:
    """Say why a board has no completion, and which clues are at fault.

    Parameters
    ----------
    board
        A board, or its cells. Its clues may clash.
    seconds
        Raise TimeoutError if it is undecided after this long. What is left of them goes to sparing clues.

    Returns
    -------
    Explanation or None
        None if the board has a completion.

    Examples
    --------
    >>> pk.sudoku.explain([[1, 2, 0, 0], [0, 0, 3, 0], [0, 0, 0, 0], [4, 0, 0, 0]])
    No completion: 3 has no place in row 1; 3 clues are at fault, and none of them can be spared.
    """
    board, budget = as_board(board), Budget(seconds)
    plain = _plain_reason(board.cells)
    cells = board.cells * (np.isin(np.arange(board.cells.size), plain[2]).reshape(board.cells.shape) if plain else 1)
    if plain is None and within(
        _decide(cells), budget, board.name, lambda: "neither a completion nor a proof that there is none"
    ):
        return None
    minimal = False
    with suppress(TimeoutError):
        if is_valid(cells):  # of two clues that clash, neither can be spared
            within(thin(cells, np.random.default_rng(0).permutation(np.flatnonzero(cells)), 0), budget)
        minimal = True
    # Fewer clues may have another plain reason, which holds on the whole board too.
    reason, spoken_of, _ = _plain_reason(cells) or plain or ("every way to fill the board leads to a clash", (), None)
    return Explanation(board, Board(cells, board.name), reason, minimal, tuple(map(int, spoken_of)))


def _plain_reason(cells: Cells) -> tuple[str, NDArray[np.intp], NDArray[np.intp]] | None:
    """Two clues that clash, or else the first need with no option: in words, its places, and those of enough clues."""
    side = len(cells)
    if not is_valid(cells):
        clash = clashes(cells)[0]
        pair = np.array([row * side + column for row, column in (clash.first, clash.second)])
        return str(clash), pair, pair
    if (stuck := _first_stuck(new_packing(cells))) == NONE:
        return None
    kind, first, second = np.unravel_index(stuck, (4, side, side))
    units = needs_met(cells).reshape(3, -1) // (side + 1) % side  # each cell's row, column and box
    if kind == CELL:
        cell = first * side + second
        seen = np.nonzero(units == units[:, [cell]])[1]
        one_of_each = seen[np.unique(cells.flat[seen], return_index=True)[1]]
        return f"no value fits row {first + 1}, column {second + 1}", np.array([cell]), one_of_each
    unit, places = ("row", "column", "box")[kind - 1], np.flatnonzero(units[kind - 1] == first)
    clues = np.concatenate([places, np.flatnonzero(cells == second + 1)])
    return f"{second + 1} has no place in {unit} {first + 1}", places, clues


@kernel
def _first_stuck(packing: Packing) -> int:
    """The number of the first unmet need that has no option, or NONE."""
    side = len(packing.cells)
    for kind, first, second in np.ndindex(4, side, side):
        if not is_met(packing, Need(kind, first, second)) and next_free(packing, Need(kind, first, second), 0) == NONE:
            return int((kind * side + first) * side + second)
    return NONE


def _decide(cells: Cells) -> Generator[object, None, int]:
    """1 if there is a completion and 0 if not, found with ever more effort."""
    steps = 0
    while (found := (yield from try_counting(cells, 1, steps))) is None:
        steps = more_steps(steps)
    return found
