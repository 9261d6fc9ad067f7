"""`search` against the C++ yardstick, on fresh boards without a pattern, or on boards of your own.

Run `python benchmarks/search.py --help` in a checkout, on a quiet machine. It needs a C++ compiler. With no arguments
it measures three rows, in about five minutes, and its exit status is 1 if it misses a floor. Boards of your own are
also given to the peers, if that extra is installed, and those runs are saved in `results/` as they end.
"""

import argparse
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd

sys.path.insert(0, str(Path(__file__).parents[1]))

import puzzlekit as pk
from benchmarks.report import show, verdict

YARDSTICK = Path(__file__).with_name("yardstick")
FRESH = 1000  # the first seed of the boards; the schedule was fitted on seeds below it
LARGE = [(11, 0.52), (11, 0.62), (12, 0.57), (14, 0.52), (14, 0.62), (16, 0.57), (18, 0.52), (18, 0.62)]
DENSE = [(8, 0.59), (9, 0.62)]
HALF = [(6, 0.5), (7, 0.5), (8, 0.5), (9, 0.5)]  # like the boards of AllDiff-LS, which have no pattern either
HARD = [(12, 0.48), (12, 0.68), (16, 0.5), (20, 0.56)]  # order and share of clues
OTHERS = [(5, 0.45), (6, 0.5), (7, 0.5), (7, 0.55), (8, 0.5), (8, 0.6), (9, 0.4), (9, 0.62), (12, 0.3), (16, 0.74)]


def yardstick() -> pk.sudoku.Strategy:
    source = YARDSTICK.with_suffix(".cpp")
    if not YARDSTICK.exists() or YARDSTICK.stat().st_mtime < source.stat().st_mtime:
        subprocess.run([os.environ.get("CXX", "g++"), "-O3", "-march=native", "-o", YARDSTICK, source], check=True)
    return pk.sudoku.Strategy.program([YARDSTICK])


def boards_of(paths: list[Path]) -> list[pk.sudoku.Board]:
    return [pk.sudoku.read(file) for path in paths for file in (sorted(path.iterdir()) if path.is_dir() else [path])]


def generated(shapes: list[tuple[int, float]], seed: int) -> list[pk.sudoku.Board]:
    return [pk.sudoku.generate(order, share, seed=seed, scrambled=True) for order, share in shapes]


def fresh_runs(
    shapes: list[tuple[int, float]], count: int, seconds: float, settings: argparse.Namespace, *, rival: bool = True
) -> pd.DataFrame:
    """The empty cells on `count` boards of each shape. Ours and the yardstick take turns, on one thread."""
    strategies = {"ours": settings.strategy} | ({"yardstick": yardstick()} if rival else {})
    rows = {}
    for order, share in shapes:
        for seed in range(settings.fresh, settings.fresh + count * settings.repeats):
            board = pk.sudoku.generate(order, share, seed=seed, scrambled=True)
            rows[f"order {order}, {share:.0%}", seed] = {
                name: pk.sudoku.solve(board, strategy, seconds=seconds, seed=seed, progress=False).empty
                for name, strategy in strategies.items()
            }
    return pd.DataFrame(rows).T.rename_axis(["family", "seed"])


def large_row(settings: argparse.Namespace) -> dict[str, bool]:
    runs = fresh_runs(LARGE, 1, 4, settings)
    runs["ratio"] = (runs["ours"] + 1) / (runs["yardstick"] + 1)
    ratio = np.exp(np.log(runs["ratio"]).mean())
    show(f"Empty cells after 4 s. The geometric mean of the ratios is {ratio:.3f}", runs)
    return {
        "floor: at most 0.75 of the yardstick's empty cells at orders 11 to 18": ratio <= 0.75,
        "target: at most 0.5 of them": ratio <= 0.5,
    }


def dense_row(settings: argparse.Namespace) -> dict[str, bool]:
    runs = fresh_runs(DENSE, 6, 3, settings)
    show("Empty cells after 3 s", runs)
    means = runs.groupby("family").mean()
    show("Their means", means)
    return {
        f"floor: no more empty cells than the yardstick at {family} clues": ours <= theirs
        for family, (ours, theirs) in means.iterrows()
    }


def half_row(settings: argparse.Namespace) -> dict[str, bool]:
    runs = fresh_runs(HALF, 5, 10, settings, rival=False)["ours"]
    completed = 20 * (runs == 0).mean()
    show(f"Empty cells after 10 s. Of every 20 boards, {completed:g} are completed", runs.unstack())
    return {
        "floor: 11 of 20 boards of sides 36 to 81 with 50% clues completed": completed >= 11,
        "target: 14 of them": completed >= 14,
    }


ROWS = {"large": large_row, "dense": dense_row, "half": half_row}


def race(boards: list[pk.sudoku.Board], settings: argparse.Namespace, *, two_threads: bool) -> pd.DataFrame:
    """A row for each run. Ours and the yardstick take turns alone on the machine; the peers run a core each."""
    shared = {"seconds": settings.seconds, "seeds": settings.seeds, "jobs": 1}
    runs = [pk.compare(boards, [yardstick(), settings.strategy], **shared).runs]
    runs[0]["strategy"] = np.where(runs[0]["strategy"] == "yardstick", "yardstick", "ours")
    if two_threads:
        runs.append(pk.compare(boards, settings.strategy, threads=2, **shared).runs.assign(strategy="two threads"))
    if settings.peers and find_spec("ortools") and find_spec("pysat"):
        runs.append(pk.compare(boards, ["cp-sat", "sat"], seconds=settings.seconds, seeds=1).runs)
    return pd.concat(runs)


def by_board(runs: pd.DataFrame, values: pd.Series, how: str) -> pd.DataFrame:
    return runs.assign(value=values).pivot_table("value", "board", "strategy", aggfunc=how, sort=False)


def judge_hard(runs: pd.DataFrame) -> dict[str, bool]:
    logs = by_board(runs, np.log1p(runs["empty"].astype(float)), "mean")
    ratios = logs[["ours", "two threads"]].sub(logs["yardstick"], axis=0)
    one, two = np.exp(ratios.mean())
    table = by_board(runs, runs["empty"], "mean").join(np.exp(ratios).add_prefix("ratio, "))
    show(f"Mean empty cells. The geometric mean of the ratios is {one:.3f}, and with two threads {two:.3f}", table)
    return {
        "at most 0.9 of the yardstick's empty cells": one <= 0.9,
        "no board above 1.1": np.exp(ratios["ours"].max()) <= 1.1,
        "two threads better than one, and at most 0.8": two < one and two <= 0.8,
    }


def judge_others(runs: pd.DataFrame) -> dict[str, bool]:
    shares = by_board(runs, runs["empty"] == 0, "mean").astype(float)
    table = shares.join(by_board(runs, runs["empty"], "mean")[["yardstick", "ours"]].add_prefix("empty, "))
    show("The share of runs that completed each board, and mean empty cells", table)
    show("Boards completed, on average over the seeds", shares.sum())
    return {"every board that the yardstick mostly completes": (shares["ours"][shares["yardstick"] > 0.5] > 0.5).all()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("others", nargs="*", type=Path, help="files or folders of boards to complete")
    parser.add_argument("--hard", nargs="+", type=Path, default=[], help="boards on which empty cells are compared")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS), help="when no boards are given")
    parser.add_argument("--repeats", type=int, default=1, help="times as many boards for each row")
    parser.add_argument("--fresh", type=int, default=FRESH, help="the first seed of the boards that are made")
    parser.add_argument("--strategy", default="search", help="ours, with any parameters, as in anneal:tilt=2")
    parser.add_argument("--seconds", type=float, default=10, help="for boards of your own")
    parser.add_argument("--seeds", type=int, default=3, help="for boards of your own")
    parser.add_argument("--no-peers", dest="peers", action="store_false")
    parser.add_argument("--quick", action="store_true", help="3 s, 2 seeds, no peers, and boards of many kinds")
    settings = parser.parse_args()
    if settings.quick:
        settings.seconds, settings.seeds, settings.peers = 3, 2, False
    hard, others = boards_of(settings.hard), boards_of(settings.others)
    if not (hard or others or settings.quick):
        goals = {goal: met for row in settings.rows for goal, met in ROWS[row](settings).items()}
        verdict(goals)
        return int(not all(met for goal, met in goals.items() if goal.startswith("floor")))
    if not hard and not others:
        hard, others = generated(HARD, settings.fresh), generated(OTHERS, settings.fresh)
    others = [board for board in others if board not in hard]
    targets = judge_hard(race(hard, settings, two_threads=True)) if hard else {}
    return verdict(targets | (judge_others(race(others, settings, two_threads=False)) if others else {}))


if __name__ == "__main__":
    sys.exit(main())
