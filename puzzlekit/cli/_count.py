"""`puzzlekit count`."""

from typing import Annotated

import typer

from puzzlekit import sudoku
from puzzlekit._io.names import printable
from puzzlekit.cli._status import Status


def count(
    file: Annotated[str, typer.Argument(metavar="[FILE]", help="The boards; - is standard input.")] = "-",
    limit: Annotated[int, typer.Option(metavar="L", help="Count no further than this.")] = 1000,
    seconds: Annotated[float, typer.Option(metavar="S", help="For each board.")] = 10,
) -> None:
    """Print how many completions each board has. A proper puzzle has 1.

    A board that runs out of time gets a ?, and the exit status is then 3.

    \b
    Example:
      puzzlekit count data/samples/sudoku.in --limit 100
    """
    status = Status.DONE
    for board in sudoku.read_all(file):
        try:
            clashes = sudoku.clashes(board)
            found = 0 if clashes else sudoku.count_solutions(board, limit, seconds=seconds)
            note = f" or more: {board.name}" if found == limit else f" {board.name}"
            print(printable(f"{found}{note}{f', as {clashes[0]}' if clashes else ''}"), flush=True)
        except TimeoutError as error:
            print(printable(f"? {error}"), flush=True)
            status = Status.UNDECIDED
    raise typer.Exit(status)
