"""`puzzlekit download`."""

from typing import Annotated

import typer

from puzzlekit import lab


def download(
    source: Annotated[
        str | None, typer.Option("--from", metavar="DIR", help="Copy 01.in to 10.in from this folder instead.")
    ] = None,
) -> None:
    """Fetch the official ten testcases, and verify their SHA-256.

    \b
    Examples:
      puzzlekit download
      puzzlekit download --from ~/ioi2017/sudoku/tests
    """
    print(f"The official ten are in {lab.download(source)}, verified.")
