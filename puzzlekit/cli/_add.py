"""`puzzlekit add`."""

from typing import Annotated

import typer

from puzzlekit import lab
from puzzlekit.cli._options import Results


def add(
    input: Annotated[str, typer.Argument(metavar="INPUT", help="The board.")],
    output: Annotated[str, typer.Argument(metavar="OUTPUT", help="An answer in the contest's output format, or -.")],
    results: Results = None,
) -> None:
    """Judge an output made elsewhere, and store it if it is better.

    \b
    Example:
      puzzlekit add data/samples/sudoku.in data/samples/sudoku.out
    """
    print(lab.add(input, output, results=results))
