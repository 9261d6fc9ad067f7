"""An external program as a strategy."""

from pathlib import Path

import numpy as np

from puzzlekit._core.budget import Budget
from puzzlekit._core.child import child_process
from puzzlekit._errors import RuleError, StrategyError
from puzzlekit.sudoku._board import Board
from puzzlekit.sudoku._cells import Cells
from puzzlekit.sudoku._output import parse_output

_GRACE = 1.0  # seconds past the deadline, and a tenth of the budget, for the program to start and to print


def run_program(clues: Cells, rng: np.random.Generator, budget: Budget, *, command: tuple[str, ...]) -> Cells:
    """Reports `command` on the clues, and read its answer as strictly as the contest does.

    It is a plain function, because the driver would drop a generator at the deadline, before the program has printed.
    """
    name, seconds = Path(command[0]).name, budget.seconds or 0.0
    deadline = 1.1 * seconds + _GRACE
    seed = rng.bit_generator.seed_seq.entropy  # type: ignore[attr-defined]
    with child_process(name, _filled_in(command, seconds, seed), Board(clues).as_input().encode()) as child:
        while child.is_running():
            if budget._meter.seconds > deadline:
                raise StrategyError(
                    f"{name} was given {seconds:g} s, and was ended after {deadline:g} s with no answer"
                )
        answer = child.output()
    try:
        return parse_output(answer, len(clues)).cells
    except RuleError as error:
        raise RuleError(f"{name} wrote a malformed output: {error}") from None


def _filled_in(command: tuple[str, ...], seconds: float, seed: int) -> list[str]:
    program, *arguments = command
    if not any("{seconds}" in argument or "{seed}" in argument for argument in arguments):
        arguments += ["{seconds}", "{seed}"]
    return [program, *(word.replace("{seconds}", f"{seconds:g}").replace("{seed}", str(seed)) for word in arguments)]
