"""Every strategy on testcase 08, `auto` on dead ends, and `auto` against CaDiCaL on lists of 9×9 puzzles.

Run `python benchmarks/strategies.py [LIST…]` in a checkout, with the `peers` extra. Without lists it makes up one of
10,000 puzzles. The exit status is 1 if a target is missed.
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

sys.path.insert(0, str(Path(__file__).parents[1]))

import puzzlekit as pk
from benchmarks.report import show, verdict
from tests.trapezi.families import cadical

FILLERS = ["greedy", "restarts", "min-conflicts", "anneal", "pattern", "search", "auto"]


def rules() -> list[list[int]]:
    """The usual clauses for a 9×9 board: every cell, row, column and box need has exactly one of its options."""
    cube = np.arange(1, 730).reshape(9, 9, 9)
    boxes = cube.reshape(3, 3, 3, 3, 9).transpose(0, 2, 4, 1, 3)
    needs = np.vstack([view.reshape(81, 9) for view in (cube, cube.transpose(0, 2, 1), cube.transpose(1, 2, 0), boxes)])
    return [*needs.tolist(), *([-a, -b] for need in needs.tolist() for a in need for b in need if a < b)]


def race(puzzles: list[pk.sudoku.Board]) -> dict[str, float]:
    """Each puzzle goes to both solvers in turn. CaDiCaL's time leaves out writing its clauses."""
    shared, ours, theirs, solved = rules(), [], [], 0
    for puzzle in puzzles:
        clauses = [[9 * place + int(value)] for place, value in enumerate(puzzle.cells.flat) if value] + shared
        started = time.perf_counter()
        solved += pk.sudoku.solve(puzzle).solved
        between = time.perf_counter()
        cadical(clauses)
        ours.append(1000 * (between - started))
        theirs.append(1000 * (time.perf_counter() - between))
    return {
        "puzzles": len(puzzles),
        "unsolved": len(puzzles) - solved,
        "ours": np.mean(ours),
        "CaDiCaL": np.mean(theirs),
        "ratio": sum(ours) / sum(theirs),
        "our worst": max(ours),
    }


def main(files: list[str]) -> int:
    case = pk.lab.testcases()[7]
    empty = pd.Series({name: pk.sudoku.solve(case, name, seconds=1).empty for name in FILLERS})
    show("Empty cells on testcase 08 after 1 s", empty)
    dead_ends = pk.sudoku.read_all(Path(__file__).parents[1] / "tests" / "data" / "inputs" / "dead_ends.txt")
    left = pd.Series([pk.sudoku.solve(board, seconds=1).empty for board in dead_ends])
    show("Empty cells on the dead ends after 1 s", left)
    lists = {Path(file).name: pk.sudoku.read_all(file) for file in files}
    lists = lists or {"generated": [pk.sudoku.generate(3, 0.35, seed=seed, scrambled=True) for seed in range(10_000)]}
    races = pd.DataFrame({name: race(puzzles) for name, puzzles in lists.items()}).T
    show("Milliseconds for a puzzle", races)
    return verdict(
        {
            "under 2,500 empty cells on 08": empty.max() < 2500,
            "2 empty cells on each dead end": (left == 2).all(),
            "every list completed, in less time than CaDiCaL": not races["unsolved"].any() and races["ratio"].max() < 1,
        }
    )


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
