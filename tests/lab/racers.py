"""Small boards, simple strategies and made-up experiments for the lab's tests."""

import time

import numpy as np

import puzzlekit as pk
from puzzlekit.lab._experiments.columns import POINT_COLUMNS, RUN_COLUMNS, table_of

BOARDS = [pk.sudoku.generate(2, 0.3, seed=1), pk.sudoku.generate(3, 0.4, seed=2)]


def fill(clues, rng, budget, cells=1000):
    """Try `cells` empty cells in random order, one a step."""
    order = round(len(clues) ** 0.5)
    for (row, column), _ in zip(rng.permutation(np.argwhere(clues == 0))[:cells], budget.slices(1), strict=False):
        box = clues[row // order * order :, column // order * order :][:order, :order]
        free = set(range(1, len(clues) + 1)).difference(clues[row], clues[:, column], box.flat)
        clues[row, column] = min(free, default=0)
        yield clues


def counted(folder):
    """A strategy, and a function that tells how often any process has run it."""
    log = folder / "calls"

    def counting(clues, rng, budget, cells=1000):
        with log.open("a") as calls:
            calls.write("x")
        return fill(clues, rng, budget, cells)

    return counting, lambda: len(log.read_text()) if log.exists() else 0


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def made_up(traces, suites=None, **columns):
    """Runs of 10 s, from {(board, strategy, seed): [(seconds, empty), ...]}. A failed run has one point."""
    runs, points = [], []
    for number, ((board, strategy, seed), trace) in enumerate(traces.items()):
        before, (seconds, empty), key = trace[0][1], trace[-1], f"run{number}"
        gained = next(at for at, left in trace if left == empty)
        labels = {"board": board, "strategy": strategy, "seed": seed, "suite": (suites or {}).get(board), "run": key}
        terms = {"order": 4, "empty_before": before, "budget_seconds": 10, "threads": 1, "impossible": False}
        terms |= {"puzzle": "sudoku", "family": board[0], "records": 0, "options": strategy.partition(":")[2]}
        ending = {"score": 10 * (before - empty) / before, "empty": empty, "late": gained > 11.1}
        if trace[1:]:
            ending |= {"seconds": seconds, "outcome": "undecided"} | (
                {} if empty else {"outcome": "solved", "decided": gained}
            )
        else:
            ending |= {"error": "it failed", "outcome": "failed"}
        runs.append(labels | terms | ending | columns)
        points += [(key, *point, step) for step, point in enumerate(trace)]
    return pk.lab.Experiment("made-up", table_of(runs, RUN_COLUMNS), table_of(points, POINT_COLUMNS))
