"""How the annealer's step rate and memory grow with the order, and whether every strategy keeps its limits at order 20.

Run `python benchmarks/growth.py` in a checkout. `NUMBA_CPU_NAME=haswell NUMBA_CPU_FEATURES=` before it measures
kernels built without AVX-512. The exit status is 1 if a limit is broken.
"""

import json
import sys
from pathlib import Path

import pandas as pd

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.report import run_python, show, verdict

ORDERS = (5, 7, 9, 12, 16, 20, 25, 30, 40)
OURS = ("greedy", "propagate", "restarts", "min-conflicts", "anneal", "pattern", "search", "auto")
BUDGETS = (0.05, 0.5)

RATE = """
import sys, puzzlekit as pk
board = pk.sudoku.generate(int(sys.argv[1]), 0.5)
result = pk.sudoku.solve(board, "anneal", seconds=float(sys.argv[2]))
print(result.steps / result.seconds / 1e6)
"""
LIMITS = """
import sys, puzzlekit as pk
boards = [pk.sudoku.generate(20, share, scrambled=True) for share in (0, 0.1, 0.56, 0.78)]
print([pk.sudoku.solve(board, sys.argv[1], seconds=s, threads=2).seconds - 1.1 * s for board in boards for s in {}])
"""


def warm(*arguments: object) -> tuple[object, float]:
    """What a script prints and the megabytes that it takes, once its kernels are in the cache."""
    run_python(["-c", *arguments])
    process = run_python(["-c", *arguments])
    return json.loads(process.output), process.megabytes


def main() -> int:
    rates = {order: warm(RATE, order, 1 + order // 10) for order in ORDERS}
    show("anneal, at 50% clues", pd.DataFrame(rates, ["million steps a second", "megabytes"]))
    runs = {name: warm(LIMITS.format(BUDGETS), name) for name in OURS}
    limits = pd.DataFrame({name: (max(late), megabytes) for name, (late, megabytes) in runs.items()}).T
    limits.columns = ["seconds past the budget and a tenth", "megabytes"]
    show("The worst at order 20, on two threads", limits)
    late, megabytes = limits.max()
    return verdict({"budgets kept to within 10% + 0.1 s": late <= 0.1, "under 512 MB at order 20": megabytes < 512})


if __name__ == "__main__":
    sys.exit(main())
