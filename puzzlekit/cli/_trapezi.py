"""`puzzlekit trapezi`."""

from pathlib import Path
from typing import Annotated

import typer

import puzzlekit as pk
from puzzlekit._errors import InputError, RuleError
from puzzlekit._io.progress import notify
from puzzlekit._io.text import read_text
from puzzlekit.cli._status import Status

_PICTURE_KINDS = (".png", ".svg", ".pdf")


def trapezi(
    file: Annotated[str, typer.Argument(metavar="FILE", help="The puzzle; standard input by default.")] = "-",
    seconds: Annotated[float, typer.Option(metavar="S", help="Give up after this long, with status 3.")] = 10,
    strategy: Annotated[str, typer.Option(metavar="NAME", help="auto, plain, sat or cp-sat.")] = "auto",
    seed: Annotated[int, typer.Option(metavar="K", help="Another seed may give another tiling.")] = 0,
    explain: Annotated[bool, typer.Option("--explain", help="Say on standard error why there is no tiling.")] = False,
    stats: Annotated[bool, typer.Option("--stats", help="Report the nodes and the time on standard error.")] = False,
    check: Annotated[
        str | None, typer.Option(metavar="ANSWER", help="Judge the answer in this file: OK, or status 1 and why.")
    ] = None,
    picture: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the tiling, or else the puzzle, as .png, .svg or .pdf.")
    ] = None,
) -> None:
    """Tile a hexagon with trapezoids, or print `nemoguce` if that is impossible.

    Example: puzzlekit trapezi data/samples/trapezi1.in --picture tiling.png
    """
    if picture is not None:
        _require_picture_path(picture)
    if check is not None and (strategy != "auto" or seed or explain or stats):
        raise InputError("--check judges an answer, so it takes no --strategy, --seed, --explain or --stats")
    if check == file == "-":
        raise InputError("the puzzle and the answer cannot both be on standard input: name a file for one")
    puzzle = pk.trapezi.read(file)
    try:
        if check is None:
            tiling = _report(pk.trapezi.run(puzzle, seconds, strategy=strategy, seed=seed), explain, stats)
        else:
            tiling = _judge(puzzle, check, seconds)
    except TimeoutError:
        notify(f"Undecided after {seconds:g} s: no tiling was found, and no proof. Allow more --seconds.")
        raise typer.Exit(Status.UNDECIDED) from None
    if picture is not None:
        from puzzlekit.trapezi._draw import picture as render

        picture.write_bytes(render(tiling or puzzle, picture.suffix[1:].lower()))


def _require_picture_path(path: Path) -> None:
    if path.suffix.lower() not in _PICTURE_KINDS:
        raise InputError(f"{path}: a picture's name must end in one of {', '.join(_PICTURE_KINDS)}")
    if not path.parent.is_dir():
        raise InputError(f"{path}: there is no folder {path.parent}; make it first")


def _report(run: "pk.trapezi.Run", explain: bool, stats: bool) -> "pk.trapezi.Tiling | None":
    if stats:
        notify(repr(run))
    if run.outcome == "undecided":
        raise TimeoutError
    print(run.tiling or "nemoguce\n", end="", flush=True)
    if explain and run.reason:
        notify(run.reason)
    return run.tiling


def _judge(puzzle: "pk.trapezi.Puzzle", file: str, seconds: float) -> "pk.trapezi.Tiling | None":
    answer = read_text(file)
    try:
        tiling = pk.trapezi.check(puzzle, answer.content, seconds=seconds)
    except RuleError as error:
        raise RuleError(f"{answer.origin}: {error}") from None
    print("OK")
    return tiling
