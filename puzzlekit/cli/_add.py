"""`puzzlekit add`."""

from typing import Annotated

import typer

from puzzlekit import lab
from puzzlekit.cli._options import Results, Suite
from puzzlekit.cli._status import Status


def add(
    input: Annotated[
        str, typer.Argument(metavar="INPUT", help="The board or puzzle; or alone, a folder or zip of outputs.")
    ],
    output: Annotated[str | None, typer.Argument(metavar="[OUTPUT]", help="Its answer, -, or a folder or zip.")] = None,
    label: Annotated[str | None, typer.Option(metavar="NAME", help="Who made them; gets its own bests.")] = None,
    suite: Suite = None,
    results: Results = None,
) -> None:
    """Judge outputs made elsewhere, and store those that are better.

    In a folder or a zip, an output is matched with its testcase by name, as in output_08.txt.

    \b
    Examples:
      puzzlekit add data/samples/sudoku.in data/samples/sudoku.out
      puzzlekit add theirs.zip --label alice
    """
    added = lab.add(input, output, label=label, suite=suite, results=results)
    each = added if isinstance(added, list) else [added]
    print(*each, sep="\n")
    if any(one.error for one in each):
        raise typer.Exit(Status.BROKEN_RULE)
