import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import puzzlekit as pk
from tests.sudoku import naive


@given(st.integers(1, 7), st.floats(0, 1), naive.seeds, st.booleans())
def test_a_board_is_cut_from_a_full_valid_one(order, share, seed, scrambled):
    board, full = naive.cut(order, share, seed, scrambled), naive.cut(order, 1, seed, scrambled)
    naive.require_valid_answer(board, full)
    assert full.all()
    assert np.count_nonzero(board) == round(share * order**4)


@pytest.mark.parametrize("arguments", [(0,), (41,), (2.5,), (3, 1.1), (3, float("nan"))])
def test_bad_arguments_are_refused(arguments):
    with pytest.raises(pk.InputError):
        pk.sudoku.generate(*arguments)
