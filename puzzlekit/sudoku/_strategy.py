"""A strategy as users name it: built in, a function of their own or an external program, with its options."""

from __future__ import annotations

import ast
import inspect
import shlex
import shutil
import typing
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

from puzzlekit._core.budget import Budget
from puzzlekit._cover.peers import PEERS, require_peer
from puzzlekit._errors import InputError
from puzzlekit.sudoku._strategies import BUILT_IN
from puzzlekit.sudoku._strategies.program import run_program

STRATEGIES = tuple(BUILT_IN)


class Strategy:
    """A strategy with its options set: `Strategy("anneal", heat=2)`, or `Strategy(my_function, depth=3)`.

    A name may carry options as it does on the command line: `"anneal:heat=2"`. `str(strategy)` is that form.
    A function takes `(clues, rng, budget)`, optionally `start`, and its options. It works in slices, and after each
    one yields its best board or None.
    """

    def __init__(self, base: StrategyLike, /, **options: Any) -> None:
        self.name: str
        self.function: Callable[..., Any]
        self.options: dict[str, Any]
        if isinstance(base, Strategy):
            self.name, self.function, options = base.name, base.function, base.options | options
        elif isinstance(base, str):
            self.name, _, settings = base.partition(":")
            self.function, options = _built_in(self.name), _parse_options(settings) | options
        elif callable(base):
            self.name, self.function = getattr(base, "__name__", type(base).__name__), base
        else:
            raise InputError(f"a strategy is a name or a function, not {base!r}")
        self.options = _checked_options(self.name, self.function, options) if options else {}

    @classmethod
    def program(cls, command: str | Sequence[str | Path], name: str | None = None) -> Strategy:
        """An external program that reads a contest input and writes a contest output. No shell is involved.

        `{seconds}` and `{seed}` in its arguments are filled in; if neither appears, both are appended in that order.
        """
        try:
            words = shlex.split(command) if isinstance(command, str) else [str(word) for word in command]
        except ValueError as error:
            raise InputError(f"cannot split the command {command!r}: {error}") from None
        executable = shutil.which(words[0]) if words else None
        if executable is None:
            raise InputError(f"the command {command!r} does not start with a program that can be run")
        strategy = cls(run_program, command=(str(Path(executable).absolute()), *words[1:]))
        strategy.name = name or Path(executable).stem
        return strategy

    @property
    def command(self) -> tuple[str, ...] | None:
        """The command line, if this is an external program."""
        return self.options["command"] if self.function is run_program else None

    def _check_budget(self, budget: Budget) -> None:
        """Refuse a budget that this strategy has no way to keep."""
        if budget.seconds is None and (self.command or self.name in PEERS):
            raise InputError(f"{self.name} runs in another process, whose steps cannot be counted: give it seconds")

    def __str__(self) -> str:
        settings = ",".join(f"{name}={_show(value)}" for name, value in self.options.items())
        return f"{self.name}:{settings}" if settings and not self.command else self.name

    def __repr__(self) -> str:
        return f"<Strategy {self}>"


StrategyLike: TypeAlias = str | Strategy | Callable[..., Any]


def _built_in(name: str) -> Callable[..., Any]:
    if name not in BUILT_IN:
        raise InputError(f"there is no strategy {name!r}: choose from {', '.join(BUILT_IN)}")
    if name in PEERS:
        require_peer(name)
    return BUILT_IN[name]


def _parse_options(settings: str) -> dict[str, Any]:
    options = {}
    for setting in filter(None, settings.split(",")):
        name, equals, value = (part.strip() for part in setting.partition("="))
        if not equals:
            raise InputError(f"the option {setting!r} has no value: write it as in anneal:heat=2")
        options[name] = value
        with suppress(ValueError, SyntaxError):
            options[name] = ast.literal_eval(value)
    return options


def _show(value: Any) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(getattr(value, "__name__", value))


def _checked_options(name: str, function: Callable[..., Any], options: dict[str, Any]) -> dict[str, Any]:
    """`options` in alphabetical order. A built-in strategy annotates each of its own with the check to apply."""
    parameters = inspect.signature(function).parameters
    known = [option for option in list(parameters)[3:] if option != "start"]
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    checks = _checks(function) if function in BUILT_IN.values() else {}
    checked = {}
    for option, value in sorted(options.items()):
        if option not in known and not takes_any:
            choice = f"choose from {', '.join(known)}" if known else "it takes none"
            raise InputError(f"{name} has no option {option!r}: {choice}")
        checked[option] = checks[option](f"{name}'s option {option}", value) if option in checks else value
    return checked


@cache
def _checks(function: Callable[..., Any]) -> dict[str, Callable[[str, Any], Any]]:
    hints = typing.get_type_hints(function, include_extras=True)
    return {option: hint.__metadata__[0] for option, hint in hints.items() if hasattr(hint, "__metadata__")}
