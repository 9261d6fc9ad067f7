"""`solve_all` on lists of 9×9 puzzles, warm and on one thread, beside tdoku; and a data set from file to file.

Run `python benchmarks/lists.py [LIST...] [--tdoku PROGRAM] [--data-set [COUNT]]`. A list has a puzzle on each line;
without any, puzzles are generated. PROGRAM reads a list from standard input, solves each puzzle with tdoku
(https://github.com/t-dillon/tdoku), and prints the mean microseconds for each.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from report import run_python, show, verdict

import puzzlekit as pk

REPEATS = 15
DATA_SET_TURNS = 9
BLOCK = 10_000


def generated(count: int, fewest: int, most: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Blocks of puzzles with `fewest` to `most` clues, and a completion of each, which need not be its only one."""
    rng = np.random.default_rng(0)
    full = np.array([pk.sudoku.generate(3, 1, seed=seed, scrambled=True).cells for seed in range(500)])
    for start in range(0, count, BLOCK):
        size = min(BLOCK, count - start)
        ranks = rng.permuted(np.tile(np.arange(81), (size, 1)), axis=1).reshape(size, 9, 9)
        completions = rng.choice(full, size)
        yield completions * (ranks < rng.integers(fewest, most + 1, (size, 1, 1))), completions


def lines(*columns: np.ndarray) -> bytes:
    """A line for each board of the columns, with commas between them."""
    digits = np.stack(columns, axis=1).reshape(-1, len(columns), 81) + ord("0")
    text = np.pad(digits.astype(np.uint8), ((0, 0), (0, 0), (0, 1)), constant_values=ord(","))
    text[:, -1, -1] = ord("\n")
    return text.tobytes()


def solving_seconds(boards: np.ndarray | Path) -> float:
    result = pk.sudoku.solve_all(boards, progress=False)
    if not result.solved.all():
        sys.exit(f"only {result}")
    return result.seconds


def race(boards: np.ndarray, tdoku: Path | None) -> dict[str, float]:
    """Microseconds for each puzzle, as the best of several turns."""
    own, peer = [], []
    for _ in range(REPEATS):
        own.append(solving_seconds(boards) / len(boards) * 1e6)
        if tdoku:
            output = subprocess.run([tdoku.absolute()], input=lines(boards), capture_output=True, check=True).stdout
            peer.append(float(output))
    return {"puzzles": len(boards), "solve_all, µs": min(own), "tdoku, µs": min(peer, default=np.nan)}


def lists(paths: list[Path], tdoku: Path | None) -> dict[str, bool]:
    boards = {path.name: np.array(pk.sudoku.read_all(path)) for path in paths} or {
        f"{fewest} to {most} clues": next(generated(BLOCK, fewest, most))[0] for fewest, most in [(30, 35), (22, 26)]
    }
    table = pd.DataFrame([race(each, tdoku) for each in boards.values()], index=list(boards))
    table["ratio"] = table["solve_all, µs"] / table["tdoku, µs"]
    show("Lists of 9×9 puzzles, judging included", table)
    limits = {"floor": 4, "target": 2} if tdoku else {}
    return {
        f"{goal}: within {limit} times tdoku on each list": table.ratio.max() <= limit for goal, limit in limits.items()
    }


def data_set(count: int) -> dict[str, bool]:
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "puzzles.csv"), Path(folder, "answers.txt")
        with source.open("wb") as file:
            file.write(b"puzzle,solution\n")
            file.writelines(lines(*block) for block in generated(count, 30, 35))
        command = ["-m", "puzzlekit", "solve", source, "--output", output, "--threads", 1]
        title = f"A data set of {count:,} puzzles with their solutions, {source.stat().st_size / 1e6:.0f} MB"
        turns = pd.DataFrame(columns=["solving, s", "file to file, s", "peak, MB"], dtype=float)
        for turn in range(1, DATA_SET_TURNS + 1):
            solving, whole = solving_seconds(source), run_python(command, PUZZLEKIT_RESULTS=Path(folder, "results"))
            turns.loc[turn] = solving, whole.seconds, whole.megabytes
    turns["ratio"] = turns["file to file, s"] / turns["solving, s"]
    show(title, turns.agg(["median", "min", "max"]))
    return {
        "from file to file in under 1 GB": turns["peak, MB"].max() < 1000,
        "from file to file in not much over three times the solving (3.5)": turns.ratio.median() <= 3.5,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lists", nargs="*", type=Path, metavar="LIST")
    parser.add_argument("--tdoku", type=Path, metavar="PROGRAM")
    parser.add_argument("--data-set", type=int, nargs="?", const=1_000_000, metavar="COUNT")
    arguments = parser.parse_args()
    targets = lists(arguments.lists, arguments.tdoku)
    sys.exit(verdict(targets | (data_set(arguments.data_set) if arguments.data_set else {})))
