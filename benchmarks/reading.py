"""Time and memory of reading and checking, at the usual size and at ten times that.

Run `python benchmarks/reading.py`. It fails if either grows much faster than the file.
"""

import json
import sys
import tempfile
import timeit
import tracemalloc
from collections.abc import Callable
from pathlib import Path

import numpy as np

import puzzlekit as pk

SLACK = 2.5  # how much the cost of a byte may grow, as timings on a busy machine are rough


def board(order: int) -> pk.sudoku.Board:
    """An addition table with half of its cells emptied."""
    lines = np.arange(order**2)
    full = ((lines % order * order + lines // order)[:, None] + lines) % order**2 + 1
    return pk.sudoku.Board(full * (np.random.default_rng(0).random(full.shape) < 0.5))


def sheet(order: int) -> str:
    return "".join(",".join(str(value or "") for value in row) + "\n" for row in board(order).cells.tolist())


PUZZLE = "".join(str(board(3)).split())
FILES: dict[str, tuple[Callable[[int], str], list[int]]] = {  # order 36 has 10.5 times the cells of order 20
    "contest, order": (lambda order: board(order).as_input(), [20, 36, 40]),
    "CSV, order": (sheet, [20, 36]),
    "JSON, order": (lambda order: json.dumps(board(order).cells.tolist()), [20, 36]),
    "one-line puzzles,": (lambda count: f"{PUZZLE}\n" * count, [10_000, 100_000]),
    "rated puzzles,": (lambda count: f"{PUZZLE} ED=7.2/1.2/1.2\n" * count, [10_000, 100_000]),
    "stream of 9×9 boards,": (lambda count: board(3).as_input() * count, [1_000, 10_000]),
}


def measure(job: Callable[[Path], object], path: Path) -> tuple[float, float]:
    """The best of three times in seconds, and the peak of allocated memory in MB."""
    seconds = min(timeit.repeat(lambda: job(path), repeat=3, number=1))
    tracemalloc.start()
    job(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 1e6


def main(path: Path) -> bool:
    print("| file | MB | read, s | read, MB | check, s | check, MB |\n|---|--:|--:|--:|--:|--:|")
    in_proportion = True
    for name, (write, sizes) in FILES.items():
        costs = []
        for size in sizes:
            megabytes = path.write_text(write(size)) / 1e6
            figures = [*measure(pk.sudoku.read_all, path), *measure(pk.sudoku.check, path)]
            costs.append(np.array(figures) / megabytes)
            print("| {} {:,} | {:.1f} | {:.3f} | {:.0f} | {:.3f} | {:.0f} |".format(name, size, megabytes, *figures))
        in_proportion &= bool((costs[-1] <= SLACK * costs[0]).all())
    return in_proportion


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(None if main(Path(folder, "boards.txt")) else "the cost grows faster than the file")
