"""One folder of the store: its outputs, its scoreboard with a row for each, and its history with a line for each run.

The outputs are the truth, and the scoreboard describes them. An output is written before its row, and is judged
whenever it is read, so neither a crash between the two nor a damaged scoreboard loses one. No cell of a table holds a
line break, so damage to one line never spreads to the next.
"""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from hashlib import sha256
from math import isfinite
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from puzzlekit._core.driver import confirm_impossible
from puzzlekit._core.problem import Answer, Impossible, Instance, Problem, format_score, points, problem_of
from puzzlekit._errors import InputError, RuleError, StoreError
from puzzlekit._io.files import UNFINISHED, append_line, read_if_there, write_atomically
from puzzlekit._io.names import from_cell, plain_name, printable, to_cell
from puzzlekit._io.progress import notify

if TYPE_CHECKING:
    import pandas as pd

FORMAT = 1
_DECIMALS = 6  # of a score: enough to show one cell of the largest board
# The time goes last, since a line that was cut short then lacks a valid one.
_HISTORY = ["board", "strategy", "method", "score", "empty", "total", "seconds", "gain", "finished"]
_TIME = "%Y-%m-%dT%H:%M:%S.%fZ"


class Row(NamedTuple):
    """What the scoreboard says of one output. From `method` to `version` it tells how that was made, if known."""

    board: str = ""
    score: float = 0.0
    empty: int = 0
    method: str = "unknown"
    strategy: str = ""
    seed: int | None = None
    seconds: float | None = None
    steps: int | None = None
    threads: int | None = None
    version: str = ""
    input_sha256: str = ""
    output_sha256: str = ""


class Entry(NamedTuple):
    """An answer that has been judged, its output, and its row."""

    answer: Answer
    text: str
    row: Row


def judged(instance: Instance, answer: Answer, how: Row, *, proved: bool = False) -> Entry:
    """`answer` with its row, filled in from `how` it was made. One that breaks a rule raises `RuleError`.

    That there is no solution may be `proved` already.
    """
    problem, is_proof = problem_of(instance), isinstance(answer, Impossible)
    if not is_proof:
        problem.judge(instance, answer)
    elif not proved:
        confirm_impossible(problem, instance)
    text, gap = (str(problem.impossible_text), 0) if is_proof else (str(answer), problem.gap(answer))
    row = how._replace(board=instance.name, score=points(problem.gap(instance), gap), empty=gap)
    return Entry(
        answer, text, row._replace(input_sha256=instance.digest, output_sha256=sha256(text.encode()).hexdigest())
    )


class Folder:
    """The folder `place` of a `store`, for instances of one `problem`. Its `rows` go by their input's hash.

    Reading changes nothing. Whoever writes, or asks for a repair, holds the store's lock.
    """

    def __init__(self, store: Path, place: Path, problem: Problem) -> None:
        self._store, self._place, self._problem, self._path = store, place, problem, store / place
        self.is_own = len(place.parts) > 1  # whether it holds the own bests of a strategy
        self._cases = problem.suites[place.name].cases if place.name in problem.suites else {}
        self._scoreboard, self._history = self._path / "scoreboard.csv", store / "history" / f"{place}.csv"
        self.state = data, _ = self.state_on_disk()
        header, *lines = [line for line in (data or b"").splitlines() if line.strip()] or [b""]
        self._lines = {row.input_sha256: line + b"\n" for line in lines if (row := _row_in(line, self._scoreboard))}
        self.rows = {row.input_sha256: row for line in lines if (row := _row_in(line, self._scoreboard))}
        self._damaged = data is not None and (_cells_of(header)[1:] != [*Row._fields] or len(self.rows) != len(lines))
        self._leftovers = list(self._path.glob(UNFINISHED))
        self._by_hash = {file.name.rpartition("-")[2]: file for file in self._path.glob("[!.]*.txt")}

    def state_on_disk(self) -> tuple[bytes | None, int | None]:
        """What changes when anyone edits the scoreboard, or adds or removes a file."""
        return read_if_there(self._scoreboard), self._path.stat().st_mtime_ns if self._path.exists() else None

    def file(self, name: str, digest: str) -> Path:
        """The file for an instance's output. One that comes again under another name keeps its first file."""
        if self._cases:
            return self._path / f"{'best' if self.is_own else 'output'}_{plain_name(name)}.txt"
        named = self._path / f"{plain_name(name)}-{digest[:12]}{'.best' * self.is_own}.txt"
        return named if named.exists() else self._by_hash.get(named.name.rpartition("-")[2], named)

    def read(self, instance: Instance, *, repair: bool = False) -> Entry | None:
        """The output for `instance`, judged again. The one repair sets aside what is wrong, and writes the row anew."""
        file, row = self.file(instance.name, instance.digest), self.rows.get(instance.digest)
        entry, fault = _inspect(instance, file, row)
        faults = {self._scoreboard: "is damaged" * self._damaged, file: fault}
        for path in filter(faults.get, faults):
            way_out = "The store is repaired when this board is next solved or added." * (not repair)
            if repair and (data := read_if_there(path)) is not None and (path != file or row or not entry):
                copy = self._store / "set-aside" / self._place / f"{path.name}.{sha256(data).hexdigest()[:12]}"
                write_atomically(copy, data, like=path)
                way_out = f"It was set aside as {copy}."
            notify(f"{path} {faults[path]}. {way_out}".strip())
        if repair and any(faults.values()):
            self.put(instance, entry)
        return entry

    def put(self, instance: Instance, entry: Entry | None) -> None:
        """Write or remove an output, and then its row. A new row is appended, which costs the same in any store."""
        file, digest = self.file(instance.name, instance.digest), instance.digest
        is_appended = bool(self.rows) and digest not in self.rows and not self._damaged
        _latest.pop(self._path, None)  # so that nobody trusts this object if a write fails
        while self._leftovers:
            self._leftovers.pop().unlink(missing_ok=True)
        if entry is None:
            file.unlink(missing_ok=True)
            self.rows.pop(digest, None)
            self._lines[digest] = b""
        else:
            write_atomically(file, entry.text)
            row = self.rows[digest] = entry.row._replace(board=printable(instance.name))
            self._lines[digest] = _line_of([FORMAT, row.board, format_score(row.score, _DECIMALS), *row[2:]])
        if is_appended:
            table = (self.state[0] or b"") + self._lines[digest]
            append_line(self._scoreboard, self._lines[digest])
        else:
            table = b"".join([_line_of(["format", *Row._fields]), *self._lines.values()])
            write_atomically(self._scoreboard, table)
        self._by_hash[file.name.rpartition("-")[2]], self._damaged = file, False
        self.state, _latest[self._path] = (table, self._path.stat().st_mtime_ns), self

    def without_inputs(self) -> Iterator[Entry]:
        """The outputs that are valid, and are the very files that their rows describe."""
        rows = {self.file(row.board, row.input_sha256): row for row in list(self.rows.values())}
        for file in sorted({*rows, *self._path.glob("[!.]*.txt")}):
            data, row = read_if_there(file), rows.get(file, Row())
            case = self._cases.get(row.board)
            try:
                if data is None or row.output_sha256 != sha256(data).hexdigest():
                    raise RuleError("it is gone" if data is None else "its row is damaged, or is for another output")
                if self._cases and not (case and row.input_sha256.startswith(case.digest)):
                    raise RuleError("its row is not for an official input")
                if self._problem.gap_in(data, case.size if case else None) not in (None, row.empty):
                    raise RuleError("its row was edited")
                yield Entry(None, data.decode(), row._replace(score=self._score(row)))
            except (InputError, RuleError) as error:
                notify(f"{file} is left out until its board is next solved or added: {error}.")

    def note(self, name: str, row: Row, seconds: float, is_gain: bool) -> None:
        """Add a run to the history. The outputs matter more, so a history that cannot be written stops nothing."""
        total = sum(map(self._score if self._cases else attrgetter("score"), self.rows.values()))
        time = f"{datetime.now(UTC):{_TIME}}"
        cells = [name, row.strategy, row.method, row.score, row.empty, total, round(seconds, 6), int(is_gain), time]
        try:
            append_line(self._history, _line_of(_HISTORY) * (not self._history.exists()) + _line_of(cells))
        except OSError as error:
            notify(f"A run is missing from the history: {error}.")

    def _score(self, row: Row) -> float:
        """That of a testcase is worked out anew, since the row's is rounded."""
        return points(self._cases[row.board].gap, row.empty) if row.board in self._cases else row.score

    def gains(self) -> pd.DataFrame:
        """The gains in the history. Lines that cannot be read are reported, and left out."""
        import pandas as pd

        header, *lines = [_cells_of(line) for line in (read_if_there(self._history) or b"").splitlines()] or [_HISTORY]
        runs = pd.DataFrame([cells for cells in lines if len(cells) == len(_HISTORY)], columns=_HISTORY)
        numbers = runs[_HISTORY[3:-1]].apply(pd.to_numeric, errors="coerce").astype(float)
        times = pd.to_datetime(runs["finished"], format=_TIME, errors="coerce", utc=True)
        runs = runs.assign(**numbers.where(numbers.abs() < 2**53), finished=times).dropna()
        if header != _HISTORY or len(runs) < len(lines):
            notify(f"{self._history} is damaged or was edited: {len(runs):,} of its {len(lines):,} runs could be read.")
        gains = runs.assign(seconds_spent=runs["seconds"].cumsum()).query("gain == 1")
        return gains[["finished", *_HISTORY[:6], "seconds_spent"]].astype({"empty": int}).reset_index(drop=True)


_latest: dict[Path, Folder] = {}


def folder_at(store: Path, place: Path, problem: Problem) -> Folder:
    """That folder as it is now. Its scoreboard is parsed, and its files listed, only after another's change."""
    if (folder := _latest.get(store / place)) is None or folder.state != folder.state_on_disk():
        folder = _latest[store / place] = Folder(store, place, problem)
    return folder


def refuse_newer(version: str, path: Path) -> None:
    """Stop at a format version that this release does not know."""
    if re.fullmatch("[0-9]{1,9}", version) and int(version) > FORMAT:
        raise StoreError(
            f"{path} is in format {version}, but this puzzlekit knows only up to {FORMAT}, so the store was left "
            "untouched: upgrade puzzlekit, or choose another folder with --results"
        )


def _inspect(instance: Instance, file: Path, row: Row | None) -> tuple[Entry | None, str]:
    """The output in `file` if it is valid, and what is wrong with it or with its `row`."""
    if (data := read_if_there(file)) is None:
        return None, "is gone" if row else ""
    claim = row if row and row.output_sha256 == sha256(data).hexdigest() else None
    try:
        entry = judged(instance, problem_of(instance).answer(instance, data), Row(), proved=claim is not None)
    except (InputError, RuleError, TimeoutError) as error:
        return None, f"is damaged ({error})"
    if claim and claim.empty == entry.row.empty and abs(claim.score - entry.row.score) <= 10**-_DECIMALS:
        return entry._replace(row=claim._replace(board=instance.name, score=entry.row.score)), ""
    fault = "or its row was edited, or a write was cut short" if row else "has no row in the scoreboard"
    return entry, f"{fault}; judged again, it is valid and counts for {format_score(entry.row.score)} points"


def _line_of(cells: Iterable[object]) -> bytes:
    """One line of CSV, in which text stays text."""
    safe, text = [to_cell(printable(cell)) if isinstance(cell, str) else cell for cell in cells], io.StringIO()
    csv.writer(text, lineterminator="\n").writerow(safe)
    return text.getvalue().encode()


def _cells_of(line: bytes) -> list[str]:
    """The cells of one line of CSV. A line that is not CSV has one empty cell."""
    with suppress(UnicodeDecodeError, csv.Error):
        return [from_cell(cell) for cell in next(csv.reader([line.decode("utf-8-sig")]))] or [""]
    return [""]


@lru_cache(maxsize=2**16)  # so that another writer's change costs the parsing of its own rows only
def _row_in(line: bytes, path: Path) -> Row | None:
    (version, *cells), kinds = _cells_of(line), (str, float, int, str, str, int, float, int, int, str, str, str)
    refuse_newer(version, path)
    with suppress(ValueError):
        row = Row._make(kind(one) if one or kind is str else None for kind, one in zip(kinds, cells, strict=True))
        if all(cells[1:3]) and isfinite(row.score) and re.fullmatch("[0-9a-f]{128}", "".join(cells[-2:])):
            return row if (row.score >= 10) == (row.empty == 0) else None
    return None
