"""One folder of the store: the best output for each of its boards, and their scoreboard.

The outputs are the truth and the scoreboard describes them. An output is always written before its row, and an output
that its row does not describe is judged afresh, so no crash between the two and no damaged scoreboard loses one.
"""

import hashlib
import math
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from puzzlekit._errors import RuleError
from puzzlekit._io.files import UNFINISHED, locked, plain_name, reporting, write_atomically
from puzzlekit._io.progress import notify
from puzzlekit.lab._scoreboard import SCORE_DECIMALS, Origin, Row, Scoreboard, format_scoreboard, parse_scoreboard
from puzzlekit.lab._suites import SUITES
from puzzlekit.sudoku._board import Board
from puzzlekit.sudoku._output import parse_output
from puzzlekit.sudoku._rules import format_score, score

OTHER_BOARDS = "boards"  # in place of a suite, for boards that are no testcase
STRATEGIES = "strategies"
_HASH_LENGTH = 12
_UNKNOWN = Origin("unknown")
_parse_output = lru_cache(maxsize=1)(parse_output)  # the best of all and a strategy's own are often the same bytes


class Entry(NamedTuple):
    """An output that has been judged, and its row."""

    board: Board
    row: Row


def judged(clues: Board, answer: Board, origin: Origin) -> Entry:
    """The entry for `answer`. One that breaks a rule raises `RuleError`."""
    row = Row(clues.name, score(clues, answer), answer.empty, origin, clues.digest, sha256(str(answer).encode()))
    return Entry(Board(answer.cells, clues.name, clues=clues), row)


def sha256(data: bytes) -> str:
    """The hash that a scoreboard gives for a file."""
    return hashlib.sha256(data).hexdigest()


def read_if_there(path: Path) -> bytes | None:
    """The bytes of a file of the store, if it exists."""
    with reporting("read", path):
        try:
            return path.read_bytes()
        except FileNotFoundError:
            return None


@dataclass(frozen=True)
class Shelf:
    """The best outputs for one `suite` in the store at `root`: of all, or those in one strategy's folder."""

    root: Path
    suite: str
    strategy: str | None = None

    @property
    def folder(self) -> Path:
        return (self.root / STRATEGIES / self.strategy if self.strategy else self.root) / self.suite

    @property
    def scoreboard_path(self) -> Path:
        return self.folder / "scoreboard.csv"

    def scoreboard(self) -> Scoreboard:
        """What the scoreboard claims."""
        data = read_if_there(self.scoreboard_path)
        return Scoreboard({}, damaged=False) if data is None else parse_scoreboard(data, self.scoreboard_path)

    def claimed_empty(self, clues: Board) -> float:
        """How many cells the scoreboard says that the output for `clues` leaves empty; infinity without one."""
        row = self.scoreboard().rows.get(clues.digest)
        return row.empty if row else math.inf

    def path(self, name: str, digest: str) -> Path:
        """The file for a board's output. Cells that come again under another name keep their first file."""
        if self.suite in SUITES:
            return self.folder / f"{'best' if self.strategy else 'output'}_{name}.txt"
        ending = f"-{digest[:_HASH_LENGTH]}{'.best' if self.strategy else ''}.txt"
        return min(self.folder.glob(f"*{ending}"), default=self.folder / f"{plain_name(name)}{ending}")

    def read(self, clues: Board) -> Entry | None:
        """The output for `clues`, judged again. Only a fault makes this lock or write anything."""
        rows, damaged = self.scoreboard()
        row, data = rows.get(clues.digest), read_if_there(self.path(clues.name, clues.digest))
        entry = _as_described(clues, data, row)
        if not damaged and (entry or (row is None and data is None)):
            return entry
        with locked(self.root):  # what looked like a fault may be another writer at work
            self._mend_scoreboard()
            return self._mend_output(clues)

    def offer(self, clues: Board, entry: Entry) -> bool:
        """Store `entry` if it is strictly better than the output for `clues`. The caller holds the lock."""
        stored = self.read(clues)
        better = stored is None or entry.row.empty < stored.row.empty
        if better:
            self._write(entry)
        return better

    def _write(self, entry: Entry) -> None:
        for leftover in self.folder.glob(UNFINISHED):
            leftover.unlink()
        write_atomically(self.path(entry.row.board, entry.row.input_sha256), str(entry.board))
        self._write_rows(self.scoreboard().rows | {entry.row.input_sha256: entry.row})

    def _write_rows(self, rows: dict[str, Row]) -> None:
        write_atomically(self.scoreboard_path, format_scoreboard(rows.values()))

    def _drop_row(self, clues: Board) -> None:
        self._write_rows({digest: row for digest, row in self.scoreboard().rows.items() if digest != clues.digest})

    def _mend_scoreboard(self) -> None:
        rows, damaged = self.scoreboard()
        if damaged:
            copy = self._copy_aside(self.scoreboard_path)
            self._write_rows(rows)
            notify(f"{self.scoreboard_path} is damaged and was set aside as {copy}. The outputs are judged afresh.")

    def _mend_output(self, clues: Board) -> Entry | None:
        path = self.path(clues.name, clues.digest)
        row, data = self.scoreboard().rows.get(clues.digest), read_if_there(path)
        if data is None:
            if row:
                self._drop_row(clues)
                notify(f"{path} is gone, so its row was taken off the scoreboard.")
            return None
        try:
            return _as_described(clues, data, row) or self._adopt(clues, path, data, row)
        except RuleError as error:
            copy = self._copy_aside(path)
            with reporting("move", path):
                path.unlink()
            self._drop_row(clues)
            notify(f"{path} is damaged ({error}) and was set aside as {copy}.")
            return self._mend_output(clues)  # a second file for these cells may lie behind it

    def _adopt(self, clues: Board, path: Path, data: bytes, row: Row | None) -> Entry:
        """Keep a valid output that the scoreboard does not vouch for, at the score that it really has."""
        entry = judged(clues, _parse_output(data, clues.side), _UNKNOWN)
        fault = "has no row in the scoreboard"
        if row:
            fault = f"or its row was edited, or a write was cut short; a copy was set aside as {self._copy_aside(path)}"
        self._write(entry)
        notify(f"{path} {fault}. Judged again, it is valid and stays, at {format_score(entry.row.score)} points.")
        return entry

    def _copy_aside(self, path: Path) -> Path:
        data = read_if_there(path) or b""
        copy = self.root / "set-aside" / f"{path.relative_to(self.root)}.{sha256(data)[:_HASH_LENGTH]}"
        write_atomically(copy, data)
        return copy


def _as_described(clues: Board, data: bytes | None, row: Row | None) -> Entry | None:
    """The entry for a file, if it is a valid output and just what `row` says."""
    if data is None or row is None or sha256(data) != row.output_sha256:
        return None
    try:
        entry = judged(clues, _parse_output(data, clues.side), row.origin)
    except RuleError:
        return None
    return entry if entry.row.empty == row.empty and abs(entry.row.score - row.score) <= 10**-SCORE_DECIMALS else None
