"""Whether the strategies keep any budget up to order 40, and how the annealer's speed and memory grow with the order.

Run `python benchmarks/growth.py --help` in a checkout, on a quiet machine. It takes about four minutes, and its exit
status is 1 if a limit is broken. `NUMBA_CPU_NAME=haswell NUMBA_CPU_FEATURES=` before it measures kernels built without
AVX-512.
"""

import argparse
import json
import sys
from pathlib import Path

import pandas as pd

sys.path.insert(0, str(Path(__file__).parents[1]))

import puzzlekit as pk
from benchmarks.report import Process, run_python, show, verdict

ORDERS = (7, 12, 20, 30, 40)
OURS = ("greedy", "propagate", "restarts", "min-conflicts", "anneal", "pattern", "search", "auto")
CHAINS, SIMPLE = ["search", "auto"], ["greedy", "anneal"]
# The order, the share of clues, whether it is scrambled, and the budgets.
SHORT_RUNS = [
    (8, 0.55, True, (0.05, 0.15)),
    (12, 0.5, True, (0.05, 0.15)),
    (18, 0.55, True, (0.05, 0.15)),
    (18, 0.55, False, (0.05, 0.15)),
    (20, 0.78, True, (0.05, 0.5)),
    (28, 0.3, True, (0.05, 0.5)),
    (40, 0.5, False, (0.05, 0.5)),
    (40, 0.5, True, (0.05, 3)),
]

RATE = """
import sys, puzzlekit as pk
board = pk.sudoku.generate(int(sys.argv[1]), 0.5, seed=int(sys.argv[3]))
result = pk.sudoku.solve(board, "anneal", seconds=float(sys.argv[2]))
print(result.steps / result.seconds / 1e6)
"""
MEMORY = """
import sys, puzzlekit as pk
for share in (0.1, 0.56):
    pk.sudoku.solve(pk.sudoku.generate(20, share, scrambled=True), sys.argv[1], seconds=0.5, threads=2)
"""


def budgets_row(seed: int) -> dict[str, bool]:
    """Just after greedy filling, a tenth more time halves the empty cells. So each figure is the best of a few runs."""
    rows = []
    for order, share, scrambled, budgets in SHORT_RUNS:
        board = pk.sudoku.generate(order, share, seed=seed, scrambled=scrambled)
        for seconds in budgets:
            for strategy in [*OURS, *(CHAINS + SIMPLE) * (6 if seconds < 0.5 else 2)]:
                result = pk.sudoku.solve(board, strategy, seconds=seconds, seed=len(rows), progress=False)
                rows.append((board.name, seconds, strategy, result.empty, result.seconds - 1.1 * seconds))
    runs = pd.DataFrame(rows, columns=["board", "seconds", "strategy", "empty", "late"])
    empty = runs.pivot_table("empty", ["board", "seconds"], "strategy", "min", sort=False)[SIMPLE + CHAINS]
    empty["ratio"] = (empty[CHAINS].max(axis=1) + 1) / (empty[SIMPLE].min(axis=1) + 1)
    late = runs.groupby("strategy")["late"].max()
    show("Empty cells, and the worse chain's over the better simple strategy's", empty)
    show("The most seconds past the budget and a tenth", late)
    return {
        "floor: search and auto never over 1.3 times the empty cells of greedy or anneal": empty["ratio"].max() <= 1.3,
        "floor: budgets kept to within 10% + 0.1 s": late.max() <= 0.1,
    }


def warm(*arguments: object) -> Process:
    run_python(["-c", *arguments])
    return run_python(["-c", *arguments])


def growth_row(seed: int) -> dict[str, bool]:
    """Each figure comes from a new process, once an earlier one has filled the cache of kernels for it."""
    rates = {}
    for order in ORDERS:
        process = warm(RATE, order, 1 + order // 10, seed)
        rates[order] = json.loads(process.output), process.megabytes
    show("anneal, at 50% clues", pd.DataFrame(rates, ["million steps a second", "megabytes"]))
    megabytes = pd.Series({name: warm(MEMORY, name).megabytes for name in OURS})
    show("Megabytes at order 20, on two threads", megabytes)
    return {"floor: under 512 MB at order 20": megabytes.max() < 512}


ROWS = {"growth": growth_row, "budgets": budgets_row}  # in this order: a child's peak memory starts at its parent's


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--fresh", type=int, default=1000, help="the seed of the boards")
    settings = parser.parse_args()
    rows = [row for name, row in ROWS.items() if name in settings.rows]
    return verdict({goal: met for row in rows for goal, met in row(settings.fresh).items()})


if __name__ == "__main__":
    sys.exit(main())
