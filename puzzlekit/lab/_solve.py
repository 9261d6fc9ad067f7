"""`puzzlekit solve`, for a notebook."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from puzzlekit.lab._batch import Batch, Outcome
from puzzlekit.lab._boards import Sources, read_for_output, usable_boards
from puzzlekit.lab._store import Store
from puzzlekit.lab._testcases import testcases
from puzzlekit.sudoku._rules import points
from puzzlekit.sudoku._strategy import StrategyLike

if TYPE_CHECKING:
    import pandas as pd


def solve(
    boards: Sources | None = None,
    strategy: StrategyLike = "auto",
    *,
    seconds: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    threads: int = 1,
    resume: bool = False,
    results: str | Path | None = None,
    output: str | Path | None = None,
) -> pd.DataFrame:
    """Fill boards, files or folders, by default the ten testcases, and keep the best outputs in `results`.

    Each board gets `seconds` (10 by default) or `steps`. With `resume` it starts from a stored best. With `output`,
    the answers for one input file go there and nothing is stored; nor is a file of several boards ever stored.

    The table has a row for each board, with the stored `best` score beside this run's. A bad file or a failed run
    is reported and has no row, unless nothing else is left: then it raises. Ctrl-C stores the best so far first.
    """
    import pandas as pd

    batch = Batch(strategy, seconds=seconds, steps=steps, seed=seed, threads=threads)
    if output is not None:
        outcomes = batch.into_file(read_for_output(boards, output, resume=resume), output)
    else:
        store = Store(results)
        to_fill = testcases() if boards is None else usable_boards(boards).boards
        outcomes = [outcome for file in batch.into_store(to_fill, store, resume=resume) for outcome in file]
    return pd.DataFrame(map(_record, outcomes)).astype({"best": float, "best_empty": "Int64"})


def _record(outcome: Outcome) -> dict[str, Any]:
    result, best, improved = outcome
    return {
        "board": result.clues.name,
        "order": result.clues.order,
        "score": result.score,
        "empty": result.empty,
        "method": result.method,
        "seconds": result.seconds,
        "impossible": result.impossible,
        "best": points(result.clues.empty, best.empty) if best else None,
        "best_empty": best.empty if best else None,
        "improved": improved,
    }
