import numba
import numpy as np
import pytest
from hypothesis import given

import puzzlekit as pk
from puzzlekit.sudoku import kernels
from tests.jit.lewis import lewis
from tests.sudoku import naive


def cells_of(cells):
    return list(np.ndindex(cells.shape))


@given(naive.small_boards)
def test_candidates_are_the_free_options(cells):
    packing = kernels.new_packing(cells)
    listed = [(*cell, value - 1) for cell in cells_of(cells) for value in kernels.candidates(packing, *cell)]
    assert listed == sorted(naive.free(cells))


@pytest.mark.parametrize("compiled", [kernels.kernel, numba.njit])
def test_compiled_code_erases_and_lists(compiled):
    @compiled
    def alternatives(packing, row, column, into):
        kernels.erase(packing, row, column)
        return kernels.candidates(packing, row, column, into)

    cells, into = naive.cut(3, 0.5).copy(), np.empty(9, int)
    packing = kernels.new_packing(cells)
    for cell in cells_of(cells)[::2]:
        count, cells[cell] = alternatives(packing, *cell, into), 0
        assert into[:count].tolist() == [value + 1 for *place, value in sorted(naive.free(cells)) if (*place,) == cell]
    assert np.array_equal(packing.cells, cells)
    with pytest.raises(ValueError, match="room for 8 values, but needs it for 9"):
        alternatives(packing, 0, 0, into[:8])


def test_below_reaches_each_number_under_a_bound_that_it_checks():
    random = kernels.new_random(np.random.default_rng(0))
    assert {kernels.below(random, 7) for _ in range(200)} == set(range(7))
    for bound in (0, 2**32 + 1):
        with pytest.raises(ValueError, match=f"the bound is {bound}, but must be a whole number from 1 to 4294967296"):
            kernels.below(random, bound)


@given(naive.small_boards, naive.seeds)
def test_without_clashes_keeps_the_clues_and_all_that_does_not_clash(clues, seed):
    board = np.where(clues, clues, np.random.default_rng(seed).integers(len(clues) + 1, size=clues.shape))
    clashing = {cell for clash in pk.sudoku.clashes(board) for cell in (clash.first, clash.second)}
    for kept in (clues, None):
        valid = kernels.without_clashes(board, kept)
        pk.sudoku.score(0 * clues if kept is None else kept, valid)
        changed = valid != board
        assert not valid[changed].any() and set(map(tuple, np.argwhere(changed))) <= clashing


def test_without_clashes_restores_a_clue_and_refuses_clues_of_another_size():
    clues = np.diag([1, 2, 3, 4])
    assert np.array_equal(kernels.without_clashes(np.zeros((4, 4)), clues), clues)
    with pytest.raises(pk.InputError, match="9 rows, but its clues have 4"):
        kernels.without_clashes(np.ones((9, 9)), clues)


def test_lewis_completes_a_board_unless_it_is_too_hot():
    board = naive.cut(4, 0.5)
    assert pk.sudoku.solve(board, lewis, steps=3 * 10**6).empty == 0
    assert pk.sudoku.solve(board, pk.sudoku.Strategy(lewis, temperature=5.0), steps=10**5).empty > 0


def test_an_argument_of_the_wrong_kind_is_named():
    search = kernels.new_search(np.zeros((4, 4)))
    with pytest.raises(pk.InputError, match=r"place takes \(search, row, column, value\), but got \(Packing, int,"):
        kernels.place(search.packing, 0, 0, 1)
    with pytest.raises(pk.InputError, match=r"candidates takes \(packing, .* but got \(Search,"):
        kernels.candidates(search, 0, 0)
