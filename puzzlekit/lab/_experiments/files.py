"""An experiment on disk: a folder of `results/experiments/`, or one zip. Either is only ever read as data."""

import hashlib
import io
import itertools
import json
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import pandas as pd

from puzzlekit._core.budget import deadline
from puzzlekit._core.problem import PROBLEMS
from puzzlekit._core.strategy import literal
from puzzlekit._errors import InputError, StoreError
from puzzlekit._io.files import (
    locked,
    read_if_there,
    reporting,
    require_writable,
    unzipped,
    write_atomically,
    write_output,
    zipped,
)
from puzzlekit._io.names import from_cell, printable, safe_name, to_cell
from puzzlekit._io.progress import notify
from puzzlekit._io.text import as_path
from puzzlekit.lab._experiments import columns
from puzzlekit.lab._experiments.columns import MISSING_COLUMNS, Description, Tables
from puzzlekit.lab._testcases import results_folder

FORMAT = 2
RUNS, TRACES, RECORDS, SETUP, NAME = "runs.csv", "traces.csv", "records.csv", "setup.json", "name.txt"
_DISAGREE = f"it does not agree with {RUNS}, so one of them is cut short or edited"
_TABLES = SETUP, TRACES, RECORDS, RUNS  # the runs last: replacing them is the one step that commits all four


class _Damaged(StoreError):
    """A file of an experiment is not as it was written."""


def folder_of(name: str, results: str | Path | None) -> Path:
    """The folder of the experiment `name`, which lies among the others whatever the name says."""
    if not isinstance(name, str) or not name:
        raise InputError(f"an experiment's name is some text, not {name!r}")
    root = results_folder(results) / "experiments"
    return next((folder for folder in saved_in(root) if folder.name == name), root / safe_name(name))


def saved_in(root: Path) -> list[Path]:
    """The folders of the experiments, the latest first."""
    with reporting("read", root):
        tables = sorted(root.glob(f"*/{RUNS}"), key=lambda table: table.stat().st_mtime_ns, reverse=True)
    return [table.parent for table in tables]


def read_folder(folder: Path) -> Tables:
    """The staged files count if they agree with the runs, since a writer may have died between two of them."""
    found = {file: read_if_there(folder / file) for name in _TABLES for file in (name, f".{name}.new")}
    if staged := {name: data for name in _TABLES if (data := found[f".{name}.new"])}:
        with suppress(_Damaged):
            return _from_files(found | staged, folder)
    try:
        return _from_files(found, folder)
    except _Damaged as error:
        raise _Damaged(f"{error}. Run the same comparison again to rebuild it from the finished runs") from None


def require_savable(folder: Path) -> None:
    """Refuse, before any work, a folder that is read-only or holds a newer format."""
    with locked(folder.parent), suppress(_Damaged):
        read_folder(folder)


def save(tables: Tables, folder: Path, keys: Collection[str]) -> bool:
    """Write the files, and say whether that was done. `keys` are the jobs', by which a run that failed goes.

    If the folder has runs that `tables` lack, it is kept: under another name, or if they are unfinished, as it is.
    """
    files = _as_files(tables)
    with locked(folder.parent), reporting("write in", folder):
        try:
            if (folder / RUNS).exists() and set(read_folder(folder).runs["run"]).difference(tables.runs["run"], keys):
                if len(tables.missing[tables.missing["strategy"].isin(tables.strategies)]):
                    return False
                _set_aside(folder, "held other runs")
        except _Damaged:
            _set_aside(folder, "was damaged")
        for name in _TABLES:
            write_atomically(folder / (name if name == RUNS else f".{name}.new"), files[name], like=folder / name)
        for name in _TABLES[:-1]:
            (folder / f".{name}.new").replace(folder / name)
    return True


def _set_aside(folder: Path, why: str) -> None:
    names = (folder.with_name(f"{folder.name}.{number}") for number in itertools.count(1))
    aside = folder.rename(next(name for name in names if not name.exists()))
    notify(f"The earlier experiment {folder.name} {why}, and is kept as {aside.name}.")


def write_zip(name: str, tables: Tables, path: str | Path) -> Path:
    """The experiment's own files, but with each board and each strategy's source in a file of its own."""
    require_writable(path)
    runs, inputs, strategies = tables.runs, tables.inputs, tables.strategies
    if runs.empty or not (set(runs["board_hash"]) <= inputs.keys() and set(runs["strategy"]) <= strategies.keys()):
        raise InputError(f"{name} has no runs, or is of format 1, which kept no boards: run its comparison again first")
    used = {label: _without_secrets(strategies[label]) for label in runs["strategy"].unique()}
    needs = [
        printable(f"A rerun of {label} will need the {', '.join([f'{one.kind} {one.name}', *one.needs])}.")
        for label, one in used.items()
        if one.kind != "built-in" or one.source
    ]
    where = runs["error"].str.partition(": ")[0]  # the rest of a message may quote a global's value
    files = {
        NAME: name,
        "needs.txt": "".join(f"{line}\n" for line in needs),
        **_as_files(tables._replace(runs=runs.assign(error=where), inputs={}, strategies=used)),
        **{f"boards/{digest}.in": inputs[digest] for digest in runs["board_hash"].unique()},
        **{f"strategies/{safe_name(it.name)}-{it.digest[:8]}.txt": it.source for it in used.values() if it.source},
    }
    write_output(path, zipped(files))
    for line in needs:
        notify(line)
    return as_path(path)


def _without_secrets(kept: Description) -> Description:
    """A default that is text, and that the source does not spell out, is the value of some global."""
    values = {
        name: value
        for name, value in (kept.values or {}).items()
        if kept.kind == "built-in" or name in (kept.given or ()) or not isinstance(value, str) or value in kept.source
    }
    return kept if kept.values is None else kept._replace(values=values)


def read_zip(path: str | Path) -> tuple[str, Tables]:
    """The name and the tables. A zip that was unpacked and packed again with its folder is fine."""
    members = unzipped(path)
    top = min((name.removesuffix(NAME) for name in members if name.endswith(NAME)), key=len, default="")
    files = {name.removeprefix(top): data for name, data in members.items()}
    try:
        tables = _from_files(files, Path())
    except StoreError as error:
        raise InputError(f"{path} is damaged, or is no experiment that this version exports: {error}") from None
    boards = {hashlib.sha256(data).hexdigest(): data.decode(errors="replace") for data in files.values()}
    if {*tables.runs["board_hash"], *tables.runs["strategy"]} - {*boards, *tables.strategies}:
        raise InputError(f"{path} is damaged: one of its boards or strategies is missing or changed")
    return files.get(NAME, b"").decode(errors="replace") or as_path(path).stem, tables._replace(inputs=boards)


def _as_files(tables: Tables) -> dict[str, str]:
    runs = tables.runs[list(columns.RUN_COLUMNS)].join(columns.parameter_columns(tables.runs, tables.strategies))
    strategies = {label: one._asdict() for label, one in tables.strategies.items()}
    setup = {"inputs": tables.inputs, "strategies": strategies, "missing": tables.missing.to_numpy().tolist()}
    return {
        SETUP: json.dumps(setup, indent=1),
        TRACES: _as_csv(tables.points),
        RECORDS: _as_csv(tables.records),
        RUNS: _as_csv(runs.assign(format=FORMAT)[["format", *runs]]),
    }


def _from_files(files: Mapping[str, bytes | None], folder: Path) -> Tables:
    @contextmanager
    def reading(name: str) -> Iterator[bytes]:
        try:
            _require(files.get(name), "it is missing or empty")
            yield files[name] or b""
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError, OverflowError) as error:
            raise _Damaged(f"{folder / name} is damaged: {printable(str(error).strip()[:200])}") from None

    with reading(RUNS) as data:
        (version,) = set(_table(data, {"format": "int64"})["format"]) or {0}
        if version > FORMAT:
            raise StoreError(
                f"{folder / RUNS} is in a newer format than {FORMAT}, and is left as it is: upgrade puzzlekit"
            )
        _require(version > 0, "it has no runs")
        runs = _table(data, columns.FIRST_RUN_COLUMNS if version == 1 else columns.RUN_COLUMNS)
        _require(version == 1 or set(runs["puzzle"]) in [{name} for name in PROBLEMS], "it names no one puzzle")
    with reading(TRACES) as data:
        points = _points(runs, data, {} if version == 1 else {"steps": "Int64"})
    if version == 1:
        return _migrated(runs, points)
    with reading(RECORDS) as data:
        records = _table(data, columns.RECORD_COLUMNS, others="float64")
        counts = runs.loc[runs["records"] > 0].set_index("run")["records"]
        _require(records["run"].value_counts().to_dict() == counts.to_dict(), _DISAGREE)
    with reading(SETUP) as data:
        setup = json.loads(data)
        inputs = {digest: text + "" for digest, text in setup["inputs"].items()}  # which fails unless it is text
        strategies = {label: _description(Description(**one)) for label, one in setup["strategies"].items()}
        missing = columns.table_of(setup["missing"], MISSING_COLUMNS)
    return Tables(runs, points, records, columns.not_among(missing, runs), inputs, strategies)


def _require(condition: object, cause: str) -> None:
    if not condition:
        raise ValueError(cause)


def _migrated(runs: pd.DataFrame, points: pd.DataFrame) -> Tables:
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
    points, missing = points.assign(steps=None).astype(columns.POINT_COLUMNS), columns.table_of([], MISSING_COLUMNS)
    return Tables(runs.astype(columns.RUN_COLUMNS), points, columns.record_table([]), missing, {}, {})


def _points(runs: pd.DataFrame, data: bytes, more: dict[str, str]) -> pd.DataFrame:
    """The traces, which must end as `runs` say. That finds rows that are missing from either table."""
    points = _table(data, {"run": "str", "seconds": "float64", "empty": "int64", **more})
    times = points.groupby("run")["seconds"]
    is_sound = not ((times.diff() < 0).any() or times.first().any() or points["seconds"].hasnans)
    _require(is_sound, "a trace does not run forward from 0 seconds")
    ends, said = points.drop_duplicates("run", keep="last").fillna(0), runs[list(points)].fillna(0)
    _require(sorted(ends.itertuples(index=False)) == sorted(said.itertuples(index=False)), _DISAGREE)
    return points


def _description(saved: Description) -> Description:
    """Version 0.2 kept the values of globals above a function's source, and the files that a command names."""
    "".join([*saved[:6], *dict(saved.values or {}), *saved.needs, *literal(saved.parameters, {}).keys()])  # all text
    if saved.values is not None:
        return saved
    head, gap, rest = ("" if saved.kind == "program" else saved.source).partition("\n\n")
    value = re.compile(r"^(?:# )?(\w+) = .*\n?", re.MULTILINE)
    return saved._replace(
        source=value.sub("", head) + gap + rest, needs=[f"global {one}" for one in value.findall(head)]
    )


def _as_csv(table: pd.DataFrame) -> str:
    texts = [name for name in table if name != "run" and table[name].dtype in ("str", object)]
    safe = {name: table[name].map(lambda value: to_cell(value) if isinstance(value, str) else value) for name in texts}
    return str(table.assign(**safe).rename(columns=to_cell).to_csv(index=False, lineterminator="\n"))


def _table(data: bytes, kinds: dict[str, str], others: str | None = None) -> pd.DataFrame:
    """The columns in `kinds`, with those types; and the `others` too, if they have a type."""
    cells = pd.read_csv(io.BytesIO(data), dtype="str", na_filter=False).rename(columns=from_cell)
    kinds = kinds | {name: others for name in cells if others and name not in kinds}
    _require(kinds.keys() <= set(cells), f"it has no column {min(kinds.keys() - set(cells), default='')}")
    parsers = {"str": from_cell, "bool": lambda cell: {"true": True, "false": False}[cell.lower()]}
    typed = {name: cells[name].map(parsers.get(kind, lambda cell: cell or None)) for name, kind in kinds.items()}
    return pd.DataFrame(typed).astype(kinds).reset_index(drop=True)
