"""`puzzlekit generate`."""

from enum import StrEnum
from typing import Annotated, Any

import typer

import puzzlekit as pk
from puzzlekit._errors import InputError


class Kind(StrEnum):
    SUDOKU = "sudoku"
    TRAPEZI = "trapezi"


def generate(
    kind: Annotated[Kind, typer.Argument(metavar="KIND", help="sudoku or trapezi.")] = Kind.SUDOKU,
    order: Annotated[int | None, typer.Option(metavar="N", help="Sudoku: the order; 3, or 9×9, by default.")] = None,
    clues: Annotated[
        float | None, typer.Option(metavar="SHARE", help="Sudoku: the share of cells given, 0 to 1; 0.5 by default.")
    ] = None,
    scrambled: Annotated[
        bool | None, typer.Option("--scrambled", help="Sudoku: without the hidden pattern of the contest's boards.")
    ] = None,
    unique: Annotated[
        bool | None,
        typer.Option("--unique", help="Sudoku: with one completion, and by default as few clues as it can."),
    ] = None,
    seconds: Annotated[float | None, typer.Option(metavar="S", help="Sudoku: the time for --unique.")] = None,
    size: Annotated[int | None, typer.Option(metavar="N", help="Trapezi: the size; 5 by default.")] = None,
    holes: Annotated[
        float | None,
        typer.Option(metavar="SHARE", help="Trapezi: the share of triangles not shaded, 0 to 1; 0.15 by default."),
    ] = None,
    random: Annotated[
        bool | None, typer.Option("--random", help="Trapezi: let the holes fall at random, so there may be no tiling.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="K", help="The random seed.")] = 0,
    output: Annotated[str, typer.Option(metavar="FILE", help="Where to write; - is standard output.")] = "-",
) -> None:
    """Write a new Sudoku board or Trapezi puzzle, in its contest's input format.

    A board can always be completed, and a puzzle has a tiling unless it is --random. The same options always give
    the same text.

    \b
    Examples:
      puzzlekit generate sudoku --order 8 --clues 0.6 --scrambled --output board.in
      puzzlekit generate --unique --seed 3
      puzzlekit generate trapezi --size 20 --seed 7 | puzzlekit trapezi
      puzzlekit generate trapezi --holes 0.1 --random
    """
    from puzzlekit._io.files import require_writable, write_output

    require_writable(output)
    if kind == Kind.SUDOKU:
        _refuse(Kind.TRAPEZI, size=size, holes=holes, random=random)
        options = _given(clues=clues, scrambled=scrambled, unique=unique, seconds=seconds)
        text = pk.sudoku.generate(3 if order is None else order, seed=seed, **options).as_input()
    else:
        _refuse(Kind.SUDOKU, order=order, clues=clues, scrambled=scrambled, unique=unique, seconds=seconds)
        options = _given(holes=holes)
        text = str(pk.trapezi.generate(5 if size is None else size, solvable=not random, seed=seed, **options))
    write_output(output, text.encode())


def _given(**options: object) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _refuse(other: Kind, **its_options: object) -> None:
    if stray := next(iter(_given(**its_options)), None):
        known = ", ".join(f"--{name}" for name in its_options)
        raise InputError(f"--{stray} is only for `puzzlekit generate {other}`, which takes {known}")
