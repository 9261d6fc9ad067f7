"""What `compare` returns."""

from __future__ import annotations

import html
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from puzzlekit._errors import InputError
from puzzlekit.lab._experiments import columns, report
from puzzlekit.lab._experiments.archive import write_zip
from puzzlekit.lab._experiments.columns import Parts, Setup
from puzzlekit.lab._experiments.subsets import filtered, flattened, joined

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
        _setup: Setup | None = None,
    ) -> None:
        self.name, self.runs = name, runs.join(columns.parameters(runs).drop(columns=list(runs), errors="ignore"))
        self.missing = columns.table_of([], columns.MISSING_COLUMNS) if missing is None else missing
        self.differences: pd.DataFrame | None = None
        records = columns.record_table([]) if _records is None else _records
        self._parts = Parts(self.runs, _points, records, self.missing, _setup or Setup({}, {}))

    @cached_property
    def traces(self) -> pd.DataFrame:
        """The `seconds`, `empty`, `score` and `steps` of each run's best answer so far."""
        runs = self.runs[[*_NAMES, "run", "empty_before", "error", "score"]]
        rows = runs.merge(self._parts.points, on="run")
        score = (10 * (rows["empty_before"] - rows["empty"]) / rows["empty_before"]).fillna(10.0)
        rows["score"] = score.where(rows["error"] == "", 0.0).where(rows["score"].notna())
        return rows[[*_NAMES, "seconds", "empty", "score", "run", "steps"]]

    @cached_property
    def records(self) -> pd.DataFrame:
        """What the strategies noted with `budget.record`: `seconds`, `steps`, and a column for each name."""
        return self.runs[[*_NAMES, "run"]].merge(self._parts.records, on="run").drop(columns="run")

    def filter(self, **wanted: Any) -> Experiment:
        """The part whose runs have these values, each one or a list: `filter(strategy=["anneal", mine], order=9)`."""
        return Experiment(self.name, *filtered(self._parts, wanted))

    def join(self, *others: Experiment) -> Experiment:
        """One experiment with the runs of all. A strategy that differs between them is labelled with their names."""
        each = flattened([self, *others])
        if not all(isinstance(one, Experiment) for one in each):
            raise InputError("join takes experiments, from pk.compare or pk.lab.load")
        names = [one.name for one in each]
        return Experiment("+".join(dict.fromkeys(names)), *joined(names, [one._parts for one in each]))

    def export(self, path: str | Path) -> Path:
        """Write one zip with the tables, boards, settings, versions and your strategies' source, for `pk.lab.rerun`."""
        return write_zip(self.name, self._parts, path)

    def __repr__(self) -> str:
        table = [] if self.runs.empty else [self._totals().to_string(index=False)]
        return "\n".join([report.headline(self.name, self.runs), *table, *report.warnings(self.runs, self.missing)])

    def _repr_html_(self) -> str:
        lines = report.headline(self.name, self.runs), *report.warnings(self.runs, self.missing)
        headline, *notes = (f"<p>{html.escape(line)}</p>" for line in lines)
        table = "" if self.runs.empty else self._totals().to_html(index=False, border=0)
        return f'<div class="tex2jax_ignore mathjax_ignore">{headline}{table}{"".join(notes)}</div>'

    def _totals(self) -> pd.DataFrame:
        return report.totals(report.final_runs(self.runs, self.traces))
