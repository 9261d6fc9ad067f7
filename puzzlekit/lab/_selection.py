"""The part of an experiment that a metric or a plot is asked about."""

import pandas as pd

from puzzlekit._errors import InputError
from puzzlekit.lab._experiments.experiment import Experiment
from puzzlekit.sudoku._board import Board
from puzzlekit.sudoku._strategy import Strategy, StrategyLike


def all_runs(experiment: Experiment) -> pd.DataFrame:
    """The runs, of which there is at least one."""
    if not isinstance(experiment, Experiment):
        raise InputError(f"expected an experiment from pk.compare or pk.lab.load, not {type(experiment).__name__}")
    if experiment.runs.empty:
        raise InputError(f"the experiment {experiment.name} has no finished runs")
    return experiment.runs


def runs_on(experiment: Experiment, board: str | Board | None) -> pd.DataFrame:
    """The runs on `board`, or on all the boards if they may be added up."""
    runs = all_runs(experiment)
    if board is None:
        if mixes_suites(runs):
            raise InputError(f"{experiment.name} has boards of several suites, which are never added up: name a board")
        return runs
    chosen = runs[runs["board_hash"] == board.digest] if isinstance(board, Board) else runs[runs["board"] == board]
    if chosen.empty:
        raise InputError(f"{experiment.name} has no board {board!r}: choose from {_listed(runs['board'])}")
    return chosen[chosen["board"] == chosen["board"].iloc[0]]


def mixes_suites(runs: pd.DataFrame) -> bool:
    """Whether the boards come from more than one suite."""
    return len(set(runs["suite"]) - {""}) > 1


def label_of(runs: pd.DataFrame, strategy: StrategyLike) -> str:
    """What `runs` call `strategy`."""
    label = strategy if isinstance(strategy, str) else str(Strategy(strategy))
    if label not in set(runs["strategy"]):
        raise InputError(f"the experiment has no strategy {label!r}: choose from {_listed(runs['strategy'])}")
    return label


def measure(of: str) -> str:
    """`of`, if it is something that a run is measured by."""
    if of not in ("score", "empty"):
        raise InputError(f'of must be "score" or "empty", not {of!r}')
    return of


def _listed(names: pd.Series) -> str:
    unique = list(names.unique())
    return ", ".join(map(repr, unique[:12])) + (", …" if unique[12:] else "")
