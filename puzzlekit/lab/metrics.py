"""What an experiment shows, as DataFrames. `puzzlekit.lab.plots` draws each one under the same name.

`board` is a board or its name. Without one, the boards are added up, so the ten testcases score out of 100.
A run that failed counts: it scores 0 and leaves every cell empty.
"""

import math

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from puzzlekit._core.checks import real_number
from puzzlekit._errors import InputError
from puzzlekit.lab import _intervals, _selection
from puzzlekit.lab._experiments.experiment import Experiment
from puzzlekit.lab._store import Store
from puzzlekit.lab._suites import CASES, SUITES
from puzzlekit.lab._testcases import default_suite
from puzzlekit.sudoku._board import Board
from puzzlekit.sudoku._strategy import StrategyLike

__all__ = ["empty_over_time", "paired", "score_at", "score_over_time", "scoreboard", "stored_scores", "time_to_target"]

_MOMENTS = 200
_EARLIEST = 1e-4  # seconds


def score_over_time(experiment: Experiment, board: str | Board | None = None) -> pd.DataFrame:
    """The `median`, `low` and `high` score over the seeds, for each `strategy` and `seconds` on a logarithmic grid."""
    return _spread(experiment, board, "score", _moments(experiment))


def empty_over_time(experiment: Experiment, board: str | Board | None = None) -> pd.DataFrame:
    """Like `score_over_time`, for the number of empty cells."""
    return _spread(experiment, board, "empty", _moments(experiment))


def score_at(experiment: Experiment, seconds: float, board: str | Board | None = None) -> pd.DataFrame:
    """Each strategy's `median`, `low` and `high` score over the seeds, `seconds` into each run.

    At the whole budget it is the final score, although a run hands in its last board a moment after its deadline.
    """
    seconds = real_number("seconds", seconds)
    budget = _selection.all_runs(experiment)["budget_seconds"].max()
    if seconds > budget:
        raise InputError(
            f"the runs of {experiment.name} had {budget:g} s, so they do not tell the score at {seconds:g} s"
        )
    moment = np.array([math.inf if seconds == budget else seconds])
    return _spread(experiment, board, "score", moment).drop(columns="seconds").set_index("strategy")


def scoreboard(experiment: Experiment, *, of: str = "score") -> pd.DataFrame:
    """The median final "score" or "empty" over the seeds: a row for each board, and a column for each strategy.

    The last row, "total", is their sum. It is left out if the boards come from several suites.
    """
    runs = _selection.all_runs(experiment)
    table = runs.pivot_table(_selection.measure(of), "board", "strategy", aggfunc="median", sort=False)
    return table if _selection.mixes_suites(runs) else _with_total(table)


def stored_scores(store: Store, suite: str | None = None, strategy: str = "search") -> pd.DataFrame:
    """The score of each board's "best" output in `store`, beside that of `strategy`'s own best, and their "total".

    A board with no output scores 0.
    """
    suite = suite or default_suite()
    shelves = {"best": store.scoreboard(suite), strategy: store.scoreboard(suite, strategy)}
    scores = {name: rows.set_index("board")["score"] for name, rows in shelves.items()}
    boards = list(CASES) if suite in SUITES else None
    return _with_total(pd.DataFrame(scores, index=boards).fillna(0.0).rename_axis(index="board", columns="strategy"))


def time_to_target(experiment: Experiment, score: float = 10, board: str | Board | None = None) -> pd.DataFrame:
    """For each run, the `seconds` that it took to get `score` on its board, and whether it `reached` it at all.

    A run that never did has infinite seconds, so a median stays honest.
    """
    score = real_number("the target score", score, 0, 10)
    runs, traces = _selection.runs_on(experiment, board), experiment.traces
    first = traces[traces["score"] >= score].groupby("run")["seconds"].min()
    seconds = runs["run"].map(first).astype(float).fillna(math.inf)
    return (
        runs[["board", "strategy", "seed"]].assign(seconds=seconds, reached=seconds < math.inf).reset_index(drop=True)
    )


def paired(
    experiment: Experiment, first: StrategyLike, second: StrategyLike, *, confidence: float = 0.95
) -> pd.DataFrame:
    """Is `first` really better than `second`? Runs are paired by board and seed.

    The `ratio` is the geometric mean of (first's empty cells + 1) / (second's + 1), so large boards weigh no more than
    small ones. Below 1, `first` is better. `better` names a strategy only if the interval `low` to `high` leaves out 1.
    Several boards add two rows: "these boards", and "boards like these", which takes the boards as a sample too.
    """
    confidence = real_number("confidence", confidence, 0.5, 0.999)
    runs = _selection.all_runs(experiment)
    first, second = (_selection.label_of(runs, strategy) for strategy in (first, second))
    ours, theirs = (runs[runs["strategy"] == label] for label in (first, second))
    pairs = ours.merge(theirs, on=["board", "seed"], suffixes=("", "_second"))
    if pairs.empty or first == second:
        raise InputError(f"{first} and {second} must be two strategies that have run on the same board and seed")
    rows = [
        (board, len(seeds), _intervals.on_one_board(seeds["empty"].to_numpy(), seeds["empty_second"].to_numpy()))
        for board, seeds in pairs.groupby("board", sort=False)
    ]
    if len(boards := [estimate for *_, estimate in rows]) > 1 and not _selection.mixes_suites(runs):
        rows.append(("these boards", len(pairs), _intervals.on_these_boards(boards)))
        rows.append(("boards like these", len(pairs), _intervals.on_boards_like_these(boards)))
    records = [(name, count, *estimate.as_ratios(confidence)) for name, count, estimate in rows]
    table = pd.DataFrame(records, columns=["board", "pairs", "ratio", "low", "high"]).set_index("board")
    return table.assign(better=np.select([table["high"] < 1, table["low"] > 1], [first, second], "unclear"))


def _with_total(table: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([table, table.sum(skipna=False).to_frame("total").T]).rename_axis(index="board")


def _moments(experiment: Experiment) -> NDArray[np.float64]:
    """From just before the first gain of any run to the end of the longest run, or of the budget."""
    runs, times = _selection.all_runs(experiment), experiment.traces["seconds"]
    end = np.nanmax([times.max(), runs["budget_seconds"].max(), _EARLIEST])
    start = np.nanmax([times[times > 0].min() / 2, _EARLIEST])
    return np.geomspace(min(start, end / 10), end, _MOMENTS)


def _spread(experiment: Experiment, board: str | Board | None, of: str, moments: NDArray[np.float64]) -> pd.DataFrame:
    """The sum over the boards at each moment, over those seeds that have run on every board."""
    runs = _selection.runs_on(experiment, board)
    whole = runs[runs.groupby(["strategy", "seed"])["board"].transform("size") == runs["board"].nunique()]
    if whole.empty:
        raise InputError(f"no strategy of {experiment.name} has finished every board with one seed: name a board")
    values = pd.DataFrame(_values_at(experiment.traces, whole["run"], of, moments), whole.index, moments)
    seeds = values.groupby([whole["strategy"], whole["seed"]], sort=False).sum().groupby("strategy", sort=False)
    spread = {"median": seeds.median().stack(), "low": seeds.min().stack(), "high": seeds.max().stack()}
    return pd.DataFrame(spread).rename_axis(["strategy", "seconds"]).reset_index()


def _values_at(traces: pd.DataFrame, runs: pd.Series, of: str, moments: NDArray[np.float64]) -> NDArray[np.float64]:
    """A row for each run: what its best board was worth at each moment."""
    seconds, values, rows = traces["seconds"].to_numpy(), traces[of].to_numpy(float), traces.groupby("run").indices
    return np.array([values[rows[run]][seconds[rows[run]].searchsorted(moments, "right") - 1] for run in runs])
