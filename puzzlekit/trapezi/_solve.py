"""Tiling one puzzle, and judging anyone's answer."""

from __future__ import annotations

from collections.abc import Generator
from typing import cast

import numpy as np

from puzzlekit._core import driver
from puzzlekit._core.budget import Budget
from puzzlekit._core.checks import real_number
from puzzlekit._core.driver import Driver, confirm_impossible, run_with_progress, running
from puzzlekit._core.problem import IMPOSSIBLE, Impossible
from puzzlekit._core.strategy import Strategy as Strategy
from puzzlekit._core.strategy import StrategyLike
from puzzlekit._errors import Undecided
from puzzlekit._io.progress import notebook
from puzzlekit.trapezi._problem import TRAPEZI
from puzzlekit.trapezi._puzzle import Puzzle, Reason, Tiling


class Run(driver.Run):
    """What one strategy made of one puzzle.

    Attributes
    ----------
    outcome
        "solved", "impossible" or "undecided".
    tiling, reason
        The `Tiling` if it is solved, and what `explain` gives if it is impossible. Else None.
    strategy, seconds, steps, late, records
        As in Sudoku's `Result`. `nodes` is another name for `steps`.
    """

    @property
    def tiling(self) -> Tiling | None:
        return cast(Tiling | None, self.answer)

    @property
    def nodes(self) -> int | None:
        return self.steps

    @property
    def reason(self) -> Reason | None:
        return Reason.of(self.instance, self.proof) if self.proof else None

    def __repr__(self) -> str:
        return super().__repr__() + (f": {self.reason}" if self.reason else "")

    def _repr_png_(self) -> bytes | None:
        return subject._repr_png_() if (subject := self.tiling or self.reason) else None


def solve(puzzle: Puzzle, seconds: float = 10, *, strategy: StrategyLike = "auto", seed: int = 0) -> Tiling | None:
    """A tiling of `puzzle`, or None if it is proved that there is none. In a notebook it then prints why.

    Parameters
    ----------
    seconds
        If they pass first, `TimeoutError` is raised.
    strategy
        One of `STRATEGIES`, a name with parameters such as "restarts:branch=mrv", a `Strategy`, or a function of
        `(puzzle, rng, budget)` that returns or yields a `Tiling`, its text, `pk.IMPOSSIBLE`, or None for undecided.

    Examples
    --------
    >>> pk.trapezi.solve(pk.trapezi.generate(5))
    <Tiling: size 5, 42 pieces>
    """
    report = _decided(puzzle, seconds, strategy, seed)
    if notebook() and report.reason and not running.get():  # a notebook shows nothing for None
        print(f"No tiling of {puzzle.name}: {report.reason}")
    return report.tiling


def explain(puzzle: Puzzle, seconds: float = 10) -> Reason | None:
    r"""Why `puzzle` has no tiling, or None if it has one. If `seconds` pass first, `TimeoutError` is raised.

    The reason is text. Its `kind` is "no piece", "region", "lobes" or "search".

    Examples
    --------
    >>> reason = pk.trapezi.explain(pk.trapezi.parse("1\n.0.\n0.0"))
    >>> reason, reason.kind
    ('no piece covers row 1, triangle 2: it has no shaded neighbour', 'no piece')
    """
    return _decided(puzzle, seconds, "auto", 0).reason


def _decided(puzzle: Puzzle, seconds: float, strategy: StrategyLike, seed: int) -> Run:
    report = run(puzzle, real_number("seconds", seconds), strategy=strategy, seed=seed)
    if report.outcome == "undecided":
        raise Undecided(f"undecided after {seconds:g} s, with neither a tiling nor a proof: allow more seconds")
    return report


def run(
    puzzle: Puzzle,
    seconds: float | None = None,
    *,
    strategy: StrategyLike = "auto",
    steps: int | None = None,
    seed: int = 0,
) -> Run:
    """Like `solve`, but gives a `Run`, in which a spent budget is one more outcome.

    The budget is `seconds`, 10 by default, or `steps`, with which a `seed` gives the same run every time.

    Examples
    --------
    >>> pk.trapezi.run(pk.trapezi.generate(5), strategy="plain", steps=20).outcome
    'undecided'
    """
    return run_with_progress(Driver(TRAPEZI, TRAPEZI.instance(puzzle), strategy, Budget(seconds, steps), seed), Run)


def stage(
    strategy: StrategyLike, puzzle: Puzzle, rng: np.random.Generator, budget: Budget
) -> Generator[Tiling | None, None, Tiling | None]:
    """Run another strategy inside your own, with `yield from`, whose value is its tiling or None.

    `budget` is yours, or a part of it. If `puzzle` is the run's own, a tiling or a proof ends the run.

    Examples
    --------
    >>> def two_stages(puzzle, rng, budget):
    ...     yield from pk.trapezi.stage("plain", puzzle, rng, budget.part(0.2))
    ...     yield from pk.trapezi.stage("restarts", puzzle, rng, budget)
    >>> pk.trapezi.run(pk.trapezi.generate(5), strategy=two_stages, steps=1000).outcome
    'solved'
    """
    return driver.stage(TRAPEZI, TRAPEZI.instance(puzzle), strategy, rng, budget)


def check(puzzle: Puzzle, answer: str | Tiling | None, *, seconds: float = 10) -> Tiling | None:
    r"""Judge an answer, and return it as `solve` would. A wrong one raises `RuleError`, with the rule and its place.

    Parameters
    ----------
    answer
        The contest's output, or what `solve` returns.
    seconds
        For judging `nemoguce` or None, which is done by solving. If they do not suffice, `TimeoutError` is raised.

    Examples
    --------
    >>> pk.trapezi.check(pk.trapezi.parse("1\n000\n000"), "111\n222")
    <Tiling: size 1, 2 pieces>
    """
    given = TRAPEZI.answer(TRAPEZI.instance(puzzle), IMPOSSIBLE if answer is None else answer)
    if isinstance(given, Impossible):
        confirm_impossible(TRAPEZI, puzzle, seconds)
    return given if isinstance(given, Tiling) else None
