"""The driver, its budget, and strategies that are not built in."""

import dataclasses
import os
import signal
import sys
import threading

import numpy as np
import psutil
import pytest

import puzzlekit as pk
from puzzlekit.sudoku import Budget, Strategy, kernels
from tests.sudoku import naive

HARD = naive.cut(9, 0.55)
SMALL = naive.cut(2, 0.5)


def test_the_trace_runs_from_the_clues_to_the_result():
    before = HARD.copy()
    result = pk.sudoku.solve(HARD, "anneal", steps=10**6)
    trace = result.trace
    assert trace.iloc[0].tolist() == [0, np.sum(HARD == 0), 0, 0]
    assert trace.iloc[-1].tolist() == [result.seconds, result.empty, result.score, result.steps]
    assert trace.seconds.is_monotonic_increasing
    assert trace.score.is_monotonic_increasing
    assert np.array_equal(HARD, before)


def test_a_strategy_may_hold_what_cannot_be_pickled():
    nested = [..., NotImplemented, threading.Lock()]
    for depth in (0, 5000):
        for _ in range(depth):
            nested = [nested]
        assert pk.sudoku.solve(SMALL, lambda clues, *_, held=nested: next(naive.completions(clues))).solved


@pytest.mark.parametrize("seed", range(4))
def test_a_newspaper_puzzle_gives_the_same_result_on_the_short_way(seed):
    board = pk.sudoku.generate(3, 0.2, seed=seed, scrambled=True)
    driven, short = pk.sudoku.solve(board, seed=seed, checkpoint=print), pk.sudoku.solve(board, seed=seed)
    assert dataclasses.replace(short, seconds=driven.seconds, decided=driven.decided) == driven
    assert short.trace.drop(columns="seconds").equals(driven.trace.drop(columns="seconds"))
    assert pk.sudoku.score(board, short) == 10 and not pk.sudoku.solve(board, seconds=0).solved


def test_the_driver_stops_at_a_full_board():
    def careless(clues, rng, budget):
        yield next(naive.completions(clues))
        raise AssertionError("resumed after the board was full")

    assert pk.sudoku.solve(SMALL, careless).method == "careless"


def test_a_budget_in_seconds_ends_a_strategy_that_never_looks_at_it(monkeypatch):
    time = [0]
    monkeypatch.setattr("puzzlekit._core.budget.now", lambda: time[0])

    def idle(clues, rng, budget):
        while True:
            time[0] += 1
            yield

    assert 7 <= pk.sudoku.solve(SMALL, idle, seconds=7).seconds <= 9  # it has two more turns to hand in a last board


def test_parts_of_a_budget_share_its_steps():
    budget = Budget(steps=100)
    assert list(budget.part(0.25).slices(10)) == [10, 10, 5]
    assert (budget.spent, budget.part(0.5).spent) == (0.25, 0)
    assert list(budget.slices(50)) == [50, 25]


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (np.ones_like, "broke a rule"),
        (lambda _: np.ones((3, 3), int), "not a board"),
        (lambda _: "done", "not a board"),
    ],
)
def test_a_strategy_that_breaks_a_rule_is_caught(answer, reason):
    with pytest.raises(pk.RuleError, match=reason):
        pk.sudoku.solve(SMALL, lambda clues, rng, budget: answer(clues))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"seconds": -1}, "seconds must be a finite number from 0 up, not -1"),
        ({"seconds": float("nan")}, "seconds must be .* not nan"),
        ({"seconds": 1, "steps": 1}, "in seconds or in steps: give one"),
        ({"threads": 0}, "threads must be a whole number from 1"),
        ({"steps": 10**400}, "steps must be a whole number from 0 to"),
        ({"seed": -1}, "seed must be"),
        ({"checkpoint": "out.txt"}, "checkpoint must be a function"),
        ({"strategy": "magic"}, "no strategy 'magic'.*choose from greedy"),
        ({"strategy": "plain"}, "no strategy 'plain' for this puzzle"),
        ({"strategy": lambda clues: clues}, r"must take \(clues, rng, budget\)"),
        ({"strategy": "anneal:heat=-1"}, "anneal's parameter heat must be"),
        ({"strategy": "restarts:patience=0"}, "parameter patience must be a whole number from 1"),
        ({"strategy": "min-conflicts:memory=0.5"}, "parameter memory must be a whole number"),
        ({"start": np.zeros((4, 4), int)}, "cannot start from this board: the clue . at"),
        ({"board": np.ones((4, 4), int)}, "the clues clash, as 1 is twice in a row"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(pk.InputError, match=message):
        pk.sudoku.solve(**{"board": SMALL} | arguments)


@pytest.mark.parametrize("strategy", ["anneal", "restarts", "min-conflicts", "sat"])
@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_keeps_the_best_and_leaves_nothing_running(strategy, threads, monkeypatch):
    def press(best):
        if best.empty < best.clues.empty and not pressed:
            pressed.append(best.empty)
            os.kill(os.getpid(), signal.SIGINT)

    monkeypatch.setattr("puzzlekit._core.driver._CHECKPOINT_SECONDS", 0.1)
    pressed, children, running = [], set(psutil.Process().children()), set(threading.enumerate())
    with pytest.raises(pk.Interrupted) as caught:
        pk.sudoku.solve(naive.cut(9, 0.6), strategy, seconds=600, threads=threads, checkpoint=press, progress=False)
    assert caught.value.result.empty == pressed[0]
    assert set(psutil.Process().children()) <= children
    assert set(threading.enumerate()) <= running


def test_a_compiled_strategy_of_ones_own():
    @kernels.kernel
    def shuffle(board, fixed, random, steps):
        for _ in range(steps):
            if kernels.empty_cells(board):
                row, column = kernels.random_empty_cell(board, random)
                value = kernels.random_fitting_value(fixed, row, column, random)
                if value and kernels.evictions(board, row, column, value) <= 1:
                    kernels.put(board, row, column, value)

    def mine(clues, rng, budget):
        board, fixed, random = kernels.new_packing(clues), kernels.new_packing(clues), kernels.new_random(rng)
        for steps in budget.slices(10_000):
            shuffle(board, fixed, random, steps)
            yield board.cells

    assert pk.sudoku.solve(HARD, mine, steps=10**6).empty < pk.sudoku.solve(HARD, "greedy").empty


def test_a_programs_name_is_text():
    with pytest.raises(pk.InputError, match="name is text, not 5"):
        Strategy.program([sys.executable], name=5)


def program(code, *arguments):
    return Strategy.program([sys.executable, "-c", code, *arguments])


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [([], ["90", "7"]), (["--seed={seed}", "$HOME; {x}", "{seconds}"], ["--seed=7", "$HOME; {x}", "90"])],
)
def test_a_program_gets_the_board_the_seconds_and_the_seed(arguments, expected):
    full, given = pk.sudoku.Board(next(naive.completions(SMALL))), pk.sudoku.Board(SMALL).as_input()
    code = f"import sys; assert (sys.argv[1:], sys.stdin.read()) == {(expected, given)!r}; print({str(full)!r})"
    assert pk.sudoku.solve(SMALL, program(code, *arguments), seconds=90, seed=7).board == full


@pytest.mark.parametrize(
    ("code", "seconds", "error", "message"),
    [
        ("raise SystemExit('no luck')", 90, pk.StrategyError, "status 1: no luck"),
        ("import os; os.kill(os.getpid(), 9)", 90, pk.StrategyError, "signal 9"),
        ("print('hello')", 90, pk.RuleError, "malformed output"),
        ("print('1 1 1 1\\n' * 4)", 90, pk.RuleError, "broke a rule"),
        ("import time; time.sleep(600)", 0.1, pk.StrategyError, "was ended after"),
    ],
)
def test_a_program_that_fails_is_reported(code, seconds, error, message):
    with pytest.raises(error, match=message):
        pk.sudoku.solve(SMALL, program(code), seconds=seconds)
