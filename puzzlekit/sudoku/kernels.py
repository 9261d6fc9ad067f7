"""A few helpers for writing a compiled strategy of your own.

They work in a `@kernel`, in a `@numba.njit` function and in plain Python, except that `new_packing`, `new_search`,
`new_random` and `without_clashes` are for Python only. Rows and columns count from 0 and values from 1.
"""

from __future__ import annotations

import secrets
from typing import Any

import numpy as np
from numpy.typing import NDArray

from puzzlekit._errors import InputError
from puzzlekit._jit import compiler as _compiler
from puzzlekit._jit import random as _random
from puzzlekit._jit.compiler import open_kernel as kernel
from puzzlekit._jit.random import Random, new_random
from puzzlekit.sudoku._board import BoardLike, as_board
from puzzlekit.sudoku._cells import MAX_ORDER, Cells
from puzzlekit.sudoku._methods import min_conflicts as _min_conflicts
from puzzlekit.sudoku._methods import packing as _packing
from puzzlekit.sudoku._methods import restarts as _search
from puzzlekit.sudoku._methods.packing import CELL, NONE, Need, Option, Packing
from puzzlekit.sudoku._methods.restarts import DEPTH, FAILED, NUMBER, PLACEMENTS, REFUTED, Search
from puzzlekit.sudoku._problem import SUDOKU

__all__ = [
    "below",
    "candidates",
    "empty_cells",
    "erase",
    "evictions",
    "kernel",
    "mark",
    "new_packing",
    "new_random",
    "new_search",
    "place",
    "propagate",
    "put",
    "random_empty_cell",
    "random_fitting_value",
    "undo",
    "uniform",
    "without_clashes",
]

_ROW, _COLUMN, _VALUE, _BOUND, _ROOM, _FULL, _IN_SEARCH, _DEAD_END, _FILLED, _NO_FIT, _STALE = range(11)
_COMPLAINTS = (
    "there is no row {0}: rows run from {1} to {2}",
    "there is no column {0}: columns run from {1} to {2}",
    "there is no value {0}: this board has the values from {1} to {2}",
    "the bound is {0}, but must be a whole number from {1} to {2}",
    "the array for the candidates has room for {0} values, but needs it for {1}",
    "the board has no empty cell",
    "put and erase cannot change the packing of a search: use place and undo, or new_packing(search.packing.cells)",
    "propagate has found a dead end: undo to an earlier mark before you place a value",
    "cannot place {2} in row {0}, column {1}: that cell is filled, by a clue, by place or by propagate",
    "cannot place {2} in row {0}, column {1}: its row, column or box has that value; `candidates` lists what fits",
    "cannot undo to {0}: it is no mark of this search, or a stale one, whose placements have been undone since",
)


def new_packing(board: BoardLike) -> Packing:
    """A copy of a valid board that stays valid as kernels change it. Read it as `.cells`; the rest is private.

    Examples
    --------
    >>> packing = pk.sudoku.kernels.new_packing(np.zeros((4, 4)))
    >>> pk.sudoku.kernels.put(packing, 0, 1, 3)
    >>> packing.cells[0].tolist()
    [0, 3, 0, 0]
    """
    return _packing.new_packing(SUDOKU.given(SUDOKU.instance(board)))


def without_clashes(board: BoardLike, clues: BoardLike | None = None) -> Cells:
    """Make a board valid as `min-conflicts` does, by emptying first the cells that clash most.

    Parameters
    ----------
    board
        A board that may repeat values, usually a full one. It is not changed.
    clues
        The cells that are kept, whatever `board` holds there.

    Returns
    -------
    numpy.ndarray
        A valid board, which a strategy can yield.

    Examples
    --------
    >>> board = [[1, 1, 3, 4], [3, 4, 1, 2], [2, 1, 4, 3], [4, 3, 2, 1]]
    >>> pk.sudoku.kernels.without_clashes(board)[0].tolist()
    [1, 0, 3, 4]
    """
    cells = as_board(board).cells
    fixed = new_packing(np.zeros_like(cells) if clues is None else clues)
    if len(fixed.cells) != len(cells):
        raise InputError(f"the board has {len(cells)} rows, but its clues have {len(fixed.cells)}")
    loading = _min_conflicts.make_assignment(fixed, cells, np.zeros(1, np.uint64), memory=1, filled=False)
    return _packing.run_to_end(_min_conflicts.without_clashes(_packing.run_to_end(loading)))


def new_search(clues: BoardLike) -> Search:
    """The state of a depth-first search, as `restarts` has it. Read the board through `.packing`; the rest is private.

    Only `place`, `propagate` and `undo` change it.

    Examples
    --------
    >>> from puzzlekit.sudoku import kernels
    >>> search = kernels.new_search(np.diag([1, 2, 3, 4]))
    >>> before = kernels.mark(search)
    >>> kernels.place(search, 0, 1, 3)
    >>> kernels.propagate(search), kernels.empty_cells(search.packing)
    (True, 0)
    >>> kernels.undo(search, before)
    >>> kernels.empty_cells(search.packing)
    12
    """
    search = _packing.run_to_end(_search.make_search(SUDOKU.given(SUDOKU.instance(clues))))
    search.state[[NUMBER, PLACEMENTS]] = secrets.randbits(30)  # so that another search's marks do not pass for its own
    return search._replace(packing=search.packing._replace(in_search=True))


@_compiler.public
def uniform(random: Random) -> float:
    """A number from 0 up to 1, which is excluded, drawn from a state that `new_random(rng)` made."""
    return _random.uniform(random)


@_compiler.public
def below(random: Random, bound: int) -> int:
    """A whole number from 0 up to `bound`, which is excluded and at most 2³².

    Examples
    --------
    >>> random = pk.sudoku.kernels.new_random(np.random.default_rng(0))
    >>> {pk.sudoku.kernels.below(random, 3) for _ in range(100)}
    {0, 1, 2}
    """
    return _random.below(random, _checked(_BOUND, bound, 1, 2**32))


@_compiler.public
def empty_cells(packing: Packing) -> int:
    """How many cells are empty."""
    return _packing.empty_cells(packing)


@_compiler.public
def random_empty_cell(packing: Packing, random: Random) -> tuple[int, int]:
    """The row and column of an empty cell. There must be one."""
    _require(_packing.empty_cells(packing) > 0, _FULL, 0, 0, 0)
    cell = _packing.unmet_need(packing, CELL, _random.below(random, _packing.empty_cells(packing)))
    return cell.first, cell.second


@_compiler.public
def random_fitting_value(packing: Packing, row: int, column: int, random: Random) -> int:
    """A value that an empty cell can take without evicting any. 0 if there is none, or if the cell is filled."""
    cell = _cell(packing, row, column)
    if _packing.is_met(packing, cell):
        return 0
    return 1 + _packing.nth_free(packing, cell, _random.below(random, _packing.count_free(packing, cell)))


class _Listing(_compiler.Public):
    """Python can allocate, so there the array to write into may be left out."""

    def __call__(self, packing: Packing, row: int, column: int, into: NDArray[Any] | None = None) -> Any:
        values = np.empty(MAX_ORDER**2, np.int64) if into is None else into
        count = super().__call__(packing, row, column, values)
        return values[:count].tolist() if into is None else count


@_Listing
def candidates(packing: Packing, row: int, column: int, into: NDArray[Any]) -> int:
    """The values that an empty cell can take without evicting any, in ascending order. A filled cell has none.

    Parameters
    ----------
    packing, row, column
        The cell.
    into
        An array of integers with room for as many values as the board's side. Only plain Python may leave it out.

    Returns
    -------
    int or list
        How many values were written at the start of `into`; without it, the values themselves.

    Examples
    --------
    >>> packing = pk.sudoku.kernels.new_packing(np.diag([1, 2, 3, 4]))
    >>> pk.sudoku.kernels.candidates(packing, 0, 2)
    [2, 4]
    >>> pk.sudoku.kernels.candidates(packing, 0, 1, np.empty(4, int))
    2
    """
    cell, count = _cell(packing, row, column), 0
    _checked(_ROOM, len(into), len(packing.cells), 2**63 - 1)
    member = NONE if _packing.is_met(packing, cell) else _packing.next_free(packing, cell, 0)
    while member != NONE:
        into[count] = member + 1
        count, member = count + 1, _packing.next_free(packing, cell, member + 1)
    return count


@_compiler.public
def evictions(packing: Packing, row: int, column: int, value: int) -> int:
    """How many filled cells stand in the way of `value` in this cell."""
    cell, in_row, in_column, in_box = _packing.needs_of(packing, _option(packing, row, column, value))
    a, b = packing.holder[_packing.index_of(cell)], packing.holder[_packing.index_of(in_row)]
    c, d = packing.holder[_packing.index_of(in_column)], packing.holder[_packing.index_of(in_box)]
    return int((a >= 0) + (b >= 0 and b != a) + (c >= 0 and c != a) + (d >= 0 and d != b and d != c))


@_compiler.public
def put(packing: Packing, row: int, column: int, value: int) -> None:
    """Write `value` in a cell, and empty the cells that stand in its way, even if they hold clues."""
    _require(not packing.in_search, _IN_SEARCH, row, column, value)
    _packing.force(packing, _option(packing, row, column, value))


@_compiler.public
def erase(packing: Packing, row: int, column: int) -> None:
    """Empty a cell, even if it holds a clue. An empty cell stays as it is.

    Examples
    --------
    >>> packing = pk.sudoku.kernels.new_packing(np.diag([1, 2, 3, 4]))
    >>> pk.sudoku.kernels.erase(packing, 0, 0)
    >>> pk.sudoku.kernels.empty_cells(packing)
    13
    """
    _require(not packing.in_search, _IN_SEARCH, row, column, 0)
    cell = _cell(packing, row, column)
    if _packing.is_met(packing, cell):
        _packing.evict(packing, _packing.option_in(packing.cells, cell.first, cell.second))


@_compiler.public
def propagate(search: Search) -> bool:
    """Place all that is forced: naked and hidden singles. False at a dead end, where some need has no option left."""
    while search.state[FAILED] == NONE:
        code, member = _search.forced(search)
        if code == NONE:
            return True
        _search.assign(search, _packing.option_of(search.packing, _packing.need_of(code), member))
    search.state[REFUTED] = True
    return False


@_compiler.public
def place(search: Search, row: int, column: int, value: int) -> None:
    """Make one decision: write in an empty cell a `value` that fits. `propagate` then draws the consequences."""
    option = _option(search.packing, row, column, value)
    _require(not search.state[REFUTED], _DEAD_END, row, column, value)
    _require(not search.packing.cells[option.row, option.column], _FILLED, row, column, value)
    _require(_packing.rival_of(search.packing, option) < 0, _NO_FIT, row, column, value)
    _search.assign(search, option)


@_compiler.public
def mark(search: Search) -> int:
    """A number for the present state. `undo` can return to it again and again, until it has gone back further."""
    return int(search.state[NUMBER])


@_compiler.public
def undo(search: Search, mark: int) -> None:
    """Take back all that `place` and `propagate` have done since the `mark` was made."""
    depth, number = search.state[DEPTH], search.state[NUMBER]
    while depth and number > mark:  # no two placements have one number, and later ones have higher
        depth, number = depth - 1, search.trail[depth - 1, NUMBER]
    _require(number == mark, _STALE, mark, 0, 0)
    _search.retract(search, depth)
    search.state[REFUTED] = False


@_compiler.inline
def _cell(packing: Packing, row: int, column: int) -> Need:
    last = len(packing.cells) - 1
    return Need(int(CELL), _checked(_ROW, row, 0, last), _checked(_COLUMN, column, 0, last))


@_compiler.inline
def _option(packing: Packing, row: int, column: int, value: int) -> Option:
    cell = _cell(packing, row, column)
    return Option(cell.first, cell.second, _checked(_VALUE, value, 1, len(packing.cells)) - 1)


@_compiler.inline
def _checked(what: int, number: int, low: int, high: int) -> int:
    _require(low <= number <= high and number == np.int64(number), what, number, low, high)
    return int(np.int64(number))


@_compiler.inline
def _require(holds: bool, what: int, a: int, b: int, c: int) -> None:
    if not holds:
        _refuse(np.int64(what), np.float64(a), np.int64(b), np.int64(c))


@_compiler.raiser
def _refuse(what: np.int64, a: np.float64, b: np.int64, c: np.int64) -> None:
    raise _Complaint(what, a, b, c)


class _Complaint(ValueError):
    """Puts into words the numbers that compiled code raises: text would take numba seconds to compile."""

    def __new__(cls, what: np.int64, first: np.float64, *others: np.int64) -> Any:
        return InputError(_COMPLAINTS[what].format(f"{first:.15g}", *others))
