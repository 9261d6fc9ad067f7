"""What the driver and the lab know of a kind of puzzle. An *instance* is one board or puzzle of that kind."""

from __future__ import annotations

import hashlib
import math
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, cast, overload

from puzzlekit._errors import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PROBLEMS: dict[str, str] = {}  # where each kind's Problem is, as "module:name", so that it loads when first needed

resolve = cache(pkgutil.resolve_name)

Answer: TypeAlias = Any  # of a type that each Problem chooses; `str(answer)` is its output file


class Found(NamedTuple):
    """A built-in strategy's answer, and the method to credit for it. It is judged only if it is kept."""

    answer: Answer
    method: str


class Impossible(NamedTuple):
    """That there is no solution: a proof if it is a built-in strategy's, and else a claim."""

    reason: str = "the search ruled out every way"
    places: tuple[int, ...] = ()  # the parts of the puzzle that the reason speaks of
    kind: str = "search"  # of the reason, as a word that can be counted


class Snapshot(NamedTuple):
    """Work in progress that is no answer. `look` gives its state, and is called only if someone is watching."""

    look: Callable[[], object]


Report: TypeAlias = Found | Impossible | Snapshot | None  # what a built-in strategy yields
Reports: TypeAlias = Generator[Report, None, None]

IMPOSSIBLE = Impossible("the strategy said that there is no solution, and the kit confirmed it", kind="claim")


class BuiltIn(NamedTuple):
    """A line of a registry: all that is known of one of the kit's strategies without loading it."""

    function: str  # as "module:name"
    colour: str  # in plots
    marker: str
    idea: str
    peer: str | None = None  # the module of the `peers` extra that it runs, in a process of its own


class Case(NamedTuple):
    """How to know a testcase without loading its suite."""

    size: int
    gap: int
    digest: str  # or the start of it


class Suite(NamedTuple):
    """Named instances, which `make` generates or which are downloaded from `url` as NAME.in."""

    title: str
    cases: Mapping[str, Case]
    make: Callable[[], Sequence[Instance]] | None = None
    url: str | None = None


class Instance(ABC):
    """One board or puzzle."""

    suite = family = ""  # labels from whoever made it

    def __init__(self, name: str) -> None:
        if not isinstance(name, str):
            raise InputError(f"a puzzle's or a board's name must be a string, not {name!r}")
        self.name = name

    @abstractmethod
    def as_input(self) -> str:
        """The text that an external program reads."""

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of `as_input()`, which identifies it whatever file it came from."""
        return hashlib.sha256(self.as_input().encode()).hexdigest()


@dataclass(frozen=True, eq=False)
class File:
    """The content of an input file. It may hold a million boards, so they become instances only when asked for."""

    origin: str  # what to call the file in a message
    name: str
    boards: Any  # a list, or a stack of arrays
    lines: Sequence[int] = (1,)  # where each starts

    def name_of(self, index: int) -> str:
        return f"{self.name}#{index + 1}" if len(self.boards) > 1 else self.name

    def instance(self, index: int) -> Any:
        """One of its boards. If that cannot be worked on, the error names its line."""
        try:
            return problem_of(self.boards[index]).instance(self.boards[index], self.name_of(index))
        except InputError as error:
            place = f"{self.origin}, board at line {self.lines[index]}"
            raise InputError(place + str(error).removeprefix(self.name_of(index))) from None


class Problem(ABC):
    """A kind of puzzle. The defaults suit one that is solved or not, and has neither files nor pictures."""

    name: str
    strategies: Mapping[str, BuiltIn]
    default_strategies: Sequence[str]
    prover = "auto"  # the strategy that checks a claim that there is no solution
    suites: Mapping[str, Suite] = {}
    graded = False  # whether an answer that leaves a gap earns points
    gap_name = "needs unmet"
    least_gap = math.inf  # that can be left where there is no solution: a run that has got there stops
    impossible_text: str | None = None  # the output that says that there is no solution, if that is an answer

    @property
    def folder(self) -> str:
        """Of the store, for instances that are not in a suite."""
        return self.name

    @abstractmethod
    def owns(self, source: object) -> bool:
        """Whether `source`, an object or the first bytes of a file, is surely of this kind."""

    @abstractmethod
    def size(self, instance: Any) -> int: ...

    @abstractmethod
    def gap(self, subject: Any) -> int:
        """How much of an instance is left to do, or is left by an answer. A solution leaves 0."""

    @abstractmethod
    def answer(self, instance: Any, report: Any) -> Answer:
        """A copy of what a strategy gave, or of an output file's bytes, as an answer or as `Impossible`.

        Raises `InputError` if it is nothing of the kind, and may raise `RuleError`.
        """

    @abstractmethod
    def judge(self, instance: Any, answer: Answer, valid: Answer = None) -> None:
        """Raise `RuleError` if `answer` is wrong. It may be much like `valid`, an answer that has passed."""

    def read(self, path: str | Path, data: bytes) -> File:
        """What the file at `path`, which holds `data`, says."""
        raise InputError(f"{path}: a {self.name} puzzle has no file format")

    def instance(self, source: Any, name: str | None = None) -> Any:
        """An instance from whatever a caller may pass for one. One that cannot be worked on raises `InputError`."""
        return source

    def family(self, instance: Any) -> str:
        """A name for instances like this one."""
        return f"size {self.size(instance)}"

    def is_small(self, instance: Any) -> bool:
        """Whether `auto` is likely to settle it as plain Python sooner than numba could be loaded."""
        return False

    def given(self, subject: Any) -> Any:
        """What a strategy gets for an instance, or for an answer to start from. It may change it."""
        return subject

    def blank(self, instance: Any) -> Answer:
        """The answer before any work, or None."""
        return None

    def gap_in(self, output: bytes, size: int | None) -> int | None:
        """The gap in an output whose instance is not at hand, if that can be told. It may raise `RuleError`."""
        return None

    def paint(self, ax: Axes, instance: Any, state: Any) -> None:
        """Draw an answer, a proof, what a `Snapshot` shows, or for None the bare instance."""
        raise InputError(f"a {self.name} puzzle has no picture")

    def left_in(self, instance: Any, state: Any) -> int:
        """The gap in anything that `paint` takes."""
        return self.gap(instance if state is None or isinstance(state, Impossible) else state)


def problem_named(name: str) -> Problem:
    return cast(Problem, resolve(PROBLEMS[name]))


def problems() -> Iterator[Problem]:
    return map(problem_named, PROBLEMS)


def problem_of(source: object) -> Problem:
    """The problem that owns `source`. What none owns, such as an array, goes to the first."""
    return next((problem for problem in problems() if problem.owns(source)), next(problems()))


@overload
def points(gap_before: int, gap_after: int) -> float: ...
@overload
def points(gap_before: Any, gap_after: Any) -> Any: ...
def points(gap_before: Any, gap_after: Any) -> Any:
    """The contest's score out of 10, of numbers, arrays or Series. With no gap to close, it is 10."""
    is_full = gap_before == 0
    return 10 * (gap_before - gap_after + is_full) / (gap_before + is_full)


def format_score(value: float, decimals: int = 2, *, out_of: float = 10) -> str:
    """A score as text. Only a perfect score reads as one: 9.999 gives 9.99."""
    return f"{value if value >= out_of else min(value, out_of - 10**-decimals):.{decimals}f}"
