"""`puzzlekit collect`."""

import sys
from typing import Annotated

import typer

from puzzlekit import lab
from puzzlekit.cli._options import Results
from puzzlekit.cli._status import Status


def collect(
    output: Annotated[str, typer.Option(metavar="FILE", help="The zip to write, or -.")] = "submission.zip",
    strategy: Annotated[str | None, typer.Option(metavar="NAME", help="Take this strategy's own bests.")] = None,
    results: Results = None,
) -> None:
    """Judge the stored outputs again, and zip them for submission.

    Only outputs for the official ten go in. The exit status is 1 if any is missing.

    \b
    Examples:
      puzzlekit collect
      puzzlekit collect --strategy search --output search.zip
    """
    submission = lab.collect(output, strategy=strategy, results=results)
    print(submission, file=sys.stderr if output == "-" else sys.stdout)
    if submission.missing:
        raise typer.Exit(Status.BROKEN_RULE)
