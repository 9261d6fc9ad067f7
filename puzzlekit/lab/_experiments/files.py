"""An experiment's parts as the texts of its files, and back."""

import io
import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import pandas as pd

from puzzlekit._core.budget import deadline
from puzzlekit._core.problem import PROBLEMS
from puzzlekit._io.names import from_cell, to_cell
from puzzlekit.lab._experiments import columns
from puzzlekit.lab._experiments.columns import Parts, Setup

FORMAT = 2
RUNS, TRACES, RECORDS, SETUP = "runs.csv", "traces.csv", "records.csv", "setup.json"


class Damaged(Exception):
    """Its arguments are the name of a file, and what is wrong with it."""


class NewerFormat(Exception):
    pass


def as_files(parts: Parts) -> dict[str, str]:
    """The runs come last: where the files replace others, that is the step that commits them all."""
    runs = parts.runs[list(columns.RUN_COLUMNS)].join(columns.parameters(parts.runs))
    setup = parts.setup._asdict() | {"missing": parts.missing.to_numpy().tolist()}
    return {
        SETUP: json.dumps(setup, indent=1),
        TRACES: _as_csv(parts.points),
        RECORDS: _as_csv(parts.records),
        RUNS: _as_csv(runs.assign(format=FORMAT)[["format", *runs]]),
    }


def from_files(versions: Callable[[str], list[bytes]]) -> Parts:
    """`versions` gives the contents that a file may have. The first that agrees with the runs is taken."""

    def first_sound(name: str, parse: Callable[[bytes], Any]) -> Any:
        if not (found := versions(name)):
            raise Damaged(name, "it is missing")
        *others, last = found
        for data in others:
            with suppress(Damaged):
                return parse(data)
        return parse(last)

    cells = first_sound(RUNS, lambda data: _cells(data, RUNS))
    formats = set(cells.get("format", ()))
    if any(version.isdecimal() and float(version) > FORMAT for version in formats):
        raise NewerFormat
    if formats == {"1"}:
        runs = _typed(cells, columns.FIRST_RUN_COLUMNS, RUNS)
        return _migrated(runs, first_sound(TRACES, lambda data: _points(runs, _cells(data, TRACES).assign(steps=""))))
    if formats != {str(FORMAT)}:
        raise Damaged(RUNS, "it does not say its format")
    runs = _typed(cells, columns.RUN_COLUMNS, RUNS)
    if runs["puzzle"].nunique() != 1 or runs["puzzle"][0] not in PROBLEMS:
        raise Damaged(RUNS, "its column puzzle does not name one of the kit's puzzles")
    points = first_sound(TRACES, lambda data: _points(runs, _cells(data, TRACES)))
    records = first_sound(RECORDS, lambda data: _records(runs, _cells(data, RECORDS)))
    return Parts(runs, points, records, *first_sound(SETUP, lambda data: _setup(runs, data)))


def _migrated(runs: pd.DataFrame, points: pd.DataFrame) -> Parts:
    """Format 1 was for Sudoku alone. It did not keep when a proof came, so the end of the run stands for that."""
    last_gain = runs["run"].map(points.drop_duplicates(["run", "empty"]).groupby("run")["seconds"].last())
    outcome = pd.Series("undecided", runs.index).case_when(
        [(runs["error"] != "", "failed"), (runs["empty"] == 0, "solved"), (runs["impossible"], "impossible")]
    )
    side, share = runs["order"] ** 2, 5 * (20 * (1 - runs["empty_before"] / runs["order"] ** 4)).round()
    runs = runs.assign(
        puzzle="sudoku",
        family=[f"{side}×{side}, about {share:.0f}% clues" for side, share in zip(side, share, strict=True)],
        outcome=outcome,
        late=last_gain > deadline(runs["budget_seconds"]),
        decided=last_gain.where(outcome == "solved", runs["seconds"].where(outcome == "impossible")),
        answer_hash="",
        records=0,
    )
    missing = columns.table_of([], columns.MISSING_COLUMNS)
    return Parts(runs.astype(columns.RUN_COLUMNS), points, columns.record_table([]), missing, Setup({}, {}))


def _points(runs: pd.DataFrame, cells: pd.DataFrame) -> pd.DataFrame:
    """The traces, which must end as `runs` say. That finds rows that are missing from either table."""
    points = _typed(cells, columns.POINT_COLUMNS, TRACES)
    ending = ["run", "seconds", "empty", "steps"] if "outcome" in runs else ["run", "seconds", "empty"]
    times = points.groupby("run")["seconds"]
    if (times.diff() < 0).any() or times.first().any() or points["seconds"].hasnans:
        raise Damaged(TRACES, "a trace does not run forward from 0 seconds")
    ends, said = points.drop_duplicates("run", keep="last")[ending], runs[ending].fillna(0)
    if runs.empty or sorted(ends.itertuples(index=False)) != sorted(said.itertuples(index=False)):
        raise Damaged(RUNS, f"it does not agree with {TRACES}, so one of them is cut short or edited")
    return points


def _records(runs: pd.DataFrame, cells: pd.DataFrame) -> pd.DataFrame:
    names = {name: "float64" for name in cells if name not in columns.RECORD_COLUMNS}
    records = _typed(cells, columns.RECORD_COLUMNS | names, RECORDS)
    if records["run"].value_counts().to_dict() != runs.set_index("run")["records"].loc[lambda n: n > 0].to_dict():
        raise Damaged(RUNS, f"it does not agree with {RECORDS}, so one of them is cut short or edited")
    return records


def _setup(runs: pd.DataFrame, data: bytes) -> tuple[pd.DataFrame, Setup]:
    try:
        saved = json.loads(data)
        missing = columns.table_of(saved["missing"], columns.MISSING_COLUMNS)
        inputs = {digest: text + "" for digest, text in saved["inputs"].items()}
        keys = ("kind", "name", "options", "parameters", "digest", "source")
        strategies = {label: {key: one[key] + "" for key in keys} for label, one in saved["strategies"].items()}
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError, OverflowError):
        raise Damaged(SETUP, "it is not as it was written") from None
    done = missing.merge(runs[list(missing)].drop_duplicates(), how="left", indicator=True)["_merge"] == "both"
    return missing[~done].reset_index(drop=True), Setup(inputs, strategies)


def _as_csv(table: pd.DataFrame) -> str:
    texts = [name for name in table if name != "run" and table[name].dtype in ("str", object)]
    safe = {name: table[name].map(lambda value: to_cell(value) if isinstance(value, str) else value) for name in texts}
    return str(table.assign(**safe).rename(columns=to_cell).to_csv(index=False, lineterminator="\n"))


def _cells(data: bytes, name: str) -> pd.DataFrame:
    try:
        return pd.read_csv(io.BytesIO(data), dtype="str", na_filter=False).rename(columns=from_cell)
    except ValueError as error:
        raise Damaged(name, f"it is not CSV ({str(error).strip()})") from None


def _typed(cells: pd.DataFrame, kinds: dict[str, str], file: str) -> pd.DataFrame:
    typed = {}
    for name, kind in kinds.items():
        if name not in cells:
            raise Damaged(file, f"it has no column {name}")
        try:
            typed[name] = _column(cells[name], kind)
        except (ValueError, TypeError, OverflowError, KeyError):
            raise Damaged(file, f"its column {name} holds something that does not belong there") from None
    return pd.DataFrame(typed).reset_index(drop=True)


def _column(cells: pd.Series, kind: str) -> pd.Series:
    if kind == "str":
        return cells.map(from_cell).astype(kind)
    if kind == "bool":
        return cells.str.lower().map({"true": True, "false": False}.__getitem__).astype(kind)
    return cells.mask(cells == "").astype(kind)
