"""`puzzlekit check`."""

from typing import Annotated

import typer

from puzzlekit import sudoku


def check(
    file: Annotated[str, typer.Argument(metavar="[FILE]", help="The boards; - is standard input.")] = "-",
    explain: Annotated[bool, typer.Option("--explain", help="List the clashing cells below each INCORRECT.")] = False,
) -> None:
    """Print CORRECT for each valid board, and INCORRECT for each other.

    A board is valid when no row, column or box repeats a value. It need not be completable.

    \b
    Example:
      puzzlekit check data/samples/checker.in --explain
    """
    for verdict in sudoku.check(file):
        print(verdict)
        if explain and not verdict:
            for clash in sudoku.clashes(verdict.board):
                print(f"  {clash}")
