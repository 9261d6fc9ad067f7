"""Small boards, simple strategies and made-up experiments for the lab's tests."""

import time

import numpy as np

import puzzlekit as pk
from puzzlekit.lab._experiments.compare import _table
from puzzlekit.lab._experiments.experiment import POINT_COLUMNS, RUN_COLUMNS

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


def made_up(traces, suites=None):
    """Runs of 10 s, from {(board, strategy, seed): [(seconds, empty), ...]}. A failed run has one point."""
    runs, points = [], []
    for number, ((board, strategy, seed), trace) in enumerate(traces.items()):
        before, (seconds, empty), key = trace[0][1], trace[-1], f"run{number}"
        labels = {"board": board, "strategy": strategy, "seed": seed, "suite": (suites or {}).get(board), "run": key}
        terms = {"order": 4, "empty_before": before, "budget_seconds": 10, "threads": 1, "impossible": False}
        ending = {"score": 10 * (before - empty) / before, "empty": empty}
        runs.append(labels | terms | ending | ({"seconds": seconds} if trace[1:] else {"error": "it failed"}))
        points += [(key, *point) for point in trace]
    return pk.lab.Experiment("made-up", _table(runs, RUN_COLUMNS), _table(points, POINT_COLUMNS))
