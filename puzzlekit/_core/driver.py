"""The driver: it runs one strategy on one instance, and owns the clock, the trace, the signals and the judging."""

from __future__ import annotations

import itertools
import math
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar

import numpy as np

from puzzlekit._core.budget import DEFAULT_SECONDS, Budget, Record, deadline, meter_of
from puzzlekit._core.checks import whole_number
from puzzlekit._core.problem import Answer, Found, Impossible, Instance, Problem, Snapshot, format_score, points
from puzzlekit._core.signals import reliable_interrupts
from puzzlekit._core.strategy import StrategyLike, solver_for
from puzzlekit._errors import InputError, Interrupted, RuleError, Undecided
from puzzlekit._io.progress import notify, progress_bar
from puzzlekit._jit import plain
from puzzlekit._jit.compiler import may_skip_compiling
from puzzlekit._jit.mistakes import with_users_line

if TYPE_CHECKING:
    import pandas as pd

running = ContextVar("running", default=False)  # whether this is inside a strategy

_CHECKPOINT_SECONDS = 20.0
_UNCOMPILED_SECONDS = 0.5  # about half of what it takes to load numba


class Point(NamedTuple):
    """A moment of a trace."""

    seconds: float
    gap: int
    steps: int | None  # unknown while another process is making them


@dataclass(frozen=True, repr=False, kw_only=True)
class Run:
    """What one strategy made of one instance. Its answer has been judged. Each puzzle adds its own words for it."""

    instance: Any
    answer: Answer  # the best, or None
    proof: Impossible | None = None
    strategy: str  # what was asked for, with its parameters
    identity: str = "built-in"  # tells the strategy from others of its name
    method: str  # the stage that found the answer: "auto" may end in "pattern", "anneal", ...
    seed: int
    threads: int
    seconds: float  # on the clock, which leaves out compiling and judging
    steps: int | None  # unknown for a program, and for a peer that has not decided
    decided: float | None  # the seconds to a solution or a proof
    late: bool = False  # the answer came more than 10% + 0.1 s after the budget
    points: tuple[Point, ...] = field(compare=False)  # at the start, at each gain and at the end
    recorded: Sequence[Record] = field(default=(), compare=False)
    hints: tuple[str, ...] = ()

    @property
    def outcome(self) -> Literal["solved", "impossible", "undecided"]:
        return "solved" if not self.points[-1].gap else "impossible" if self.proof else "undecided"

    @cached_property
    def records(self) -> pd.DataFrame:
        """What the strategy noted with `budget.record`: `seconds`, `steps`, and a column for each name."""
        import pandas as pd

        return pd.DataFrame(self.recorded or {"seconds": [], "steps": []}).astype({"seconds": float, "steps": "int64"})

    def __repr__(self) -> str:
        nodes = "" if self.steps is None else f"{self.steps:,} nodes and "
        return f"{self.strategy}: {self.outcome} after {nodes}{1000 * self.seconds:,.1f} ms{', late' * self.late}"


SomeRun = TypeVar("SomeRun", bound=Run)


class Driver:
    """One run. Making it checks the arguments, and `run` does the work. Any thread may ask for the `result` so far."""

    def __init__(
        self,
        problem: Problem,
        instance: Instance,
        strategy: StrategyLike,
        budget: Budget,
        seed: int,
        start: object = None,
    ) -> None:
        self.problem, self.instance, self.budget, self.seed = problem, instance, budget, whole_number("seed", seed)
        self.solver, self.meter = solver_for(problem, strategy, budget), meter_of(budget)
        self.start = None if start is None else self._checked_start(start)
        self.best = Found(problem.blank(instance), "clues") if start is None else Found(self.start, "start")
        self.snapshot: Snapshot | None = None
        self.least_gap = problem.least_gap  # at which a run with a proof stops
        self._gains = [Point(0.0, problem.gap(instance if start is None else self.start), 0)]
        self._has_claimed = False
        self._end: Point | None = None

    @property
    def gap(self) -> int:
        return self._gains[-1].gap

    @property
    def proof(self) -> tuple[Impossible, float] | None:
        """That there is no solution, and when it came. It may be a stage's, if that had the same instance."""
        return self.meter.proofs.get(self.instance) if self.meter.proofs else None

    def run(self, after_slice: Callable[[], object] = lambda: None) -> Driver:
        """Run the strategy to its end. `after_slice` is off the clock. A wrong last answer raises `RuleError`."""
        strategy, slices = self.solver.strategy, self.slices(np.random.default_rng(self.seed))
        if not strategy.command and any(map(callable, (strategy.base, *strategy.options.values()))):
            from puzzlekit._core.pickling import recompile_what_changed

            recompile_what_changed(strategy)
        self.meter.started, token = self.meter.started + self.meter.seconds, running.set(True)
        try:
            for _ in slices:
                with self.meter.paused():
                    after_slice()
        finally:
            running.reset(token)
            slices.close()
        if self.meter.fault:
            raise RuleError(self.meter.fault)
        return self

    def slices(self, rng: np.random.Generator) -> Generator[None, None, None]:
        """Take the strategy's reports, and pause after each, until it ends or nothing is left to gain."""
        start = {"start": self.problem.given(self.start)} if self.start is not None and self.solver.takes_start else {}
        with closing(self.solver.reports(self.instance, rng, self.budget, **start)) as reports:
            for report in reports if self.gap else ():
                self._take(report)
                if self.gap <= (self.least_gap if self.proof else 0):
                    break
                yield
            self._end = self._now()

    def result(self, kind: type[SomeRun]) -> SomeRun:
        """The run so far."""
        (answer, method), gains, (proof, proved) = self.best, tuple(self._gains), self.proof or (None, None)
        try:
            if answer is not None:
                self.problem.judge(self.instance, answer)
        except RuleError as error:
            raise RuleError(self._broke(error)) from None
        end, seconds = self._end or self._now(), self.budget.seconds
        return kind(
            instance=self.instance,
            answer=answer,
            proof=proof,
            strategy=self.solver.label,
            identity=self.solver.identity,
            method=method,
            seed=self.seed,
            threads=self.budget.threads,
            seconds=end.seconds,
            steps=end.steps,
            decided=proved if gains[-1].gap else gains[-1].seconds,
            late=seconds is not None and max(gains[-1].seconds, proved or 0) > deadline(seconds),
            points=(*gains, end),
            recorded=self.meter.records(),
            hints=tuple(dict.fromkeys(self.meter.hints)),
        )

    def _take(self, report: object) -> None:
        if isinstance(report, Snapshot):
            self.snapshot = report
        elif isinstance(report, Found):
            self._keep(self.problem.answer(self.instance, report.answer), report.method)
        elif isinstance(report, Impossible) and isinstance(self.solver.strategy.base, str):
            self._keep(report, "")
        elif report is not None:
            with self.meter.paused():
                answer, (staged, method) = self._judged(report), self.meter.staged
            if answer is not None:
                self._keep(answer, method if report is staged else self.solver.label.partition(":")[0])

    def _judged(self, report: object) -> Answer:
        """The answer or the claim in a user's report, if it is right and is news."""
        gap = 0
        try:
            answer = report if isinstance(report, Impossible) else self.problem.answer(self.instance, report)
            if isinstance(answer, Impossible):
                if self._has_claimed:
                    return None
                self._has_claimed = True
                confirm_impossible(self.problem, self.instance)
            else:
                gap = self.problem.gap(answer)
                if gap < self.gap or self.meter.gap == math.inf:  # once there is a result, only a better one matters
                    self.problem.judge(self.instance, answer, self.best.answer)
                if gap >= self.gap:
                    return None
        except InputError as error:
            raise RuleError(f"{self.solver.label} gave {error}") from None
        except RuleError as error:
            self.meter.fault = self._broke(error) if gap < self.meter.gap else self.meter.fault
            return None
        except TimeoutError:
            self.meter.hints.append(
                f"{self.solver.label} says that there is no solution, which could not be confirmed."
            )
            return None
        if self.meter.fault:
            self.meter.hints[:1] = [f"{self.meter.fault}. That answer was left out, and a later one counts."]
        self.meter.fault = ""
        return answer

    def _keep(self, answer: Answer, method: str) -> None:
        if isinstance(answer, Impossible):
            self.meter.proofs.setdefault(self.instance, (answer, self.meter.seconds))
        elif (gap := self.problem.gap(answer)) < self.gap:
            self.best, self.meter.gap = Found(answer, method), min(gap, self.meter.gap)
            self._gains.append(self._now(gap))

    def _now(self, gap: int | None = None) -> Point:
        steps = self.meter.steps if self.meter.has_steps else None
        return Point(self.meter.seconds, self.gap if gap is None else gap, steps)

    def _broke(self, error: RuleError) -> str:
        return f"{self.solver.label} broke a rule on {self.instance.name}: {error}"

    def _checked_start(self, start: object) -> Answer:
        try:
            answer = self.problem.answer(self.instance, start)
            self.problem.judge(self.instance, answer)
        except (InputError, RuleError) as error:
            raise InputError(f"{self.instance.name}: cannot start from this board: {error}") from None
        return answer


def stage(
    problem: Problem,
    instance: Instance,
    strategy: StrategyLike,
    rng: np.random.Generator,
    budget: Budget,
    start: object = None,
) -> Generator[Answer, None, Answer]:
    """Run a strategy inside another. Yields each gain or None, and returns the best answer, as `problem.given` has it.

    Its proof, its hints and a rule that it breaks reach the outer run through the meter that they share.
    """
    with meter_of(budget).paused():
        driver = Driver(problem, instance, strategy, budget, 0, start)
    passed, driver.meter.staged = driver.best, (None, driver.best.method)
    with closing(driver.slices(rng)) as slices:
        for _ in itertools.chain(slices, [None]):  # and once more, for the last gain
            is_gain, passed = driver.best is not passed, driver.best
            if is_gain:
                driver.meter.staged = problem.given(passed.answer), passed.method
            yield driver.meter.staged[0] if is_gain else None
    return None if passed.answer is None else problem.given(passed.answer)


def confirm_impossible(problem: Problem, instance: Instance, seconds: float = DEFAULT_SECONDS) -> None:
    """Check a claim that there is no solution. Raises `RuleError` if there is one, and TimeoutError if time is up."""

    def decide(driver: Driver) -> Run:
        driver.least_gap = math.inf
        with reliable_interrupts() as check:
            return driver.run(check).result(Run)

    outcome = _uncompiled_if_small(Driver(problem, instance, problem.prover, Budget(seconds), 0), decide).outcome
    if outcome == "solved":
        raise RuleError("it says that there is no solution, but the puzzle has one")
    if outcome == "undecided":
        raise Undecided(f"undecided after {seconds:g} s, with neither a solution nor a proof: allow more seconds")


def run_with_progress(
    driver: Driver,
    kind: type[SomeRun],
    *,
    checkpoint: Callable[[SomeRun], object] | None = None,
    after_slice: Callable[[], object] | None = None,
    progress: bool = True,
) -> SomeRun:
    """Run for a user who is waiting: she gets the hints, short errors, and after a signal the best so far."""
    if not (checkpoint is None or callable(checkpoint)):
        raise InputError(f"checkpoint must be a function that takes the best result so far, not {checkpoint!r}")
    problem, due = driver.problem, time.monotonic() + _CHECKPOINT_SECONDS

    def between_slices(driver: Driver) -> None:
        nonlocal due
        check()
        score = problem.graded and format_score(points(problem.gap(driver.instance), driver.gap), 3)
        bar.show(driver.budget.spent, f"score {score}" if score else f"{driver.meter.steps:,} steps")
        if after_slice:
            after_slice()
        if checkpoint and time.monotonic() >= due:
            checkpoint(driver.result(kind))
            due = time.monotonic() + _CHECKPOINT_SECONDS

    def run(driver: Driver) -> SomeRun:
        try:
            with reliable_interrupts():  # the outer block goes on, so that no second signal cuts into the handling
                return driver.run(partial(between_slices, driver)).result(kind)
        except KeyboardInterrupt:
            raise Interrupted(driver.result(kind)) from None
        except Exception as error:
            raise with_users_line(error) from None

    with reliable_interrupts() as check, progress_bar(driver.instance.name, progress) as bar:
        result = run(driver) if after_slice else _uncompiled_if_small(driver, run)
    for hint in result.hints:
        notify(hint)
    return result


def _uncompiled_if_small(driver: Driver, run: Callable[[Driver], SomeRun]) -> SomeRun:
    """Try a small job as plain Python first, since loading numba takes a second. If that fails, start it compiled."""
    problem, seconds = driver.problem, driver.budget.seconds or 0
    is_small = driver.solver.label == "auto" and seconds >= _UNCOMPILED_SECONDS and problem.is_small(driver.instance)
    if is_small and may_skip_compiling():
        with suppress(Exception), plain.uncompiled(min(_UNCOMPILED_SECONDS, seconds / 2)):
            return run(Driver(problem, driver.instance, "auto", Budget(seconds), driver.seed, driver.start))
    return run(driver)
