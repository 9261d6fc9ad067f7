"""An external program as a strategy."""

from __future__ import annotations

import os
import shlex
import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from puzzlekit._core.budget import Budget, allowance, meter_of
from puzzlekit._core.problem import Instance
from puzzlekit._errors import InputError, StrategyError

if TYPE_CHECKING:
    import numpy as np

_GRACE = 1.0  # seconds beyond the budget and a tenth, after which the program is ended


def split_command(command: str | Sequence[str | Path]) -> tuple[str, ...]:
    """The words of a command, of which the first is the whole path of its program."""
    words = [str(word) for word in command]
    if isinstance(command, str):
        try:  # on Windows a backslash is part of a path, and no escape
            words = shlex.split(command.replace("\\", "\\\\") if sys.platform == "win32" else command)
        except ValueError as error:
            raise InputError(f"cannot split the command {command!r}: {error}") from None
    words = [os.path.expanduser(word) if word.startswith(("~/", "~\\")) else word for word in words]  # noqa: PTH111
    if not words or not (executable := shutil.which(words[0])):
        raise InputError(f"the command {command!r} does not start with a program that can be run")
    return (str(Path(executable).absolute()), *words[1:])


def run_program(
    instance: Instance, rng: np.random.Generator, budget: Budget, *, command: tuple[str, ...]
) -> Iterator[bytes | None]:
    """Run `command` on the instance. Yields None while it runs, and then what it wrote."""
    from puzzlekit._core.child import child_process

    name, seconds, meter = Path(command[0]).name, allowance(budget), meter_of(budget)
    seed = rng.bit_generator.seed_seq.entropy  # type: ignore[attr-defined]
    with meter.paused():
        text = instance.as_input().encode()
    started, limit = meter.seconds, 1.1 * seconds + _GRACE
    with child_process(name, _filled_in(command, seconds, seed), text) as child:
        while child.is_running():
            if meter.seconds > started + limit:
                raise StrategyError(f"{name} was given {seconds:g} s, and was ended after {limit:g} s with no answer")
            yield None
        yield child.output()


def _filled_in(command: tuple[str, ...], seconds: float, seed: int) -> list[str]:
    program, *arguments = command
    if not any("{seconds}" in argument or "{seed}" in argument for argument in arguments):
        arguments += ["{seconds}", "{seed}"]
    return [program, *(word.replace("{seconds}", f"{seconds:g}").replace("{seed}", str(seed)) for word in arguments)]
