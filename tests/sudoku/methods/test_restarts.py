"""Depth-first search: the switches of `restarts`, and its parts in a search of one's own."""

import itertools
import os
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import puzzlekit as pk
from puzzlekit._cover.rules import cutoffs
from puzzlekit.sudoku import Strategy, kernels
from tests.sudoku import naive
from tests.sudoku.methods.rules import fewest

STEPS = 10**8
HARD = np.array(pk.sudoku.parse("800000000003600000070090200050007000000045700000100030001000068008500010090000400"))
REFUTABLE = naive.with_option(HARD, (0, 1, 1))  # only by search


def run(cells, steps=STEPS, seed=0, threads=1, **parameters):
    return pk.sudoku.solve(cells, Strategy("restarts", **parameters), steps=steps, seed=seed, threads=threads)


def counters(result):
    return tuple(result.records.iloc[-1][["failures", "restarts"]])


@given(
    naive.small_boards,
    st.sampled_from(["luby", "geometric", "none"]),
    st.sampled_from(["wdeg", "mrv", "first"]),
    st.sampled_from(["likeliest", "random"]),
    naive.seeds,
)
def test_a_board_is_completed_or_refuted(cells, schedule, branch, choice, seed):
    result = run(cells, seed=seed, schedule=schedule, patience=1, branch=branch, choice=choice)
    assert (result.solved, result.impossible) == ((True, False) if naive.count(cells, 1) else (False, True))


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("schedule", ["luby", "geometric", "none"])
def test_a_board_that_needs_backtracking_is_completed_or_refuted(schedule, threads):
    assert run(HARD, schedule=schedule, patience=1, threads=threads).solved
    assert run(REFUTABLE, schedule=schedule, patience=1, threads=threads).impossible


@pytest.mark.parametrize(
    ("schedule", "expected"),
    [
        ("luby", [4, 4, 8, 4, 4, 8, 16, 4, 4, 8, 4, 4, 8, 16, 32]),
        ("geometric", [4, 6, 9, 14, 21, 31, 46]),
        ("fixed", [4] * 20),
    ],
)
def test_the_search_restarts_when_its_schedule_says(schedule, expected):
    assert list(itertools.islice(cutoffs(schedule, 4), len(expected))) == expected
    records = run(naive.cut(6, 0.5), steps=20_000, schedule=schedule, patience=4).records
    failures_by_each_restart = records.groupby("restarts")["failures"].max().tolist()
    assert failures_by_each_restart[: len(expected)] == list(itertools.accumulate(expected))


def test_restarts_can_be_turned_off():
    failures, restarts = counters(run(naive.cut(6, 0.5), steps=20_000, schedule="none", patience=1))
    assert failures > 100 and restarts == 0


def test_its_steps_are_its_own_placements():
    forced, wide = naive.cut(4, 0.8, seed=1), naive.cut(9, 0.3)
    result = run(forced)
    assert (result.solved, result.steps, counters(result)) == (True, np.sum(forced == 0), (0, 0))
    result = run(wide, steps=100)
    assert (result.method, result.steps, result.empty) == ("restarts", 100, np.sum(wide == 0) - 100)


def test_first_takes_the_cells_in_reading_order():
    filled = np.array(run(np.zeros((36, 36), int), steps=20, branch="first").board) > 0
    assert np.flatnonzero(filled).tolist() == list(range(20))


def test_mrv_takes_a_need_with_the_fewest_options_and_draws_ties():
    cells = naive.cut(4, 0.2)
    groups = naive.by_need(naive.free(cells), 16)
    fewest = min(len(options) for need, options in groups.items() if need[0] < 3)
    allowed = set().union(*(options for options in groups.values() if len(options) == fewest))
    boards = (run(cells, steps=1, seed=seed, branch="mrv", choice="random").board.cells for seed in range(40))
    taken = set().union(*map(naive.placed, boards)) - naive.placed(cells)
    assert fewest > 1 and taken <= allowed and len(taken) > fewest


def test_the_likeliest_option_completes_a_board_sooner_than_a_random_one():
    boards = [naive.cut(4, 0.35, seed) for seed in range(200)]
    likeliest, random = (
        np.median([run(cells, choice=choice).steps for cells in boards]) for choice in ("likeliest", "random")
    )
    assert likeliest < 0.95 * random


def test_a_rule_of_ones_own_makes_the_search_of_the_same_built_in_rule():
    @kernels.kernel
    def weighted(options, failures):
        return options / (1 + failures)

    cells = naive.cut(6, 0.5)
    own, wdeg, mrv = (run(cells, steps=20_000, branch=branch) for branch in (weighted, "wdeg", "mrv"))
    assert own.strategy == "restarts:branch=weighted"
    assert (own.board, counters(own)) == (wdeg.board, counters(wdeg))
    assert counters(own) != counters(mrv)


def test_a_rule_is_compiled_again_after_an_edit_and_is_named_in_an_error():
    place, table = 0, np.ones(1)

    @kernels.kernel
    def looking_up(options, failures):
        return options * table[place]

    assert run(HARD, branch=looking_up).steps == run(HARD, branch="mrv").steps
    place = 1
    with pytest.raises(IndexError, match="in the kernel looking_up"):
        run(HARD, branch=looking_up)


def test_a_rule_may_give_infinity_but_must_give_a_number():
    @kernels.kernel
    def odd(options, failures):
        return np.inf if options < 9 else failures / failures

    assert run(HARD, branch=odd).solved
    with pytest.raises(pk.InputError, match="returned NaN"):
        run(np.zeros((9, 9), int), branch=odd)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"schedule": "lubi"}, "schedule must be one of luby, geometric, fixed, none, not 'lubi'"),
        ({"choice": 1}, "choice must be one of likeliest, random"),
        ({"patience": 0}, "patience must be a whole number from 1"),
        ({"branch": lambda options, failures: options}, r"function of \(options, failures\) under @"),
        ({"branch": kernels.kernel(lambda options: options)}, r"function of \(options, failures\) under @"),
    ],
)
def test_a_wrong_switch_is_refused_at_the_call(parameters, message):
    with pytest.raises(pk.InputError, match=message):
        Strategy("restarts", **parameters)


def count_completions(search):
    if not kernels.propagate(search):
        return 0
    if not kernels.empty_cells(search.packing):
        return 1
    (row, column), mark, count = np.argwhere(search.packing.cells == 0)[0], kernels.mark(search), 0
    for value in kernels.candidates(search.packing, row, column):
        kernels.place(search, row, column, value)
        count += count_completions(search)
        kernels.undo(search, mark)
    return count


def test_a_search_of_ones_own_meets_every_completion_once():
    boards = np.zeros((4, 4), int), HARD, REFUTABLE
    assert [count_completions(kernels.new_search(cells)) for cells in boards] == [288, 1, 0]


@pytest.mark.parametrize(("cells", "outcome"), [(REFUTABLE, True), (HARD, False)])
def test_a_claim_that_there_is_no_completion_is_checked(cells, outcome):
    def claim(clues, rng, budget):
        return pk.IMPOSSIBLE

    if outcome:
        assert pk.sudoku.solve(cells, claim, steps=10).impossible
    else:
        with pytest.raises(pk.RuleError, match="but the puzzle has one"):
            pk.sudoku.solve(cells, claim, steps=10)


@given(naive.small_boards, naive.seeds)
def test_any_order_of_the_parts_matches_their_twins(cells, seed):
    rng, search = np.random.default_rng(seed), kernels.new_search(cells)
    marks = [(kernels.mark(search), cells)]
    for action in rng.integers(4, size=12):
        if action < 2 and (options := sorted(naive.free(cells))):
            row, column, value = option = options[rng.integers(len(options))]
            kernels.place(search, row, column, value + 1)
            cells = naive.with_option(cells, option)
        elif action == 2:
            cells = naive.propagated(cells, locked=False)
            assert kernels.propagate(search) == (cells is not None)
        if action == 3 or cells is None:
            del marks[1 + rng.integers(len(marks)) :]
            kernels.undo(search, marks[-1][0])
            cells = marks[-1][1]
        assert np.array_equal(search.packing.cells, cells)
        marks.append((kernels.mark(search), cells))
    groups = naive.by_need(naive.free(cells), len(cells))
    assert all(search.counts[need] == len(groups[need]) for need in naive.unmet(cells))


@pytest.mark.parametrize("compiled", [kernels.kernel, numba.njit])
def test_compiled_code_uses_the_parts(compiled):
    @compiled
    def survives(search, row, column, value):
        mark = kernels.mark(search)
        kernels.place(search, row, column, value)
        survived = kernels.propagate(search)
        kernels.undo(search, mark)
        return survived

    cells = naive.propagated(naive.cut(3, 0.33), locked=False)
    search, options = kernels.new_search(cells), sorted(naive.free(cells))
    found = [survives(search, row, column, value + 1) for row, column, value in options]
    assert found == [naive.propagated(naive.with_option(cells, one), locked=False) is not None for one in options]
    assert set(found) == {True, False}
    with pytest.raises(pk.InputError, match="cannot place 8 in row 0, column 1: its row, column or box has"):
        survives(kernels.new_search(HARD), 0, 1, 8)


def test_a_stale_or_foreign_mark_is_refused():
    search = kernels.new_search(HARD)
    root = kernels.mark(search)
    kernels.place(search, 0, 1, 1)
    stale = kernels.mark(search)
    kernels.undo(search, root)
    kernels.place(search, 0, 1, 2)
    for mark in (stale, -1, kernels.mark(kernels.new_search(HARD))):
        with pytest.raises(pk.InputError, match="no mark of this search, or a stale one"):
            kernels.undo(search, mark)
    assert np.array_equal(search.packing.cells, REFUTABLE)


def test_a_change_that_would_spoil_the_search_is_refused():
    search = kernels.new_search(HARD)
    for change, message in [
        (lambda: kernels.place(search, 0, 0, 1), "that cell is filled"),
        (lambda: kernels.place(search, 0, 1, 10), "there is no value 10"),
        (lambda: kernels.place(search, 9, 1, 1), "there is no row 9"),
        (lambda: kernels.place(search, 1.5, 1, 1), "there is no row 1.5"),
        (lambda: kernels.place(search, 1, 1, np.nan), "there is no value nan"),
        (lambda: kernels.put(search.packing, 0, 1, 1), "use place and undo"),
        (lambda: kernels.erase(search.packing, 0, 0), "use place and undo"),
    ]:
        with pytest.raises(pk.InputError, match=message):
            change()
    assert np.array_equal(search.packing.cells, HARD)
    dead = kernels.new_search([[1, 2, 0, 0], [0, 0, 3, 0], [0, 0, 0, 0], [0, 0, 0, 0]])
    assert not kernels.propagate(dead)
    with pytest.raises(pk.InputError, match="dead end: undo to an earlier mark"):
        kernels.place(dead, 3, 3, 1)


def test_the_parts_and_a_rule_run_as_plain_python():
    code = """if True:
        import sys
        import numpy as np
        import puzzlekit as pk
        from puzzlekit.sudoku import kernels

        search = kernels.new_search(np.diag([1, 2, 3, 4]))
        mark = kernels.mark(search)
        kernels.place(search, 0, 1, 3)
        assert kernels.propagate(search) and search.packing.cells.all()
        kernels.undo(search, mark)
        assert kernels.empty_cells(search.packing) == 12
        rule = kernels.kernel(lambda options, failures: options / (1 + failures))
        result = pk.sudoku.solve(sys.argv[1], pk.sudoku.Strategy("restarts", branch=rule, patience=1), steps=300)
        print(result.steps, result.board)
    """
    variables = os.environ | {"NUMBA_DISABLE_JIT": "1", "PYTHONPATH": str(Path(pk.__file__).parents[1])}
    text = "".join(map(str, HARD.flat))
    done = subprocess.run([sys.executable, "-c", code, text], env=variables, capture_output=True, text=True)
    compiled = run(HARD, steps=300, patience=1)
    assert done.stdout == f"{compiled.steps} {compiled.board}\n", done.stderr


def test_a_rule_reaches_a_worker():
    strategies = [Strategy("restarts", branch=branch) for branch in (fewest, "mrv", "first")]
    own, mrv, first = pk.compare([HARD], strategies, steps=STEPS, seeds=1, jobs=1).runs["steps"]
    assert own == mrv != first
