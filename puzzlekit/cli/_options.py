"""Options that several commands share."""

from typing import Annotated

import typer

from puzzlekit import sudoku, trapezi
from puzzlekit._errors import InputError

SUDOKU_STRATEGIES, TRAPEZI_STRATEGIES = ", ".join(sudoku.STRATEGIES), ", ".join(trapezi.STRATEGIES)
STRATEGY_HELP = f"One of {SUDOKU_STRATEGIES}, with any parameters as in anneal:heat=2."
PROGRAM_HELP = (
    "A program of your own that reads a contest input and writes a contest output. It runs without a shell. "
    "{seconds} and {seed} in the command are filled in, or else both are appended."
)

Paths = Annotated[
    list[str] | None,
    typer.Argument(metavar="PATH", help="Files, folders, testcases' numbers such as 08, or -. By default, all ten."),
]
Suite = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="ioi2017, lookalike, scrambled or trapezi. By default ioi2017, if it is here."),
]
Seconds = Annotated[float | None, typer.Option(metavar="S", help="Each board's budget in seconds; 10 by default.")]
Steps = Annotated[
    int | None, typer.Option(metavar="COUNT", help="A budget in steps instead, which on one thread repeats exactly.")
]
Results = Annotated[
    str | None, typer.Option(metavar="DIR", help="The store; by default PUZZLEKIT_RESULTS, or else results/.")
]
Picture = Annotated[str | None, typer.Option(metavar="FILE", help="Draw the answer, as .png, .svg or .pdf.")]


def refuse_both(first: str, first_value: object, second: str, second_value: object) -> None:
    """Refuse two options that exclude each other."""
    if first_value is not None and second_value is not None:
        raise InputError(f"give {first} or {second}, not both")
