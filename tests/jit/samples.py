"""Runs whose answers must not depend on whether the kernels are compiled, and a way to make them in a new process."""

import os
import subprocess
import sys
from pathlib import Path

import puzzlekit as pk

HARD = "8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4.."


def in_new_process(code, **environment):
    """What `code` prints. A warning is an error."""
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])} | environment
    done = subprocess.run([sys.executable, "-W", "error", "-c", code], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def filling(strategy, steps=300):
    result = pk.sudoku.solve(HARD, strategy, steps=steps, seed=1)
    return result.board.digest, result.steps


def tilings():
    from tests.trapezi.families import obstacle

    puzzles = [obstacle(4), *(pk.trapezi.generate(4, seed=seed) for seed in range(3))]
    return [(str(run.tiling), run.nodes) for run in map(pk.trapezi.run, puzzles)]


def everything():
    from tests.jit.lewis import lewis

    return [*map(filling, ["greedy", "propagate", "restarts", "min-conflicts", "anneal", "auto", lewis]), tilings()]
