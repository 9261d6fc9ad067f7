"""The commands that work on one file of puzzles, and keep nothing. What only one needs, it imports itself."""

import sys
from dataclasses import replace
from functools import partial
from itertools import pairwise, starmap
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
import typer

import puzzlekit as pk
from puzzlekit import sudoku
from puzzlekit._core.machine import cores
from puzzlekit._core.problem import format_score, problem_named, problem_of
from puzzlekit._core.signals import reliable_interrupts, saving
from puzzlekit._errors import InputError, RuleError, Undecided
from puzzlekit._io.files import require_writable, write_output
from puzzlekit._io.names import printable
from puzzlekit._io.pictures import save_picture
from puzzlekit._io.progress import notify
from puzzlekit._io.text import decode, origin_of, read_bytes
from puzzlekit.cli._options import ALL_CORES, BROKEN_RULE, UNDECIDED, Picture, Threads

if TYPE_CHECKING:
    from puzzlekit.sudoku._cells import Cells
    from puzzlekit.sudoku._solve_all import ListResult

Output = Annotated[str, typer.Option(metavar="FILE", help="Where to write; - is standard output.")]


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
        print(verdict, *(sudoku.clashes(verdict.board) if explain and not verdict else ()), sep="\n  ")


def score(
    input_file: Annotated[str, typer.Argument(metavar="INPUT", help="The board, in any format.")],
    output_file: Annotated[str, typer.Argument(metavar="OUTPUT", help="The answer, in the contest's output format.")],
) -> None:
    """Print an output's score out of 10, as the contest would give it.

    An output that breaks a rule scores 0.00, with the reason and exit status 1. A - is standard input.

    \b
    Example:
      puzzlekit score data/samples/sudoku.in data/samples/sudoku.out
    """
    if input_file == output_file == "-":
        raise InputError("only one of INPUT and OUTPUT can be standard input")
    board = problem_named("sudoku").instance(sudoku.read(input_file))
    try:
        answer = sudoku.read_output(output_file, board)
        points = sudoku.score(board, answer)
    except RuleError as error:
        print(f"{format_score(0)} points: {error}")
        raise typer.Exit(BROKEN_RULE) from None
    print(f"{format_score(points)} points, {answer.empty:,} of {board.empty:,} cells left empty")


def count(
    file: Annotated[str, typer.Argument(metavar="[FILE]", help="The boards; - is standard input.")] = "-",
    limit: Annotated[int, typer.Option(metavar="L", help="Count no further; 2 tells which are unique.")] = 1000,
    seconds: Annotated[float, typer.Option(metavar="S", help="For each board.")] = 10,
    threads: Threads = ALL_CORES,
    output: Output = "-",
) -> None:
    """Print how many completions each board has, on a line of its own. A proper puzzle has 1.

    A board that runs out of time gets a ?, and the exit status is then 3. Ctrl-C keeps the counts so far.

    \b
    Examples:
      puzzlekit count data/samples/sudoku.in --limit 100
      puzzlekit count puzzles.txt --limit 2 --output counts.txt
    """
    from puzzlekit.sudoku._formats import read_file

    def keep(start: int, found: "ListResult") -> None:
        counts[start : start + len(found.counts)] = found.counts
        for index in np.flatnonzero(found.clashing).tolist():
            causes[start + index] = f", as {sudoku.clashes(found.boards[index])[0]}"

    def line(index: int, number: int) -> str:
        board = content.name_of(index) + causes.get(index, "")
        return f"? {board}: undecided\n" if number < 0 else f"{number}{' or more:' * (number == limit)} {board}\n"

    require_writable(output, sparing=file)
    content = read_file(file)
    boards, content = content.boards, replace(content, name=printable(content.name))
    counts, causes = np.full(len(boards), -1), dict[int, str]()
    # A list has one order, so a file is cut where that changes.
    cuts = [0, *(np.flatnonzero(np.diff(list(map(len, boards)))) + 1).tolist(), len(boards)]
    work = partial(sudoku.solve_all, limit=limit, seconds=seconds, threads=min(threads, cores()))
    with reliable_interrupts():
        try:
            for start, end in pairwise(cuts):
                saving(partial(work, boards[start:end]), partial(keep, start))
        finally:
            if counts.max() >= 0 or not isinstance(sys.exception(), Exception):  # a bad argument must cost no file
                write_output(output, "".join(starmap(line, enumerate(counts.tolist()))).encode())
    raise typer.Exit(UNDECIDED if counts.min() < 0 else 0)


def generate(
    kind: Annotated[Literal["sudoku", "trapezi"], typer.Argument(metavar="KIND", help="sudoku or trapezi.")] = "sudoku",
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
    seconds: Annotated[float | None, typer.Option(metavar="S", help="Sudoku: each one's time for --unique.")] = None,
    count: Annotated[
        int | None, typer.Option(metavar="K", min=1, help="Sudoku: a list of so many, one a line, all scrambled.")
    ] = None,
    threads: Threads = ALL_CORES,
    size: Annotated[int | None, typer.Option(metavar="N", help="Trapezi: the size; 5 by default.")] = None,
    holes: Annotated[
        float | None,
        typer.Option(metavar="SHARE", help="Trapezi: the share of triangles not shaded, 0 to 1; 0.15 by default."),
    ] = None,
    random: Annotated[
        bool | None, typer.Option("--random", help="Trapezi: let the holes fall at random, so there may be no tiling.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="K", help="The random seed.")] = 0,
    output: Output = "-",
) -> None:
    """Write a new Sudoku board or Trapezi puzzle, in its contest's input format.

    A board can always be completed, and a puzzle has a tiling unless it is --random. The same options always give
    the same text.

    \b
    Examples:
      puzzlekit generate sudoku --order 8 --clues 0.6 --scrambled --output board.in
      puzzlekit generate --unique --count 1000 --seed 3
      puzzlekit generate trapezi --size 20 --seed 7 | puzzlekit trapezi
      puzzlekit generate trapezi --holes 0.1 --random
    """
    require_writable(output)
    own = {
        "sudoku": {
            "order": order,
            "clues": clues,
            "scrambled": scrambled,
            "unique": unique,
            "seconds": seconds,
            "count": count,
        },
        "trapezi": {"size": size, "holes": holes, "random": random},
    }
    given: dict[str, Any] = {name: value for name, value in own.pop(kind).items() if value is not None}
    ((other, its_options),) = own.items()
    if stray := next((name for name, value in its_options.items() if value is not None), None):
        raise InputError(
            f"--{stray} is only for `puzzlekit generate {other}`, which takes --{', --'.join(its_options)}"
        )
    if kind == "trapezi":
        puzzle = pk.trapezi.generate(given.pop("size", 5), solvable=not given.pop("random", False), seed=seed, **given)
        write_output(output, str(puzzle).encode())
    elif count is None:
        write_output(output, sudoku.generate(given.pop("order", 3), seed=seed, **given).as_input().encode())
    else:
        given.pop("scrambled", None)
        work = partial(sudoku.generate_all, given.pop("order", 3), seed=seed, threads=min(threads, cores()), **given)
        saving(work, partial(_write_list, output))


def _write_list(output: str, boards: "Cells") -> None:
    """A puzzle a line. If a signal came before the first, the output is left alone."""
    text = "".join(" ".join(map(str, cells.ravel().tolist())) + "\n" for cells in boards)
    if text:
        write_output(output, (text if boards.shape[1] > 9 else text.replace(" ", "").replace("0", ".")).encode())


def export(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A Sudoku board or a Trapezi puzzle.")],
    output: Annotated[str, typer.Option(metavar="FILE", help="NAME.cnf for DIMACS, or NAME.dzn for MiniZinc data.")],
) -> None:
    """Write a board or puzzle for an outside solver. Comments in the DIMACS file map its variables back.

    \b
    Example:
      puzzlekit export data/samples/sudoku.in --output sudoku.cnf
    """
    from puzzlekit.lab._inputs import only_instance

    require_writable(output, sparing=file)
    instance = only_instance(file)
    getattr(pk, problem_of(instance).name).export(instance, output)


def trapezi(
    file: Annotated[str, typer.Argument(metavar="FILE", help="The puzzle; standard input by default.")] = "-",
    seconds: Annotated[float, typer.Option(metavar="S", help="Give up after this long, with status 3.")] = 10,
    strategy: Annotated[str, typer.Option(metavar="NAME", help="One of those below, with any parameters.")] = "auto",
    seed: Annotated[int, typer.Option(metavar="K", help="Another seed may give another tiling.")] = 0,
    explain: Annotated[bool, typer.Option("--explain", help="Say on standard error why there is no tiling.")] = False,
    stats: Annotated[bool, typer.Option("--stats", help="Report the nodes and the time on standard error.")] = False,
    check: Annotated[
        str | None, typer.Option(metavar="ANSWER", help="Judge the answer in this file: OK, or status 1 and why.")
    ] = None,
    picture: Picture = None,
) -> None:
    """Tile a hexagon with trapezoids, or print `nemoguce` if that is impossible.

    Example: puzzlekit trapezi data/samples/trapezi1.in --picture tiling.png
    """
    from puzzlekit._jit.compiler import expect_one_job

    if check is not None and (strategy != "auto" or seed or explain or stats):
        raise InputError("--check judges an answer, so it takes no --strategy, --seed, --explain or --stats")
    if not stats:  # whose time would be misleading
        expect_one_job()
    if check == file == "-":
        raise InputError("the puzzle and the answer cannot both be on standard input: name a file for one")
    puzzle = pk.trapezi.read(file)
    if check is None:
        answer = _report(pk.trapezi.run(puzzle, seconds, strategy=strategy, seed=seed), seconds, explain, stats)
    else:
        try:
            answer = pk.trapezi.check(puzzle, decode(read_bytes(check), origin_of(check)), seconds=seconds)
        except RuleError as error:
            raise RuleError(f"{origin_of(check)}: {error}") from None
        print("OK")
    if picture is not None:
        from puzzlekit.trapezi._picture import inches

        save_picture(picture, lambda ax: pk.trapezi.draw(answer or puzzle, ax), inches(puzzle.size))


def _report(run: "pk.trapezi.Run", seconds: float, explain: bool, stats: bool) -> Any:
    if stats or (explain and run.reason):
        notify(repr(run) if stats else str(run.reason))
    if run.outcome == "undecided":
        raise Undecided(f"Undecided after {seconds:g} s: no tiling was found, and no proof. Allow more --seconds.")
    print(run.tiling or "nemoguce\n", end="", flush=True)
    return run.tiling or run.reason
