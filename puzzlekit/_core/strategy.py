"""A strategy as users name it, and as the one kind of generator that the driver runs."""

from __future__ import annotations

import ast
import inspect
import math
import os
import re
import threading
import typing
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from puzzlekit._core.budget import Budget, deadline, meter_of
from puzzlekit._core.checks import require_extra
from puzzlekit._core.problem import BuiltIn, Instance, Problem, Reports, problems, resolve
from puzzlekit._core.processes import run_program, split_command
from puzzlekit._errors import InputError
from puzzlekit._io.names import short_hash

_LAST_REPORTS = 100  # that a function may still make once its slices have run out
_PARSING = threading.RLock()  # Python 3.11 raises SystemError if two threads build syntax trees at once


class Strategy:
    """A strategy with its parameters set, for either puzzle. `str(strategy)` is its form on the command line.

    Parameters
    ----------
    base
        A built-in strategy's name, alone or as in "anneal:heat=2"; or a function of `(clues, rng, budget)`, optionally
        `start`, and its parameters, which works in slices and after each yields its best answer or None.
    **options
        Values for its parameters.

    Examples
    --------
    >>> pk.sudoku.Strategy("anneal", heat=2)
    <Strategy anneal:heat=2>
    """

    def __init__(self, base: StrategyLike, /, **options: Any) -> None:
        name = getattr(base, "__name__", type(base).__name__)
        if isinstance(base, Strategy):
            name, options, base = base.name, base.options | options, base.base
        elif isinstance(base, str):
            name, _, settings = base.partition(":")
            base, options = name, parse_parameters(settings) | options
            built_in(name, problems())
        elif not callable(base):
            raise InputError(f"a strategy is a name or a function, not {base!r}")
        self.name: str = name
        self.base: str | Callable[..., Any] = base  # a built-in strategy's name, or the function
        self.options: dict[str, Any] = self._checked(options) if options else {}

    @classmethod
    def program(cls, command: str | Sequence[str | Path], name: str | None = None) -> Strategy:
        """An external program that reads a contest input and writes a contest output. No shell is involved.

        `{seconds}` and `{seed}` in its arguments are filled in; if neither appears, both are appended in that order.
        """
        if not isinstance(name, str | None):
            raise InputError(f"a program's name is text, not {name!r}")
        words = split_command(command)
        strategy = cls(run_program, command=words)
        strategy.name = name or Path(words[0]).stem
        return strategy

    @property
    def function(self) -> Callable[..., Any]:
        """The function behind it. Of a name that both puzzles have, it is Sudoku's."""
        return resolve(built_in(self.base, problems()).function) if isinstance(self.base, str) else self.base

    @property
    def command(self) -> tuple[str, ...] | None:
        """The command line, if this is an external program."""
        return self.options["command"] if self.base is run_program else None

    def __str__(self) -> str:
        settings = ",".join(f"{name}={shown(value)}" for name, value in self.options.items())
        return f"{self.name}:{settings}" if settings and not self.command else self.name

    def __repr__(self) -> str:
        return f"<Strategy {self}>"

    def _checked(self, options: dict[str, Any]) -> dict[str, Any]:
        """`options` in alphabetical order. A built-in strategy annotates each of its parameters with its check."""
        parameters = inspect.signature(self.function).parameters
        known = [name for name in list(parameters)[3:] if name != "start"]
        hints = typing.get_type_hints(self.function, include_extras=True) if isinstance(self.base, str) else {}
        unknown = sorted(options.keys() - known)
        if unknown and not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
            choice = f"choose from {', '.join(known)}" if known else "it takes none"
            raise InputError(f"{self.name} has no parameter {unknown[0]!r}: {choice}")
        return {
            name: hints[name].__metadata__[0](f"{self.name}'s parameter {name}", value)
            if name in hints and not (value is None and parameters[name].default is None)
            else value
            for name, value in sorted(options.items())
        }


StrategyLike: TypeAlias = str | Strategy | Callable[..., Any]


def built_in(name: str, among: Iterable[Problem]) -> BuiltIn:
    """The registry's line for a strategy that can run here."""
    known: dict[str, BuiltIn] = {}
    for problem in among:
        known |= problem.strategies
        if line := known.get(name):
            require_extra("peers", line.peer, f"the strategy {name}")
            return line
    raise InputError(f"there is no strategy {name!r} for this puzzle: choose from {', '.join(known)}")


def parse_parameters(settings: str) -> dict[str, Any]:
    """The values in a text such as "heat=2,tilt=0". What is not a Python literal stays text."""
    parts = re.split(r",(?=\s*\w+\s*=)(?![^(\[{]*[)\]}])", settings.rstrip(", "))  # not at a comma inside brackets
    if parts[0] and "=" not in parts[0]:
        raise InputError(f"the parameter {parts[0]!r} has no value: write it as in anneal:heat=2")
    pairs = (part.split("=", 1) for part in parts if part)
    return {name.strip(): literal(value.strip(), value.strip()) for name, value in pairs}


def syntax_tree(source: str | bytes) -> ast.Module:
    with _PARSING:
        return ast.parse(source)


def literal(text: str, otherwise: object) -> Any:
    """The value of `text`, if it is a Python literal."""
    with _PARSING, suppress(ValueError, SyntaxError, TypeError, RecursionError):
        return ast.literal_eval(text)
    return otherwise


def shown(value: object) -> str:
    """A parameter's value as a label has it."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(getattr(value, "__name__", value))


class Solver(NamedTuple):
    """A strategy that is ready to run on one kind of puzzle."""

    strategy: Strategy
    label: str  # its name and parameters
    identity: str  # tells it from other strategies of the same name
    function: Callable[..., Any]
    takes_start: bool
    reports: Callable[..., Generator[object, None, None]]  # of (instance, rng, budget), and maybe a start


def solver_for(problem: Problem, strategy: StrategyLike, budget: Budget) -> Solver:
    """Refuses a strategy that this problem does not have, or that has no way to keep this kind of budget."""
    solver = _named(problem, strategy) if isinstance(strategy, str) else _solver(problem, Strategy(strategy))
    base = solver.strategy.base
    if budget.seconds is None and (problem.strategies[base].peer if isinstance(base, str) else solver.strategy.command):
        raise InputError(f"{solver.label} runs in another process, whose steps cannot be counted: give it seconds")
    return solver


@lru_cache
def _named(problem: Problem, text: str) -> Solver:
    built_in(text.partition(":")[0], [problem])
    return _solver(problem, Strategy(text))


def _solver(problem: Problem, strategy: Strategy) -> Solver:
    label, base = label_of(problem, strategy), strategy.base
    function = resolve(built_in(base, [problem]).function) if isinstance(base, str) else base
    signature, bound = inspect.signature(function), partial(function, **strategy.options)
    try:
        signature.bind(None, None, None, **dict.fromkeys({"start"} & signature.parameters.keys()) | strategy.options)
    except TypeError as error:
        raise InputError(f"{strategy.name} must take (clues, rng, budget) and then its parameters: {error}") from None
    adapter = partial(_run_built_in, problem) if isinstance(base, str) else partial(_run_function, problem, label)
    reports = bound if strategy.command else partial(adapter, bound)
    return Solver(strategy, label, identity_of(strategy), function, "start" in signature.parameters, reports)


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


def _run_built_in(
    problem: Problem, function: Callable[..., Reports], instance: Instance, rng: object, budget: Budget, **start: object
) -> Reports:
    """It counts its own steps, and reports each gain at once. So when its seconds are up, there is no more to hear."""
    with closing(function(problem.given(instance), rng, budget, **start)) as reports:
        for report in reports:
            yield report
            if budget.seconds is not None and budget.spent == 1:
                return


def _run_function(
    problem: Problem,
    label: str,
    function: Callable[..., object],
    instance: Instance,
    rng: object,
    budget: Budget,
    **start: object,
) -> Generator[object, None, None]:
    """A user's function may be a generator or not, may ignore its budget, and may fork."""
    meter, process, answered = meter_of(budget), os.getpid(), False
    try:
        run = function(problem.given(instance), rng, budget, **start)
        if not isinstance(run, Generator) and budget.spent < 1:
            meter.steps = max(1, meter.steps)
        for report in _within(budget, run) if isinstance(run, Generator) else [run]:
            _end_if_forked_from(process)
            answered |= report is not None
            yield report
    finally:
        _end_if_forked_from(process)
    if problem.graded and not (answered or meter.staged[1] or meter.proofs or meter.fault):
        meter.hints.append(
            f"{label} gave no board. Changing `clues` is not enough: it must yield or return it within its budget."
        )


def _end_if_forked_from(process: int) -> None:
    """A forked child that left the strategy would go on as a second copy of its worker, or of the user's program."""
    if os.getpid() != process:
        os._exit(0)


def _within(budget: Budget, run: Generator[object, None, object]) -> Iterator[object]:
    """What `run` yields and returns, until its budget is spent and it has had the chance to hand in a last answer."""
    meter, overtime, last = meter_of(budget), 0, []
    latest = math.inf if budget.seconds is None else deadline(budget.seconds)
    with closing(run):
        try:
            while not overtime or (meter.slices and overtime <= _LAST_REPORTS and meter.seconds <= latest):
                before, report = (meter.slices, meter.steps), next(run)
                if (meter.slices, meter.steps) == before and budget.spent < 1:
                    meter.steps += 1  # so that a budget in steps ends a strategy that never asks for any
                yield report
                overtime += budget.spent == 1
            for _ in range(2):  # what comes now counts only if it is a last answer, and not more of the search
                last.append(next(run))
        except StopIteration as end:
            yield from (*last, end.value)
