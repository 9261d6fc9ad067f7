"""Taking in outputs that were made elsewhere."""

import re
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

from puzzlekit._core.problem import problem_of
from puzzlekit._core.reports import Impossible
from puzzlekit._core.scores import format_score, points
from puzzlekit._errors import InputError, RuleError
from puzzlekit._io.files import unzipped
from puzzlekit._io.names import printable
from puzzlekit._io.text import origin_of, read_bytes
from puzzlekit.lab._inputs.sources import files_in, gather, is_folder, only_instance
from puzzlekit.lab._inputs.testcases import identified
from puzzlekit.lab._store.keeper import Keeper, Owner
from puzzlekit.lab._store.scoreboard import Origin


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
    input: Any,
    output: Any = None,
    *,
    label: str | None = None,
    suite: str | None = None,
    results: str | Path | None = None,
) -> Any:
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
    keeper, (input, output) = Keeper(results), (None, input) if output is None else (input, output)
    if isinstance(output, str | Path) and (is_folder(output) or str(output).lower().endswith(".zip")):
        return _add_all(keeper, gather(input, suite).unpacked().reported().items, output, label)
    if input is None:
        raise InputError("name a board and its output, or one folder or zip of outputs")
    if not isinstance(output, str | Path):
        return _add(keeper, only_instance(input, suite), output, label)
    instance, data = only_instance(input, suite), read_bytes(output)
    try:
        return _add(keeper, instance, data, label)
    except RuleError as error:
        raise RuleError(f"{origin_of(output)}: {error}") from None


def _add(keeper: Keeper, instance: Any, output: Any, label: str | None) -> Added:
    problem, instance = problem_of(instance), identified(instance)
    try:
        answer = problem.answer(instance, output)
    except InputError as error:
        raise (RuleError if isinstance(output, bytes) else InputError)(f"it is {error}") from None
    name = f"{label} (yours)" if label in problem.strategies else label
    improved = keeper.offer(instance, answer, Origin("added", name or ""), Owner(name, "added") if name else None)
    score = points(problem.gap(instance), 0 if isinstance(answer, Impossible) else problem.gap(answer))
    return Added(score=score, improved=improved, path=keeper.folder_for(instance).file(instance.name, instance.digest))


def _add_all(keeper: Keeper, instances: list[Any], source: str | Path, label: str | None) -> list[Added]:
    files = {str(file): read_bytes(file) for file in files_in(source)} if is_folder(source) else unzipped(source)
    by_name, added = {_bare(instance.name): instance for instance in instances}, []
    for name, data in sorted(files.items()):
        if PurePath(name).name.startswith(".") or PurePath(name).suffix in (".in", ".csv"):
            continue
        try:
            if (instance := by_name.get(_bare(PurePath(name).stem))) is None:
                raise RuleError(f"its name is not that of a board, as in output_{instances[0].name}.txt")
            added.append(_add(keeper, instance, data, label))
        except (RuleError, TimeoutError) as error:
            added.append(Added(score=0.0, improved=False, path=Path(name), error=str(error)))
    if not added:
        raise InputError(f"{source} holds no outputs")
    return added


def _bare(name: str) -> str:
    """A name without what marks it as an output, and without leading zeros."""
    return re.sub(r"^(output|best|out|answer)?[_.-]?0*(?=.)", "", name.lower())
