"""Listing completions, making proper puzzles, and explaining broken ones."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import puzzlekit as pk
from tests.sudoku import naive

LONG = 600
NO_PLAIN_REASON = "." * 27 + "25....78....134..." + "." * 36


def without_each_clue(cells):
    for place in np.flatnonzero(cells):
        yield np.where(np.arange(cells.size).reshape(cells.shape) == place, 0, cells)


def has_completion(cells):
    """By depth-first search, which shares nothing with clause learning."""
    return pk.sudoku.solve(cells, "restarts", steps=10**8).solved


@pytest.mark.parametrize("cells", [naive.cut(2, 0), naive.cut(2, 1), naive.cut(3, 0.38), naive.scattered(3, 70, 1)])
def test_completions_match_brute_force(cells):
    listed = [board.cells.tolist() for board in pk.sudoku.completions(cells, 1000, seconds=LONG)]
    assert sorted(listed) == sorted(completion.tolist() for completion in naive.completions(cells))
    assert [board.cells.tolist() for board in pk.sudoku.completions(cells, 3, seconds=LONG)] == listed[:3]


def test_a_board_that_is_too_open_to_count_says_so():
    with pytest.raises(TimeoutError, match="more time would not help"):
        pk.sudoku.count_solutions(np.zeros((81, 81), int), seconds=LONG)


@pytest.mark.parametrize(("order", "seed"), [(1, 0), (2, 0), (2, 1), (3, 2)])
def test_a_unique_puzzle_has_one_completion_and_no_spare_clue(order, seed, capsys):
    puzzle = pk.sudoku.generate(order, unique=True, seed=seed, seconds=LONG)
    assert naive.count(np.array(puzzle), 2) == 1
    assert all(naive.count(fewer, 2) == 2 for fewer in without_each_clue(puzzle.cells))
    assert puzzle == pk.sudoku.generate(order, unique=True, seed=seed, seconds=LONG)
    assert "clues" not in capsys.readouterr().err


@pytest.mark.parametrize("count", [81, 40, 23])
def test_a_unique_puzzle_has_as_few_clues_as_asked(count):
    puzzle = pk.sudoku.generate(3, count / 81, unique=True, seconds=LONG)
    assert np.count_nonzero(puzzle) == count
    assert naive.count(np.array(puzzle), 2) == 1


def test_a_puzzle_is_unique_even_if_time_runs_out(capsys):
    puzzle = pk.sudoku.generate(2, 3 / 16, unique=True, seconds=0.1)
    assert naive.count(np.array(puzzle), 2) == 1
    assert f"it has {np.count_nonzero(puzzle)} clues, not 3" in capsys.readouterr().err


def require_true_reason(cells, explanation):
    side, numbers = len(cells), [int(number) - 1 for number in re.findall(r"\d+", explanation.reason)]
    stuck = naive.unmet(cells) - set(naive.by_need(naive.free(cells), side))
    if explanation.reason.startswith("no value fits"):
        need = (0, *numbers)
    elif "has no place" in explanation.reason:
        need = (["row", "column", "box"].index(explanation.reason.split()[-2]) + 1, *numbers[::-1])
    else:
        assert not stuck
        return
    assert need in stuck
    options = np.ndindex(side, side, side)
    assert set(explanation.places) == {one[0] * side + one[1] for one in options if need in naive.needs(one, side)}


@settings(max_examples=30)
@given(st.builds(naive.scattered, st.just(3), st.integers(30, 70), naive.seeds) | naive.small_boards)
def test_an_explanation_is_true_and_spares_no_clue(cells):
    explanation = pk.sudoku.explain(cells, seconds=LONG)
    assert (explanation is None) == has_completion(cells)
    if explanation:
        fault = np.array(explanation.clues)
        naive.require_valid_answer(fault, cells)
        require_true_reason(cells, explanation)
        assert explanation.minimal
        assert not has_completion(fault)
        assert all(map(has_completion, without_each_clue(fault)))


def test_clues_that_clash_are_explained():
    cells = naive.cut(3, 0)
    cells[0, :3], cells[8, 0] = (5, 6, 7), 5
    explanation = pk.sudoku.explain(cells)
    assert (explanation.places, np.flatnonzero(explanation.clues).tolist()) == ((0, 72), [0, 72])
    assert str(explanation).startswith("No completion: 5 is twice in a column")


def test_large_boards_are_explained():
    cells = naive.cut(6, 0)
    cells[0, :30], cells[1, -1] = np.arange(1, 31), 36
    explanation = pk.sudoku.explain(cells, seconds=LONG)
    assert (explanation.reason, explanation.clues.cells.tolist()) == ("36 has no place in row 1", cells.tolist())
    assert pk.sudoku.explain(naive.cut(9, 0.1, scrambled=False), seconds=LONG) is None


def test_an_explanation_says_when_time_ran_out():
    with pytest.raises(TimeoutError, match="undecided after 0 s"):
        pk.sudoku.explain(NO_PLAIN_REASON, seconds=0)
    explanation = pk.sudoku.explain("12345678." + "." * 44 + "9" + "." * 27, seconds=0)
    assert (explanation.reason, explanation.minimal) == ("no value fits row 1, column 9", False)
    assert "time ran out" in str(explanation)
