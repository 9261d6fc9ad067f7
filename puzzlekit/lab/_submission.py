"""Taking in outputs that were made elsewhere, and the zip that the contest takes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePath

from puzzlekit._core.problem import Instance, format_score, problem_of
from puzzlekit._core.strategy import StrategyLike
from puzzlekit._errors import InputError, RuleError, StoreError
from puzzlekit._io.files import locked, require_writable, unzipped, write_output, zipped
from puzzlekit._io.names import printable
from puzzlekit._io.text import as_path, origin_of, read_bytes
from puzzlekit.lab._folder import Row, judged
from puzzlekit.lab._inputs import Sources, files_in, gather, is_folder, only_instance
from puzzlekit.lab._store import Store
from puzzlekit.lab._testcases import GET_THEM, OFFICIAL, identified, official_folder, suite_named


@dataclass(frozen=True, repr=False, kw_only=True)
class Added:
    """An output's `score`, whether it `improved` on the store, and the `path` of the best output now.

    Among several, one that was refused has an `error`, and `path` is its own name.
    """

    score: float
    improved: bool
    path: Path
    error: str = ""

    def __repr__(self) -> str:
        if self.error:
            return printable(f"{format_score(0)} points: {self.path}: {self.error}")
        verdict = "the new best, stored as" if self.improved else "not stored, as it is no better than"
        return f"{format_score(self.score)} points: {verdict} {self.path}"


def add(
    input: Sources,
    output: object = None,
    *,
    label: str | None = None,
    suite: str | None = None,
    results: str | Path | None = None,
) -> Added | list[Added]:
    """Judge outputs that were made elsewhere, and store each one that is the best so far.

    Parameters
    ----------
    input, output
        A board or puzzle and its answer, each a file or an object. A wrong answer raises `RuleError`.
        Or `output` is a folder or a zip, whose files are matched by name with the boards of `input`. Given alone,
        such a folder or zip holds outputs for the testcases of `suite`, with names like output_08.txt or 8.out.
    label
        Who made them. Under this name they also have an own best, as a strategy has.

    Returns
    -------
    Added, or for a folder or a zip a list of them

    Examples
    --------
    >>> pk.lab.add("data/samples/sudoku.in", "data/samples/sudoku.out", label="by hand").improved
    True
    """
    if not isinstance(label, str | None):
        raise InputError(f"a label must be a string, not {label!r}")
    store, (boards, output) = Store(results), (None, input) if output is None else (input, output)
    if isinstance(output, str | Path) and (is_folder(output) or str(output).lower().endswith(".zip")):
        return list(_add_all(store, gather(boards, suite)[0], output, label))
    if boards is None:
        raise InputError("name a board and its output, or one folder or zip of outputs")
    if all(isinstance(one, str) and one == "-" for one in (boards, output)):
        raise InputError("only one of the board and its output can be standard input")
    instance = only_instance(boards, suite)
    if isinstance(output, str | Path):
        return _add(store, instance, read_bytes(output), label, f"{origin_of(output)}: ")
    return _add(store, instance, output, label)


def _add(store: Store, instance: Instance, output: object, label: str | None, origin: str = "") -> Added:
    """A malformed file breaks a rule, but an object that is no answer is a mistake in the call."""
    problem, instance = problem_of(instance), identified(instance)
    name = f"{label} (yours)" if label in problem.strategies else label
    try:
        entry = judged(instance, problem.answer(instance, output), Row(method="added", strategy=name or ""))
    except (InputError, RuleError) as error:
        kind = RuleError if isinstance(output, bytes) else type(error)
        raise kind(f"{origin}{'it is ' * isinstance(error, InputError)}{error}") from None
    improved, folder = store._offer(instance, entry, name, "added"), store._folder_for(instance)
    return Added(score=entry.row.score, improved=improved, path=folder.file(instance.name, instance.digest))


def _add_all(store: Store, instances: list[Instance], source: str | Path, label: str | None) -> Iterator[Added]:
    files = {str(file): read_bytes(file) for file in files_in(source)} if is_folder(source) else unzipped(source)
    if not (outputs := [name for name in files if not re.fullmatch(r"\..*|.*\.(in|csv)", PurePath(name).name)]):
        raise InputError(f"{source} holds no outputs")
    by_name = {_bare(instance.name): instance for instance in instances}
    for name in sorted(outputs):
        try:
            if (instance := by_name.get(_bare(PurePath(name).stem))) is None:
                raise RuleError(f"its name is not that of a board, as in output_{instances[0].name}.txt")
            yield _add(store, instance, files[name], label)
        except (RuleError, TimeoutError) as error:
            yield Added(score=0.0, improved=False, path=Path(name), error=str(error))


def _bare(name: str) -> str:
    """A name without what marks it as an output, and without leading zeros."""
    return re.sub(r"^(output|best|out|answer)?[_.-]?0*(?=.)", "", name.lower())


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
        head = f"{place}: {count} of 10 outputs, {total} of 100 points" if self.path else "No zip was written."
        way_out = "`puzzlekit solve` fills them; for one strategy's own bests, give it that --strategy."
        if not self.judged:
            way_out = f"Look-alikes cannot stand in for the official inputs: {GET_THEM}. Then solve again."
        return f"{head}\nMissing: {', '.join(self.missing)}. {way_out}" if self.missing else head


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
    store, entries = Store(results), []
    if store.folder.exists() and official_folder():
        with suppress(StoreError), locked(store.folder):  # a store that cannot be written is only read
            entries = store._entries(OFFICIAL, strategy, repair=True)
    if entries := entries or store._entries(OFFICIAL, strategy):
        write_output(output, zipped({f"output_{entry.row.board}.txt": entry.text for entry in entries}))
    return Submission(
        path=as_path(output) if entries else None,
        score=sum(entry.row.score for entry in entries),
        missing=tuple(sorted(suite_named(OFFICIAL)[1].cases.keys() - {entry.row.board for entry in entries})),
        judged=official_folder() is not None,
    )
