"""One folder of the store: the best output for each of its instances, and their scoreboard.

The outputs are the truth and the scoreboard describes them. An output is always written before its row, and an output
that its row does not describe is judged afresh, so no crash between the two and no damaged scoreboard loses one.
"""

import hashlib
import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from puzzlekit._core.problem import Case, Problem, problem_named
from puzzlekit._core.reports import Impossible
from puzzlekit._core.scores import format_score, points
from puzzlekit._errors import InputError, RuleError
from puzzlekit._io.files import UNFINISHED, read_if_there, reporting, write_atomically
from puzzlekit._io.names import plain_name
from puzzlekit._io.progress import notify
from puzzlekit.lab._store.scoreboard import SCORE_DECIMALS, Origin, Row, Scoreboard, format_scoreboard, parse_scoreboard

STRATEGIES = "strategies"
_HASH_LENGTH = 12
_UNKNOWN = Origin("unknown")


class Entry(NamedTuple):
    """An answer that has been judged, its output, and its row."""

    answer: Any
    text: str
    row: Row


def entry_for(problem: Problem, instance: Any, answer: Any, origin: Origin, *, proved: bool = False) -> Entry:
    """Judge `answer`; one that breaks a rule raises `RuleError`. That there is no solution may be `proved` already."""
    is_proof = isinstance(answer, Impossible)
    if not (is_proof and proved):
        problem.judge(instance, answer)
    text, gap = (str(problem.impossible_text), 0) if is_proof else (str(answer), problem.gap(answer))
    score = points(problem.gap(instance), gap)
    return Entry(answer, text, Row(instance.name, score, gap, origin, instance.digest, sha256(text.encode())))


def sha256(data: bytes) -> str:
    """The hash that a scoreboard gives for a file."""
    return hashlib.sha256(data).hexdigest()


@dataclass(frozen=True)
class OutputFolder:
    """The best outputs for one `suite` in the store at `root`: of all strategies, or those in one's own folder."""

    root: Path
    problem: Problem
    suite: str
    strategy: str | None = None

    @property
    def path(self) -> Path:
        return (self.root / STRATEGIES / self.strategy if self.strategy else self.root) / self.suite

    @property
    def scoreboard_path(self) -> Path:
        return self.path / "scoreboard.csv"

    @property
    def cases(self) -> Mapping[str, Case]:
        """The testcases, if this folder is for a fixed set of them."""
        return self.problem.suites[self.suite].cases if self.suite in self.problem.suites else {}

    def scoreboard(self) -> Scoreboard:
        """What the scoreboard claims."""
        data = read_if_there(self.scoreboard_path)
        return Scoreboard({}, damaged=False) if data is None else parse_scoreboard(data, self.scoreboard_path)

    def claimed_gap(self, instance: Any) -> float:
        """The gap that the scoreboard gives for the output; infinity without one."""
        row = self.scoreboard().rows.get(instance.digest)
        return row.empty if row else math.inf

    def file(self, name: str, digest: str) -> Path:
        """The file for an instance's output. One that comes again under another name keeps its first file."""
        if self.cases:
            return self.path / f"{'best' if self.strategy else 'output'}_{plain_name(name)}.txt"
        ending = f"-{digest[:_HASH_LENGTH]}{'.best' if self.strategy else ''}.txt"
        files = (file for file in self.path.glob(f"*{ending}") if not file.name.startswith("."))
        return min(files, default=self.path / f"{plain_name(name)}{ending}")

    def read(self, instance: Any) -> Entry | None:
        """The output for `instance`, judged again. A fault is reported, and left as it is."""
        entry, fault = self._inspect(instance)
        if fault or self.scoreboard().damaged:
            fault = fault or f"{self.scoreboard_path} is damaged"
            notify(f"{fault}. The store is mended when this board is next solved or added.")
        return entry

    def offer(self, instance: Any, entry: Entry) -> bool:
        """Store `entry` if it is strictly better than the output for `instance`. The caller holds the lock."""
        stored = self.mend(instance)
        better = stored is None or entry.row.empty < stored.row.empty
        if better:
            self._write(entry)
        return better

    def mend(self, instance: Any) -> Entry | None:
        """Like `read`, but what is at fault is set aside, and the scoreboard put right. The caller holds the lock."""
        rows, damaged = self.scoreboard()
        if damaged:
            notify(f"{self.scoreboard_path} is damaged, and was set aside as {self._copy_aside(self.scoreboard_path)}.")
            self._write_rows(rows)
        (entry, fault), file = self._inspect(instance), self.file(instance.name, instance.digest)
        if not fault:
            return entry
        if file.exists() and (entry is None or instance.digest in rows):
            fault += f". It was set aside as {self._copy_aside(file)}"
        notify(f"{fault}.")
        if entry:
            self._write(entry)
            return entry
        with reporting("move", file):
            file.unlink(missing_ok=True)
        self._write_rows({digest: row for digest, row in rows.items() if digest != instance.digest})
        return self.mend(instance)  # a second file for this instance may lie behind it

    def _inspect(self, instance: Any) -> tuple[Entry | None, str]:
        """The output if it is valid, and what is wrong with it or its row."""
        file, row = self.file(instance.name, instance.digest), self.scoreboard().rows.get(instance.digest)
        if (data := read_if_there(file)) is None:
            return None, f"{file} is gone" if row else ""
        is_as_written = row is not None and sha256(data) == row.output_sha256
        try:
            entry = _entry_in(self.problem.name, instance, instance.name, data, is_as_written)
        except (InputError, RuleError, TimeoutError) as error:
            return None, f"{file} is damaged ({error})"
        if (
            row
            and is_as_written
            and row.empty == entry.row.empty
            and abs(entry.row.score - row.score) <= 10**-SCORE_DECIMALS
        ):
            return entry._replace(row=entry.row._replace(origin=row.origin)), ""
        fault = "or its row was edited, or a write was cut short" if row else "has no row in the scoreboard"
        return entry, f"{file} {fault}; judged again, it is valid and counts for {format_score(entry.row.score)} points"

    def _write(self, entry: Entry) -> None:
        for leftover in self.path.glob(UNFINISHED):
            with suppress(FileNotFoundError):
                leftover.unlink()
        write_atomically(self.file(entry.row.board, entry.row.input_sha256), entry.text)
        self._write_rows(self.scoreboard().rows | {entry.row.input_sha256: entry.row})

    def _write_rows(self, rows: dict[str, Row]) -> None:
        write_atomically(self.scoreboard_path, format_scoreboard(rows.values()))

    def _copy_aside(self, path: Path) -> Path:
        data = read_if_there(path) or b""
        copy = self.root / "set-aside" / f"{path.relative_to(self.root)}.{sha256(data)[:_HASH_LENGTH]}"
        write_atomically(copy, data)
        return copy


@lru_cache(maxsize=1)  # the best of all and a strategy's own are often the same bytes
def _entry_in(puzzle: str, instance: Any, name: str, data: bytes, proved: bool) -> Entry:
    problem = problem_named(puzzle)
    return entry_for(problem, instance, problem.answer(instance, data), _UNKNOWN, proved=proved)
