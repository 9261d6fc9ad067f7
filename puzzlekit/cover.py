"""Any exact cover, such as queens, pentominoes or a jigsaw Sudoku: solve, count, export and compare it."""

from __future__ import annotations

import json
import math
from collections import Counter
from collections.abc import Container, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType
from typing import TypeAlias

import numpy as np

from puzzlekit._core.budget import ENDLESS, Budget, within
from puzzlekit._core.checks import whole_number
from puzzlekit._core.driver import Driver, Run, confirm_impossible, run_with_progress
from puzzlekit._core.problem import IMPOSSIBLE, File, Impossible, Instance, Problem
from puzzlekit._core.strategy import Strategy, StrategyLike
from puzzlekit._cover import SOLVERS, Cover, padded
from puzzlekit._cover.depth_first import COVERS, FEWEST, explore, new_search
from puzzlekit._cover.dimacs import write_dimacs
from puzzlekit._errors import InputError, RuleError

__all__ = ["STRATEGIES", "Puzzle", "Result", "Strategy", "count_solutions", "export", "solve"]

STRATEGIES = tuple(SOLVERS)

Label: TypeAlias = str | float | tuple["Label", ...]  # of a need or an option


@dataclass(init=False, repr=False, unsafe_hash=True)
class Puzzle(Instance):
    """An exact cover. A solution is a set of options that meets each of `needs` once, and no need twice.

    Parameters
    ----------
    needs, optional
        The needs (items, or constraints) to be met exactly once, and at most once: strings, numbers or tuples of them.
    options
        Maps each option's label, which is of the same kind, to the needs that it meets.
    given
        The labels of options that every solution must have.

    Examples
    --------
    >>> pk.cover.Puzzle([1, 2], {"left": [1], "right": [2], "both": [1, 2]}, name="domino")
    <Puzzle domino: 2 needs, 3 options>
    """

    _text: str  # the only field, so the only thing that is compared

    def __init__(
        self,
        needs: Iterable[Label],
        options: Mapping[Label, Iterable[Label]],
        optional: Iterable[Label] = (),
        given: Iterable[Label] = (),
        name: str = "puzzle",
    ) -> None:
        super().__init__(name)
        if not isinstance(options, Mapping):
            raise InputError(f"options must be a dict from labels to needs, not a {type(options).__name__}")
        self.needs, self.optional = _labels("needs", needs), _labels("optional", optional)
        known = set(_labels("needs and optional", self.needs + self.optional))
        # They are sorted, so that a run does not depend on the order in which Python went through some set.
        self._options = {
            label: _labels(f"option {label!r}", options[label], known) for label in _labels("options", set(options))
        }
        if empty := [label for label, met in self._options.items() if not met]:
            raise InputError(f"option {empty[0]!r} meets no need: leave it out")
        self.given = _labels("given", given, self._options)
        self._met = set(self._met_by(self.given, InputError, "the given "))
        self._text = json.dumps([self.needs, list(self._options.items()), self.optional, self.given]) + "\n"

    @property
    def options(self) -> Mapping[Label, tuple[Label, ...]]:
        """The needs of each option, by label."""
        return MappingProxyType(self._options)

    def as_input(self) -> str:
        """JSON, for an experiment's files and for programs: the needs, pairs of a label and its needs, and so on."""
        return self._text

    def __repr__(self) -> str:
        return f"<Puzzle {self.name}: {len(self.needs) + len(self.optional):,} needs, {len(self._options):,} options>"

    def _met_by(self, labels: Iterable[Label], error: type[Exception], place: str = "") -> dict[Label, Label]:
        """The one of these options that meets each need. Where two do, `error` is raised."""
        met: dict[Label, Label] = {}
        for label in labels:
            for need in self._options[label]:
                if met.setdefault(need, label) != label:
                    raise error(f"{place}options {met[need]!r} and {label!r} both meet {need!r}")
        return met

    def _cover(self) -> Cover:
        """What the given options leave."""
        numbers = {
            need: k for k, need in enumerate(need for need in self.needs + self.optional if need not in self._met)
        }
        free = [label for label, needs in self._options.items() if self._met.isdisjoint(needs)]
        options = padded([[numbers[need] for need in self._options[label]] for label in free])
        return Cover(options, len(set(self.needs) - self._met), len(numbers), np.fromiter(free, object), list)


class Result(Run):
    """What one strategy made of one puzzle.

    Attributes
    ----------
    outcome
        "solved", "impossible" or "undecided".
    strategy, seconds, steps, late, records
        As in Sudoku's `Result`.
    """

    @property
    def chosen(self) -> list[Label] | None:
        """If solved, the labels of the solution, sorted, with the given ones. Else None."""
        return None if self.answer is None else list(self.answer)


def solve(
    puzzle: Puzzle,
    strategy: StrategyLike = "restarts",
    *,
    seconds: float | None = None,
    steps: int | None = None,
    seed: int = 0,
) -> Result:
    """Look for one solution, or a proof that there is none.

    Parameters
    ----------
    strategy
        One of `STRATEGIES`, a name with parameters such as "restarts:branch=mrv", a `Strategy`, or a function of
        `(puzzle, rng, budget)` that returns or yields a solution's labels, `pk.IMPOSSIBLE`, or None for undecided.
    seconds, steps
        The budget; 10 seconds by default.

    Examples
    --------
    >>> pk.cover.solve(pk.cover.Puzzle([1, 2, 3], {"a": [1, 2], "b": [2, 3], "c": [3]})).chosen
    ['a', 'c']
    """
    return run_with_progress(Driver(_COVER, _COVER.instance(puzzle), strategy, Budget(seconds, steps), seed), Result)


def count_solutions(puzzle: Puzzle, limit: int = 2, *, seconds: float = 10) -> int:
    """The number of solutions, or `limit` if that is less. If `seconds` pass first, `TimeoutError` is raised.

    Examples
    --------
    >>> pk.cover.count_solutions(pk.cover.Puzzle([1, 2], {"a": [1], "b": [2], "c": [1, 2]}), limit=100)
    2
    """
    limit, budget = whole_number("limit", limit, 1, 2**62), Budget(seconds)
    search = new_search(_COVER.instance(puzzle)._cover(), np.random.default_rng(0))
    counting = explore(search, Budget(steps=ENDLESS), FEWEST, covers=limit)
    within(counting, budget, puzzle.name, lambda: f"{search.counters[COVERS]:,} solutions so far")
    return int(search.counters[COVERS])


def export(puzzle: Puzzle, path: str | Path) -> None:
    """Write a puzzle as DIMACS, for a SAT solver, to a name that ends in .cnf, or to standard output for "-".

    There is a variable for each option that the given ones leave, and a comment has its label.

    Examples
    --------
    >>> pk.cover.export(pk.cover.Puzzle([1, 2], {"a": [1], "b": [2], "c": [1, 2]}), "puzzle.cnf")
    """
    cover = _COVER.instance(puzzle)._cover()
    comments = ["An exact cover.", *(f"given: {label!a}" for label in puzzle.given)]
    slack = ["slack, true if its optional need is not met"] * (cover.needs - cover.required)
    write_dimacs(cover, path, comments, [*map(ascii, cover.meanings), *slack])


def _labels(place: str, source: object, known: Container[Label] | None = None) -> tuple[Label, ...]:
    """Labels, none twice. They are sorted if `source` is a set, or if they must be among some that are `known`."""
    if not isinstance(source, Iterable) or (isinstance(source, str) and len(source) > 1 and source in (known or ())):
        raise InputError(f"{place} must be a list of labels, not {source!r}")
    labels = [_label(place, one) for one in source]
    if len(set(labels)) < len(labels):
        raise InputError(f"{Counter(labels).most_common(1)[0][0]!r} occurs more than once in {place}")
    if unknown := [label for label in labels if known is not None and label not in known]:
        raise InputError(f"{place}: the puzzle has no {'need' if isinstance(known, set) else 'option'} {unknown[0]!r}")
    return tuple(sorted(labels, key=_rank) if known is not None or isinstance(source, set | frozenset) else labels)


def _label(place: str, source: object) -> Label:
    """In Python's own types, which JSON keeps."""
    value = source.tolist() if isinstance(source, np.generic | np.ndarray) else source
    if isinstance(value, tuple | list):
        return tuple(_label(place, part) for part in value)
    if not (isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value))):
        raise InputError(f"{place}: a label is a string, a finite number or a tuple of them, not {source!r}")
    return value


def _rank(label: Label) -> tuple[int, object]:
    """An order for labels of mixed types."""
    return (2, tuple(map(_rank, label))) if isinstance(label, tuple) else (isinstance(label, str), label)


class _Solution(tuple[Label, ...]):
    def __str__(self) -> str:
        return json.dumps(self) + "\n"


class _Problem(Problem):
    name, impossible_text, prover = "cover", "impossible\n", "restarts"
    strategies, default_strategies = SOLVERS, ("restarts", "cdcl")

    def owns(self, source: object) -> bool:
        return isinstance(source, Puzzle)

    def read(self, path: str | Path, data: bytes) -> File:
        try:
            needs, options, *others = json.loads(data)
            puzzle = Puzzle(needs, {_label("options", label): met for label, met in options}, *others)
            return File(str(path), str(path), [puzzle])
        except (ValueError, TypeError) as error:
            raise InputError(f"{path} is not an exact cover as the kit writes it: {error}") from None

    def instance(self, source: object, name: str | None = None) -> Puzzle:
        if not isinstance(source, Puzzle):
            raise InputError(f"expected a pk.cover.Puzzle, not {type(source).__name__}")
        return source if name is None else Puzzle(source.needs, source.options, source.optional, source.given, name)

    def size(self, instance: Puzzle) -> int:
        return len(instance.needs)

    def blank(self, instance: Puzzle) -> _Solution | None:
        return None if instance.needs else _Solution(instance.given)

    def gap(self, subject: Puzzle | _Solution) -> int:
        return len(subject.needs) if isinstance(subject, Puzzle) else 0

    def answer(self, instance: Puzzle, report: object) -> _Solution | Impossible:
        """The given options may be left out. A program writes a JSON list, or "impossible"."""
        if isinstance(report, bytes):
            if report.strip() == b"impossible":
                return IMPOSSIBLE
            with suppress(ValueError):
                report = json.loads(report)
        return _Solution(sorted({*_labels("its answer", report, instance.options), *instance.given}, key=_rank))

    def judge(self, instance: Puzzle, answer: _Solution | Impossible, valid: object = None) -> None:
        if isinstance(answer, Impossible):
            confirm_impossible(self, instance)
        elif unmet := set(instance.needs).difference(instance._met_by(answer, RuleError)):
            raise RuleError(f"no option meets {min(unmet, key=_rank)!r}")


_COVER = _Problem()
