"""The zip that the contest takes."""

from __future__ import annotations

import io
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from puzzlekit._io.files import require_writable, write_output
from puzzlekit.lab._shelf import Entry
from puzzlekit.lab._store import Store
from puzzlekit.lab._suites import CASES, OFFICIAL
from puzzlekit.lab._testcases import GET_THEM, official_folder
from puzzlekit.sudoku._rules import format_score

if TYPE_CHECKING:
    from puzzlekit.sudoku._strategy import StrategyLike


@dataclass(frozen=True, repr=False, kw_only=True)
class Submission:
    """The zip's `path`, or None if it would have been empty; its `score` out of 100; and the cases `missing` from it.

    `judged` is false if the official inputs were absent, so that the outputs could not be compared with their clues.
    """

    path: Path | None
    score: float
    missing: tuple[str, ...]
    judged: bool

    def __repr__(self) -> str:
        count, total = len(CASES) - len(self.missing), format_score(self.score, out_of=100)
        lines = [f"{self.path}: {count} of 10 outputs, {total} of 100 points" if self.path else "No zip was written."]
        if self.missing:
            way_out = "`puzzlekit solve` fills them; for one strategy's own bests, give it that --strategy."
            if not self.judged:
                way_out = f"Look-alikes cannot stand in for the official inputs: {GET_THEM}. Then solve again."
            lines.append(f"Missing: {', '.join(self.missing)}. {way_out}")
        return "\n".join(lines)


def collect(
    output: str | Path = "submission.zip", *, strategy: StrategyLike | None = None, results: str | Path | None = None
) -> Submission:
    """Judge the stored outputs for the official ten again, and zip them. With `strategy`, take its own bests."""
    require_writable(output)
    entries = Store(results)._entries(OFFICIAL, strategy)
    if entries:
        write_output(output, _zipped(entries))
    return Submission(
        path=Path(output) if entries else None,
        score=sum(entry.row.score for entry in entries),
        missing=tuple(sorted(CASES.keys() - {entry.row.board for entry in entries})),
        judged=official_folder() is not None,
    )


def _zipped(entries: list[Entry]) -> bytes:
    """The same outputs give the same bytes, as the members carry no date."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for board, row in entries:
            member = zipfile.ZipInfo(f"output_{row.board}.txt")
            member.external_attr = 0o100644 << 16  # a plain file that anyone may read
            archive.writestr(member, str(board), zipfile.ZIP_DEFLATED)
    return data.getvalue()
