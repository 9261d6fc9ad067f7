"""The main job: what `puzzlekit solve` scores and costs, the pattern on fresh boards, and `search` alone.

Run `python benchmarks/main_job.py` in a checkout. It uses the official ten if they are there, and a store and a kernel
cache of its own. The exit status is 1 if a target is missed.
"""

import itertools
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

sys.path.insert(0, str(Path(__file__).parents[1]))  # for the judge and the tables in tests/

import puzzlekit as pk
from benchmarks.report import run_python, show, verdict
from tests.judges import sudoku_judge
from tests.sudoku.naive import product_table

CASES = pk.lab.testcases()


def command_costs(folder: Path) -> pd.DataFrame:
    """The first run compiles into an empty cache. Each run has an empty store."""
    (folder / "06.in").write_text(CASES[5].as_input())
    small = ["solve", folder / "06.in", "--strategy", "anneal", "--output", "-"]
    commands = {"first": ["solve"], "06 first": small}
    commands |= {
        f"{name} {repeat}": words for repeat in range(3) for name, words in (("warm", ["solve"]), ("06", small))
    }
    costs = {
        name: run_python(["-m", "puzzlekit", *words], NUMBA_CACHE_DIR=folder / "cache", PUZZLEKIT_RESULTS=folder / name)
        for name, words in commands.items()
    }
    return pd.DataFrame(costs.values(), costs).drop(columns="output").drop("06 first")


def judged_scores(folder: Path) -> pd.Series:
    """What the independent judge says of each output of the first run."""
    lines = {}
    for case in CASES:
        (folder / "case.in").write_text(case.as_input())
        (output,) = folder.glob(f"first/*/output_{case.name}.txt")
        lines[case.name] = run_python([sudoku_judge.__file__, folder / "case.in", output]).output.strip()
    return pd.Series(lines)


def pattern_seconds() -> pd.DataFrame:
    """The longest that `auto` takes on fresh tables of each order, at 50, 60 and 70% clues, also transposed."""
    rng, rows = np.random.default_rng(0), []
    for order, share in itertools.product(range(1, 21), (0.5, 0.6, 0.7)):
        cyclic = pk.sudoku.generate(order, 1, seed=int(rng.integers(2**32))).cells
        for group, table in (("Z(n²)", cyclic), ("Z(n) × Z(n)", product_table(order, rng))):
            for full in (table, table.T):
                result = pk.sudoku.solve(full * (rng.random(full.shape) < share), progress=False)
                rows.append({"order": order, "group": group, "seconds": result.seconds if result.solved else np.inf})
    return pd.DataFrame(rows).pivot_table("seconds", "group", "order", aggfunc="max")


def main(folder: Path) -> int:
    costs, judged, pattern = command_costs(folder), judged_scores(folder), pattern_seconds()
    search = pk.lab.solve(CASES, "search", results=folder / "search").set_index("board")
    show("puzzlekit solve on the ten, and on 06 by annealing", costs)
    show("The judge", judged)
    show("Fresh patterned boards, in seconds", pattern)
    show(f"search alone scores {search['score'].sum():.3f}", search[["score", "empty", "method", "seconds"]])
    warm, small = (costs["seconds"].filter(like=name).median() for name in ("warm", "06"))
    return verdict(
        {
            "the judge gives all ten 10 points": all(line.startswith("10.0") and " 0 " in line for line in judged),
            "warm, at most three times case 06, or under 5 s": warm <= 3 * small or warm < 5,
            "the first run under a minute": costs["seconds"]["first"] < 60,
            "under 512 MB": costs["megabytes"].max() < 512,
            "every patterned board under 1 s": pattern.max(axis=None) < 1,
            "search alone at least 99.8": search["score"].sum() >= 99.8,
        }
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(scratch)))
