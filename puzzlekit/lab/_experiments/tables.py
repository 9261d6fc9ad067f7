"""An experiment on disk: `runs.csv` and `traces.csv`, in a folder of `results/experiments/`."""

import io
import itertools
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import pandas as pd

from puzzlekit._errors import InputError, StoreError
from puzzlekit._io.files import from_cell, locked, reporting, safe_name, to_cell, write_atomically
from puzzlekit._io.progress import notify
from puzzlekit.lab._experiments.experiment import POINT_COLUMNS, RUN_COLUMNS, Experiment
from puzzlekit.lab._folders import results_folder

FORMAT = 1
_RUNS, _TRACES = "runs.csv", "traces.csv"
_STAGED_TRACES = ".traces.csv.new"


class _Damaged(StoreError):
    """The tables are not as they were written."""


def experiments_folder(results: str | Path | None) -> Path:
    """The folder that holds every experiment."""
    return results_folder(results) / "experiments"


def folder_of(name: str, results: str | Path | None) -> Path:
    """The folder of the experiment `name`, which lies among the others whatever the name says."""
    if not isinstance(name, str) or not name:
        raise InputError(f"an experiment's name is some text, not {name!r}")
    root = experiments_folder(results)
    return next((folder for folder in _saved(root) if folder.name == name), root / safe_name(name))


def load(name: str, *, results: str | Path | None = None) -> Experiment:
    """A past experiment, as it was saved. Nothing is run, so it does not matter how the code has changed since."""
    folder = folder_of(name, results)
    saved = _saved(folder.parent)
    if folder not in saved:
        latest = ", ".join(folder.name for folder in saved[:5])
        hint = f"the latest are {latest}" if saved else "pk.compare saves them there"
        raise InputError(f"there is no experiment {name!r} in {folder.parent}: {hint}")
    return _read(folder)


def experiments(*, results: str | Path | None = None) -> pd.DataFrame:
    """The saved experiments, the latest first. One that cannot be loaded is reported and left out."""
    rows = []
    for folder in _saved(experiments_folder(results)):
        try:
            runs = _read(folder).runs
        except StoreError as error:
            notify(str(error))
            continue
        strategies = ", ".join(runs["strategy"].unique())
        rows.append((folder.name, runs["finished"].max(), len(runs), runs["board"].nunique(), strategies))
    return pd.DataFrame(rows, columns=["name", "finished", "runs", "boards", "strategies"])


def require_savable(folder: Path) -> None:
    """Refuse, before any work, a folder that is read-only or holds a newer format."""
    with locked(folder.parent):
        _earlier_runs(folder)


def save(experiment: Experiment, folder: Path, planned: Collection[str]) -> None:
    """Write the tables. If those that are there hold anything but `planned` runs, they are kept under another name."""
    runs = experiment.runs.assign(format=FORMAT)[["format", *RUN_COLUMNS]]
    with locked(folder.parent), reporting("write in", folder):
        earlier = _earlier_runs(folder)
        if earlier is None or not earlier.issubset(planned):
            _set_aside(folder, "was damaged" if earlier is None else "held other runs")
        # Replacing the runs is the one step that commits both tables: `_read` looks for the staged traces too.
        write_atomically(folder / _STAGED_TRACES, _as_csv(experiment._points))
        write_atomically(folder / _RUNS, _as_csv(runs))
        (folder / _STAGED_TRACES).replace(folder / _TRACES)


def _saved(root: Path) -> list[Path]:
    with reporting("read", root):
        tables = sorted(root.glob(f"*/{_RUNS}"), key=lambda table: table.stat().st_mtime_ns, reverse=True)
    return [table.parent for table in tables]


def _earlier_runs(folder: Path) -> set[str] | None:
    """The keys of the runs saved in `folder`, or None if its tables are damaged."""
    try:
        return set(_read(folder).runs["run"]) if (folder / _RUNS).exists() else set()
    except _Damaged:
        return None


def _set_aside(folder: Path, why: str) -> None:
    names = (folder.with_name(f"{folder.name}.{number}") for number in itertools.count(1))
    aside = folder.rename(next(name for name in names if not name.exists()))
    notify(f"The earlier experiment {folder.name} {why}, and is kept as {aside.name}.")


def _as_csv(table: pd.DataFrame) -> str:
    text = {column: table[column].map(to_cell) for column in table if table[column].dtype == "str" and column != "run"}
    return str(table.assign(**text).to_csv(index=False, lineterminator="\n"))


def _read(folder: Path) -> Experiment:
    cells = _cells(folder / _RUNS)
    _require_known_format(cells, folder / _RUNS)
    runs = _typed(cells, RUN_COLUMNS, folder / _RUNS)
    with suppress(StoreError):
        return Experiment(folder.name, runs, _points(runs, folder / _STAGED_TRACES))
    return Experiment(folder.name, runs, _points(runs, folder / _TRACES))


def _points(runs: pd.DataFrame, file: Path) -> pd.DataFrame:
    """The traces in `file`, which must end as `runs` say. That finds rows that are missing from either table."""
    points = _typed(_cells(file), POINT_COLUMNS, file)
    times = points.groupby("run")["seconds"]
    if (times.diff() < 0).any() or times.first().any() or points["seconds"].hasnans:
        raise _damaged(file, "a trace does not run forward from 0 seconds")
    ends = points.drop_duplicates("run", keep="last")
    said = runs[list(POINT_COLUMNS)].fillna(0.0)
    if runs.empty or sorted(ends.itertuples(index=False)) != sorted(said.itertuples(index=False)):
        raise _damaged(
            file.with_name(_RUNS), f"it does not agree with {file.name}, so one of them is cut short or edited"
        )
    return points


def _cells(file: Path) -> pd.DataFrame:
    with reporting("read", file):
        content = file.read_bytes() if file.exists() else None
    if content is None:
        raise _damaged(file, "it is missing")
    try:
        return pd.read_csv(io.BytesIO(content), dtype="str", na_filter=False)
    except ValueError as error:
        raise _damaged(file, f"it is not CSV ({str(error).strip()})") from None


def _require_known_format(cells: pd.DataFrame, file: Path) -> None:
    formats = set(cells.get("format", ()))
    if any(version.isdecimal() and float(version) > FORMAT for version in formats):
        raise StoreError(f"{file} is in a newer format than {FORMAT}, and is left as it is: upgrade puzzlekit")
    if formats != {str(FORMAT)}:
        raise _damaged(file, "it does not say its format")


def _typed(cells: pd.DataFrame, kinds: dict[str, str], file: Path) -> pd.DataFrame:
    columns = {}
    for name, kind in kinds.items():
        if name not in cells:
            raise _damaged(file, f"it has no column {name}")
        try:
            columns[name] = _column(cells[name], kind)
        except (ValueError, TypeError, OverflowError, KeyError):
            raise _damaged(file, f"its column {name} holds something that does not belong there") from None
    return pd.DataFrame(columns).reset_index(drop=True)


def _column(cells: pd.Series, kind: str) -> pd.Series:
    if kind == "str":
        return cells.map(from_cell).astype(kind)
    if kind == "bool":
        return cells.str.lower().map({"true": True, "false": False}.__getitem__).astype(kind)
    return cells.mask(cells == "").astype(kind)


def _damaged(file: Path, cause: str) -> _Damaged:
    return _Damaged(f"{file} is damaged: {cause}. Run the same comparison again to rebuild it from the finished runs")
