"""The zip that the contest takes."""

from dataclasses import dataclass
from pathlib import Path

from puzzlekit._core.scores import format_score
from puzzlekit._core.strategy import StrategyLike
from puzzlekit._io.files import as_path, require_writable, write_output, zipped
from puzzlekit.lab._inputs.testcases import GET_THEM, OFFICIAL, official_folder, suite_named
from puzzlekit.lab._store.keeper import Keeper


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
        count, total = 10 - len(self.missing), format_score(self.score, out_of=100)
        place = self.path if str(self.path) == "-" else self.path and self.path.absolute()
        lines = [f"{place}: {count} of 10 outputs, {total} of 100 points" if self.path else "No zip was written."]
        if self.missing:
            way_out = "`puzzlekit solve` fills them; for one strategy's own bests, give it that --strategy."
            if not self.judged:
                way_out = f"Look-alikes cannot stand in for the official inputs: {GET_THEM}. Then solve again."
            lines.append(f"Missing: {', '.join(self.missing)}. {way_out}")
        return "\n".join(lines)


def collect(
    output: str | Path = "submission.zip", *, strategy: StrategyLike | None = None, results: str | Path | None = None
) -> Submission:
    """Judge the stored outputs for the official ten again, and zip them. With `strategy`, take its own bests.

    An output that is damaged or gone is restored from the best of the strategies' own bests.

    Examples
    --------
    >>> pk.lab.collect("search.zip", strategy="search")  # doctest: +SKIP
    """
    require_writable(output)
    keeper, judged = Keeper(results), official_folder() is not None
    entries = keeper.entries(OFFICIAL, strategy)
    if judged and strategy is None:
        keeper.restore(entries, OFFICIAL)
    if entries:
        write_output(output, zipped({f"output_{entry.row.board}.txt": entry.text for entry in entries}))
    return Submission(
        path=as_path(output) if entries else None,
        score=sum(entry.row.score for entry in entries),
        missing=tuple(sorted(suite_named(OFFICIAL)[1].cases.keys() - {entry.row.board for entry in entries})),
        judged=judged,
    )
