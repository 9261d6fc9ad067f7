"""A strategy as users name it: built in, a function of their own or an external program, with its parameters."""

from __future__ import annotations

import inspect
import re
import typing
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

from puzzlekit._core import syntax
from puzzlekit._core.checks import require_extra
from puzzlekit._core.problem import BuiltIn, Problem, problems, resolve
from puzzlekit._core.program import run_program, split_command
from puzzlekit._errors import InputError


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
        self.name: str
        self.base: str | Callable[..., Any]  # a built-in strategy's name, or the function
        self.options: dict[str, Any]
        if isinstance(base, Strategy):
            self.name, self.base, options = base.name, base.base, base.options | options
        elif isinstance(base, str):
            self.name, _, settings = base.partition(":")
            self.base, options = self.name, parse_parameters(settings) | options
            built_in(self.name, problems())
        elif callable(base):
            self.name, self.base = getattr(base, "__name__", type(base).__name__), base
        else:
            raise InputError(f"a strategy is a name or a function, not {base!r}")
        self.options = self._checked(options) if options else {}

    @classmethod
    def program(cls, command: str | Sequence[str | Path], name: str | None = None) -> Strategy:
        """An external program that reads a contest input and writes a contest output. No shell is involved.

        `{seconds}` and `{seed}` in its arguments are filled in; if neither appears, both are appended in that order.
        """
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
        settings = ",".join(f"{name}={_show(value)}" for name, value in self.options.items())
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
            name: hints[name].__metadata__[0](f"{self.name}'s parameter {name}", value) if name in hints else value
            for name, value in sorted(options.items())
        }


StrategyLike: TypeAlias = str | Strategy | Callable[..., Any]


def built_in(name: str, among: Iterable[Problem]) -> BuiltIn:
    """The registry's line for a strategy that can run here."""
    known: dict[str, BuiltIn] = {}
    for problem in among:
        known |= problem.strategies
        if line := known.get(name):
            if line.peer:
                require_extra("peers", line.peer, f"the strategy {name}")
            return line
    raise InputError(f"there is no strategy {name!r} for this puzzle: choose from {', '.join(known)}")


def parse_parameters(settings: str) -> dict[str, Any]:
    """The values in a text such as "heat=2,tilt=0". What is not a Python literal stays text."""
    values = {}
    for setting in filter(None, re.split(r",(?![^(\[{]*[)\]}])", settings)):  # not at a comma inside brackets
        name, equals, value = (part.strip() for part in setting.partition("="))
        if not equals:
            raise InputError(f"the parameter {setting!r} has no value: write it as in anneal:heat=2")
        values[name] = value
        with suppress(ValueError, SyntaxError, TypeError):
            values[name] = syntax.literal(value)
    return values


def _show(value: Any) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(getattr(value, "__name__", value))
