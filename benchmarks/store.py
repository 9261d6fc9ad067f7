"""Processor time of adding boards to a store, of improving on them, and of its scoreboard, as the store grows.

Run `python benchmarks/store.py [COUNT ...]`. Each board goes in twice: as a best of all, and as a label's own best.
The stores take turns, since the cost of making a file drifts by half as the file system is used.
"""

import itertools
import sys
import tempfile
import time

import numpy as np
import pandas as pd
from report import show, verdict

import puzzlekit as pk

TURNS = 20
MOST_GROWTH = 1.5  # of the cost of one board, so ten times the boards cost at most 15 times as much


def measure(counts: list[int]) -> pd.DataFrame:
    full, rng = pk.sudoku.generate(3, 1.0).cells, np.random.default_rng(0)
    boards = [pk.sudoku.Board(full * (rng.random(full.shape) < 0.5), f"b{number}") for number in range(max(counts))]
    table = pd.DataFrame(0.0, pd.Index(counts, name="boards"), ["add", "improve", "scoreboard"])
    with tempfile.TemporaryDirectory() as folder:
        for job, turn, count in itertools.product(["add", "improve"], range(TURNS), counts):
            started = time.process_time()
            for board in boards[turn:count:TURNS]:
                pk.lab.add(board, board if job == "add" else full, label="mine", results=f"{folder}/{count}")
            table.loc[count, job] += time.process_time() - started
        for count in counts:
            started = time.process_time()
            pk.lab.Store(f"{folder}/{count}").scoreboard("boards")
            table.loc[count, "scoreboard"] = time.process_time() - started
    return table


def main(counts: list[int]) -> int:
    measure([10])  # loads what is needed
    table = measure(counts)
    each = table.div(table.index, axis=0)
    show("Seconds", table)
    show("Milliseconds for each board", 1000 * each)
    growth = [each.loc[more] / each.loc[fewer] for fewer in counts for more in counts if fewer < more <= 10 * fewer]
    worst = pd.DataFrame(growth).max()
    return verdict(
        {f"{job}: ten times the boards cost at most 15 times as much": worst[job] <= MOST_GROWTH for job in table}
    )


if __name__ == "__main__":
    sys.exit(main([int(word) for word in sys.argv[1:]] or [100, 300, 1000, 3000]))
