"""What `compare` returns."""

from __future__ import annotations

import html
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from puzzlekit.sudoku._rules import format_score

RUN_COLUMNS = {
    "board": "str",
    "strategy": "str",
    "seed": "int64",
    "score": "float64",
    "empty": "int64",
    "seconds": "float64",
    "steps": "Int64",
    "method": "str",
    "impossible": "bool",
    "error": "str",
    "suite": "str",
    "order": "int64",
    "empty_before": "int64",
    "board_hash": "str",
    "options": "str",
    "budget_seconds": "float64",
    "budget_steps": "Int64",
    "threads": "int64",
    "finished": "str",
    **dict.fromkeys(["source", "puzzlekit", "python", "numpy", "numba", "processor", "run"], "str"),
}
POINT_COLUMNS = {"run": "str", "seconds": "float64", "empty": "int64"}

_REASONS_SHOWN = 3
_LATE = 1.1  # times the budget and a second: more than the driver allows even an external program


@dataclass(frozen=True, eq=False, repr=False)
class Experiment:
    """The runs of one comparison. `pk.compare` makes one, and `pk.lab.load(name)` brings it back."""

    name: str
    runs: pd.DataFrame  # one row for each board, strategy and seed, with its provenance
    _points: pd.DataFrame  # the traces, without what follows from `runs`

    @cached_property
    def traces(self) -> pd.DataFrame:
        """The `seconds`, `empty` and `score` of each run's best board so far, by `board`, `strategy` and `seed`."""
        rows = self.runs[["board", "strategy", "seed", "run", "empty_before", "error"]].merge(self._points, on="run")
        score = (10 * (rows["empty_before"] - rows["empty"]) / rows["empty_before"]).fillna(10.0)
        rows["score"] = score.where(rows["error"] == "", 0.0)
        return rows[["board", "strategy", "seed", "seconds", "empty", "score", "run"]]

    def __repr__(self) -> str:
        table = [] if self.runs.empty else [self._summary().to_string(index=False)]
        return "\n".join([self._headline(), *table, *self._notes()])

    def _repr_html_(self) -> str:
        headline, *notes = (f"<p>{html.escape(line)}</p>" for line in (self._headline(), *self._notes()))
        table = "" if self.runs.empty else self._summary().to_html(index=False, border=0)
        return f'<div class="tex2jax_ignore mathjax_ignore">{headline}{table}{"".join(notes)}</div>'

    def _headline(self) -> str:
        if self.runs.empty:
            return f"Experiment {self.name}: no runs"
        counts = [count(self.runs[column].nunique(), column) for column in ("board", "strategy", "seed")]
        first = self.runs.iloc[0]
        budget = (
            count(first["budget_steps"], "step")
            if pd.isna(first["budget_seconds"])
            else f"{first['budget_seconds']:g} s"
        )
        return f"Experiment {self.name}: {count(len(self.runs), 'run')} of {budget}, {' × '.join(counts)}"

    def _summary(self) -> pd.DataFrame:
        """For each strategy, the sum over the boards of its median over the seeds. Each suite has its own sum."""
        suites = self.runs.groupby("suite", sort=False)
        table = pd.DataFrame(
            {"suite": suite or "other", "strategy": strategy, **_totals(runs)}
            for suite, boards in suites
            for strategy, runs in boards.groupby("strategy", sort=False)
        )
        return table if self.runs["suite"].any() else table.drop(columns="suite")

    def _notes(self) -> list[str]:
        failures = self.runs[self.runs["error"] != ""].groupby(["strategy", "error"], sort=False).size()
        notes = [f"{name} failed in {count(runs, 'run')}: {reason}" for (name, reason), runs in failures.items()]
        more = ['The column runs["error"] has the other reasons.'] if len(notes) > _REASONS_SHOWN else []
        late = self.runs[self.runs["seconds"] > _LATE * (self.runs["budget_seconds"] + 1)]
        longest = late.groupby("strategy", sort=False)["seconds"].max()
        overruns = [f"{name} ran past its budget, for up to {seconds:.1f} s." for name, seconds in longest.items()]
        return notes[:_REASONS_SHOWN] + more + overruns


def _totals(runs: pd.DataFrame) -> dict[str, str]:
    medians = runs.groupby("board")[["score", "empty", "seconds"]].median()
    score, empty, seconds = medians.sum()
    return {
        "score": f"{format_score(score, 3, out_of=10 * len(medians))} / {10 * len(medians)}",
        "empty cells": f"{empty:,.1f}".removesuffix(".0"),
        "seconds": f"{seconds:.2f}",
        "solved": f"{(runs['score'] == 10).sum()} / {len(runs)}",
    }


def count(number: int, noun: str) -> str:
    """As in "1 run" or "2 strategies"."""
    return f"{number:,} {noun if number == 1 else noun.replace('y', 'ie') + 's'}"
