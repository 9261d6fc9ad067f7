"""Any kind of strategy, made into the one kind that the driver runs: a generator that ends when its budget does."""

import inspect
import os
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from functools import cache, partial
from typing import Any, NamedTuple

from puzzlekit._core.budget import Budget, Meter, deadline, meter_of, share_spent
from puzzlekit._core.problem import Problem, resolve
from puzzlekit._core.reports import Hint
from puzzlekit._core.strategy import Strategy, StrategyLike, built_in
from puzzlekit._errors import InputError
from puzzlekit._io.names import short_hash

_LAST_REPORTS = 100  # that a function may still make once its slices have run out
_signature = cache(inspect.signature)


class Solver(NamedTuple):
    """A strategy that is ready to run on one kind of puzzle."""

    label: str  # its name and parameters
    identity: str  # tells it from other strategies of the same name
    takes_start: bool
    reports: Callable[..., Generator[Any, None, None]]  # of (instance, rng, budget), and maybe a start

    @property
    def name(self) -> str:
        return self.label.partition(":")[0]


def solver_for(problem: Problem, strategy: StrategyLike, budget: Budget) -> Solver:
    """Refuses a strategy that this problem does not have, or that has no way to keep this kind of budget."""
    if isinstance(strategy, str):
        built_in(strategy.partition(":")[0], [problem])
    strategy = Strategy(strategy)
    label, function, adapter = label_of(problem, strategy), strategy.base, _run_function
    if isinstance(function, str):
        line = built_in(function, [problem])
        function, adapter, elsewhere = resolve(line.function), _run_built_in, bool(line.peer)
        parameters = _signature(function).parameters
    else:
        elsewhere, parameters = bool(strategy.command), _parameters(strategy)
    if elsewhere and budget.seconds is None:
        raise InputError(f"{strategy.name} runs in another process, whose steps cannot be counted: give it seconds")
    bound = partial(function, **strategy.options)
    reports = bound if strategy.command else partial(adapter, problem, label, bound)
    return Solver(label, identity_of(strategy), "start" in parameters, reports)


def label_of(problem: Problem, strategy: Strategy) -> str:
    """What a strategy is called in results. Only a built-in one goes by a built-in's name."""
    if isinstance(strategy.base, str) or strategy.name not in problem.strategies:
        return str(strategy)
    return f"{strategy.name} (yours){str(strategy).removeprefix(strategy.name)}"


def identity_of(strategy: Strategy) -> str:
    """A program is known by its command, and a nameless function by its code. A named one may be edited."""
    if strategy.command:
        words = [os.path.abspath(word) if os.path.exists(word) else word for word in strategy.command]  # noqa: PTH100, PTH110
        return f"program {short_hash(*words)}"
    function = strategy.base.func if isinstance(strategy.base, partial) else strategy.base
    if inspect.isfunction(function) and function.__name__ == "<lambda>":
        code, held = function.__code__, inspect.getclosurevars(function).nonlocals.values()
        values = [*code.co_consts, *(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values(), *held]
        plain = [one if isinstance(one, int | float | str) else getattr(one, "__name__", "") for one in values]
        return f"lambda {short_hash(code.co_code, code.co_names, plain)}"
    if function is not strategy.base:
        return f"partial {getattr(function, '__name__', '')}"
    return "built-in" if isinstance(function, str) else "function"


def _parameters(strategy: Strategy) -> Any:
    signature = inspect.signature(strategy.function)
    try:
        signature.bind(
            None, None, None, **{"start": None} if "start" in signature.parameters else {}, **strategy.options
        )
    except TypeError as error:
        raise InputError(f"{strategy.name} must take (clues, rng, budget) and then its parameters: {error}") from None
    return signature.parameters


def _run_built_in(
    problem: Problem, label: str, function: Callable[..., Any], instance: Any, rng: Any, budget: Budget, **start: Any
) -> Generator[Any, None, None]:
    """It counts its own steps, and reports each gain at once. So when its seconds are up, there is no more to hear."""
    with closing(function(problem.given(instance), rng, budget, **start)) as reports:
        for report in reports:
            yield report
            if budget.seconds is not None and share_spent(budget) == 1:
                return


def _run_function(
    problem: Problem, label: str, function: Callable[..., Any], instance: Any, rng: Any, budget: Budget, **start: Any
) -> Generator[Any, None, None]:
    """A user's function may be a generator or not, and may ignore its budget."""
    run, answered = function(problem.given(instance), rng, budget, **start), False
    if not isinstance(run, Generator) and share_spent(budget) < 1:
        meter_of(budget).steps = max(1, meter_of(budget).steps)
    for report in _within(budget, run) if isinstance(run, Generator) else [run]:
        answered |= report is not None
        yield report
    if problem.graded and not answered:
        yield Hint(
            f"{label} gave no board. Changing `clues` is not enough: it must yield or return it within its budget."
        )


def _within(budget: Budget, run: Generator[Any, None, Any]) -> Iterator[Any]:
    """What `run` yields and returns, until its budget is spent and it has had the chance to hand in a last answer."""
    meter, overtime = meter_of(budget), 0
    with closing(run):
        while not overtime or (meter.slices and overtime <= _LAST_REPORTS and not _is_late(budget)):
            slices, meter.idle_looks = meter.slices, 0
            try:
                report = next(run)
            except StopIteration as end:
                yield end.value
                return
            if meter.slices == slices and share_spent(budget) < 1:
                meter.steps += 1  # so that a budget in steps ends a strategy that never asks for any
            yield report
            overtime += share_spent(budget) == 1
        yield from _ending(meter, run)


def _ending(meter: Meter, run: Generator[Any, None, Any]) -> list[Any]:
    """What `run` still gives if it is about to end. If it would go on instead, that neither counts nor is charged."""
    seconds, steps, reports = meter.seconds, meter.steps, []
    try:
        for _ in range(2):
            reports.append(next(run))
    except StopIteration as end:
        return [*reports, end.value]
    meter.started, meter.steps = meter.started + meter.seconds - seconds, steps
    return []


def _is_late(budget: Budget) -> bool:
    return budget.seconds is not None and meter_of(budget).seconds > deadline(budget.seconds)
