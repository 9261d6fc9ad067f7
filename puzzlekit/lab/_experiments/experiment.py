"""What `compare` returns, with its parts and its joins."""

from __future__ import annotations

import html
import shlex
from collections import Counter
from collections.abc import Hashable, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from puzzlekit._core.pickling import Survey
from puzzlekit._core.problem import Instance, points, problem_named
from puzzlekit._core.strategy import Strategy, StrategyLike, label_of, shown
from puzzlekit._errors import InputError, StoreError
from puzzlekit._io.names import one_line
from puzzlekit._io.progress import notify
from puzzlekit.lab._experiments import columns, files, report
from puzzlekit.lab._experiments.columns import Description, Tables
from puzzlekit.lab._testcases import results_folder

_TERMS = ["options", "budget_seconds", "budget_steps", "threads"]
_NAMES = ["board", "strategy", "seed"]


class Experiment:
    """The runs of one comparison. `pk.compare` makes one, and `pk.lab.load(name)` brings it back.

    Attributes
    ----------
    runs
        A row for each board, strategy and seed, with its `outcome`, its provenance, and a column for each parameter.
    missing
        The `board`, `strategy` and `seed` of each run that was planned but did not finish.
    differences
        After `pk.lab.rerun`, a row for each result that differs from the original's. Otherwise None.
    """

    def __init__(
        self,
        name: str,
        runs: pd.DataFrame,
        _points: pd.DataFrame,
        _records: pd.DataFrame | None = None,
        missing: pd.DataFrame | None = None,
        _inputs: dict[str, str] | None = None,
        _strategies: dict[str, Description] | None = None,
    ) -> None:
        parameters = columns.parameter_columns(runs, _strategies or {})
        self.name, self.runs = name, runs.join(parameters.drop(columns=list(runs), errors="ignore"))
        self.missing = columns.table_of([], columns.MISSING_COLUMNS) if missing is None else missing
        self.differences: pd.DataFrame | None = None
        records = columns.record_table([]) if _records is None else _records
        self._tables = Tables(self.runs, _points, records, self.missing, _inputs or {}, _strategies or {})

    @cached_property
    def traces(self) -> pd.DataFrame:
        """The `seconds`, `empty`, `score` and `steps` of each run's best answer so far."""
        runs = self.runs[[*_NAMES, "run", "empty_before", "error", "score"]]
        rows = runs.merge(self._tables.points, on="run")
        score = points(rows["empty_before"], rows["empty"])
        rows["score"] = score.where(rows["error"] == "", 0.0).where(rows["score"].notna())
        return rows[[*_NAMES, "seconds", "empty", "score", "run", "steps"]]

    @cached_property
    def records(self) -> pd.DataFrame:
        """What the strategies noted with `budget.record`: `seconds`, `steps`, and a column for each name."""
        return self.runs[[*_NAMES, "run"]].merge(self._tables.records, on="run").drop(columns="run")

    def filter(self, **wanted: Any) -> Experiment:
        """The part whose runs have these values, each one or a list: `filter(strategy=["anneal", mine], order=9)`."""
        runs, missing = self.runs, self.missing
        for column, values in wanted.items():
            labels = labels_in(self.runs, column, values)
            runs = runs[runs[column].isin(labels)]
            missing = missing[missing[column].isin(labels)] if column in missing else missing
        if wanted.keys() - set(missing):  # a missing run has no such column, so go by the runs that are left
            missing = missing[missing["board"].isin(runs["board"]) & missing["strategy"].isin(runs["strategy"])]
        return Experiment(self.name, *_part(self._tables, runs, missing))

    def join(self, *others: Experiment) -> Experiment:
        """One experiment with the runs of all. A strategy that differs between them is labelled with their names."""
        each = flattened([self, *others])
        if not all(isinstance(one, Experiment) for one in each):
            raise InputError("join takes experiments, from pk.compare or pk.lab.load")
        names = [one.name for one in each]
        return Experiment("+".join(dict.fromkeys(names)), *_joined(names, [one._tables for one in each]))

    def export(self, path: str | Path) -> Path:
        """Write one zip with the tables, the boards and your functions' source, and say what else a rerun will need."""
        return files.write_zip(self.name, self._tables, path)

    @property
    def _parameters(self) -> list[str]:
        """The columns of `runs` that hold parameters."""
        return [name for name in self.runs if name not in columns.RUN_COLUMNS]

    def _label_without(self, label: str, column: str) -> str:
        """The label of the line that a strategy lies on while the parameter in `column` varies."""
        options = self.runs.loc[self.runs["strategy"] == label, "options"].iloc[0]
        values, given = columns.parameters_of(label, options, self._tables.strategies.get(label))
        others = ",".join(f"{name}={shown(values[name])}" for name in given if columns.column_of(name) != column)
        return label.replace(f":{options}", f":{one_line(others)}" if others else "") if given else label

    def __repr__(self) -> str:
        table = [] if self.runs.empty else [self._totals().to_string(index=False)]
        return "\n".join([report.headline(self.name, self.runs), *table, *self._warnings()])

    def _repr_html_(self) -> str:
        lines = report.headline(self.name, self.runs), *self._warnings()
        headline, *notes = (f"<p>{html.escape(line)}</p>" for line in lines)
        table = "" if self.runs.empty else self._totals().to_html(index=False, border=0)
        return f'<div class="tex2jax_ignore mathjax_ignore">{headline}{table}{"".join(notes)}</div>'

    def _warnings(self) -> list[str]:
        return report.warnings(report.final_runs(self.runs, self.traces), self.missing)

    def _totals(self) -> pd.DataFrame:
        return report.totals(report.final_runs(self.runs, self.traces))


def load(name: str, *, results: str | Path | None = None) -> Experiment:
    """A past experiment, as it was saved. Nothing is run, so it does not matter how the code has changed since.

    Examples
    --------
    >>> _ = pk.compare(pk.sudoku.generate(3), "greedy", steps=100, seeds=2, name="first")
    >>> len(pk.lab.load("first").runs)
    2
    """
    folder = files.folder_of(name, results)
    if folder not in (saved := files.saved_in(folder.parent)):
        latest = ", ".join(folder.name for folder in saved[:5])
        hint = f"the latest are {latest}" if saved else "pk.compare saves them there"
        raise InputError(f"there is no experiment {name!r} in {folder.parent}: {hint}")
    return Experiment(folder.name, *files.read_folder(folder))


def experiments(*, results: str | Path | None = None) -> pd.DataFrame:
    """The saved experiments, the latest first. One that cannot be loaded is reported and left out.

    Examples
    --------
    >>> list(pk.lab.experiments())
    ['name', 'finished', 'runs', 'boards', 'strategies']
    """
    rows = []
    for folder in files.saved_in(results_folder(results) / "experiments"):
        try:
            runs = files.read_folder(folder).runs
        except StoreError as error:
            notify(str(error))
            continue
        strategies = ", ".join(runs["strategy"].unique())
        rows.append((folder.name, runs["finished"].max(), len(runs), runs["board"].nunique(), strategies))
    return pd.DataFrame(rows, columns=["name", "finished", "runs", "boards", "strategies"])


def several(values: Any) -> list[Any]:
    """A list of the values, or of the one value."""
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]


def flattened(values: Any) -> list[Any]:
    """Like `several`, with the members of inner lists, such as grids, in their place."""
    return [one for item in several(values) for one in several(item)]


def labels_in(runs: pd.DataFrame, column: str, wanted: Any) -> list[Any]:
    """What `column` holds for each of the `wanted`. A board or a strategy may be given as itself."""
    if column not in runs:
        raise InputError(f"the runs have no column {column!r}: choose from {', '.join(runs)}")
    present = dict.fromkeys(runs[column].dropna().tolist())
    labels = [_label(runs, column, one) for one in (flattened if column == "strategy" else several)(wanted)]
    for label in () if column in ("outcome", "late", "impossible") else labels or [[]]:
        if not isinstance(label, Hashable) or label not in present:
            choices = ", ".join(map(repr, list(present)[:12])) + ", …" * (len(present) > 12)
            raise InputError(f"the experiment has no {column} {label!r}: choose from {choices}")
    return labels


def _part(tables: Tables, runs: pd.DataFrame, missing: pd.DataFrame) -> Tables:
    """The tables that go with these of their `runs`."""
    traces, records = (rows[rows["run"].isin(runs["run"])] for rows in (tables.points, tables.records))
    runs, traces, records, missing = (frame.reset_index(drop=True) for frame in (runs, traces, records, missing))
    return Tables(runs, traces, records, missing, tables.inputs, tables.strategies)


def _joined(names: list[str], each: list[Tables]) -> Tables:
    puzzles = {puzzle for tables in each for puzzle in tables.runs["puzzle"]}
    if len(puzzles) > 1:
        raise InputError(f"an experiment cannot mix puzzles, but these are of {' and '.join(sorted(puzzles))}")
    meanings = Counter(label for label, _ in {pair for tables in each for pair in _meanings(tables).items()})
    boards: dict[tuple[str, str], str] = {}  # the label for each suite and hash
    parts, seen, inputs, described = [], set[str](), dict[str, str](), dict[str, Description]()
    for number, (name, tables) in enumerate(zip(names, each, strict=True), 1):
        mark = name if names.count(name) == 1 else f"{name}, {number}"
        strategies = {label: f"{label} [{mark}]" for label in tables.runs["strategy"] if meanings[label] > 1}
        renamed = {}
        for label, suite, digest in tables.runs[["board", "suite", "board_hash"]].drop_duplicates().to_numpy():
            free = label if label not in boards.values() else f"{suite}/{label}" if suite else f"{label}#{digest[:4]}"
            renamed[label] = boards.setdefault((suite, digest), free)
        new = tables.runs[~tables.runs["run"].isin(seen)]  # a run that several have is taken from the first
        seen.update(new["run"])
        frames = (rows.replace({"strategy": strategies, "board": renamed}) for rows in (new, tables.missing))
        parts.append(_part(tables, *frames)[:4])
        inputs |= tables.inputs
        described |= {strategies.get(label, label): one for label, one in tables.strategies.items()}
    runs, traces, records, missing = (pd.concat(frames, ignore_index=True) for frames in zip(*parts, strict=True))
    # A strategy that has not run on some board at all lacks those runs too, or a table would compare unlike things.
    every = runs[["board", "seed"]].drop_duplicates().merge(runs[["strategy"]].drop_duplicates(), how="cross")
    lacking = pd.concat([missing, columns.not_among(every, runs, "board", "strategy")]).drop_duplicates()
    return Tables(runs, traces, records, columns.not_among(lacking, runs), inputs, described)


def _label(runs: pd.DataFrame, column: str, value: Any) -> Any:
    if column == "board" and isinstance(value, Instance):
        same = runs[runs["board_hash"] == value.digest]
        return next(iter([*same.loc[same["suite"] == value.suite, "board"], *same["board"]]), value.name)
    if column == "strategy" and (isinstance(value, Strategy | str) or callable(value)):
        return _label_of_strategy(runs, value)
    return columns.as_cell(columns.as_data(value))


def _label_of_strategy(runs: pd.DataFrame, given: StrategyLike) -> str:
    """Its plain label, or the one by which it was told apart from another of its name."""
    labels = list(runs["strategy"].unique())
    if isinstance(given, str):
        name, colon, rest = given.partition(":")
        guesses = [given, f"{name} (yours){colon}{rest}"]
    else:
        strategy = Strategy(given)
        label, digest = label_of(problem_named(runs["puzzle"].iloc[0]), strategy), Survey(strategy).digest
        guesses = [label, *(f"{label}#{digest[:length]}" for length in range(4, 17)), str(strategy)]
        if strategy.command:
            guesses[:0] = runs.loc[runs["options"] == one_line(shlex.join(strategy.command)), "strategy"][:1]
    return next((guess for guess in guesses if guess in labels), guesses[0])


def _meanings(tables: Tables) -> dict[str, str]:
    """For each strategy's label: its code and the kit's, what it read, where it ran, and its budget."""
    sources = sorted(set(tables.runs["source"]) - {""})
    kept = {label: (one.digest, one.conditions) for label, one in tables.strategies.items()}
    return {
        label: repr((kept.get(label), sources, runs[_TERMS].iloc[0].tolist()))
        for label, runs in tables.runs.groupby("strategy", sort=False)
    }
