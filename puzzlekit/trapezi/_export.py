"""A puzzle as input for outside solvers."""

from pathlib import Path

from puzzlekit._cover.dimacs import dimacs
from puzzlekit._errors import InputError
from puzzlekit._io.files import require_writable, write_output
from puzzlekit.trapezi._puzzle import Puzzle, require_puzzle
from puzzlekit.trapezi._strategies.pieces import as_cover


def export(puzzle: Puzzle, path: str | Path) -> None:
    """Write a puzzle as DIMACS, for a SAT solver.

    There is a variable for each place for a piece, and a comment names its three triangles.

    Parameters
    ----------
    puzzle
        The puzzle.
    path
        A name that ends in .cnf, or "-" for standard output.

    Examples
    --------
    >>> pk.trapezi.export(pk.trapezi.generate(3), "puzzle.cnf")
    """
    require_puzzle(puzzle)
    if str(path) != "-" and Path(path).suffix.lower() != ".cnf":
        raise InputError(f"{path}: a Trapezi puzzle is exported only as DIMACS, so end the name with .cnf")
    require_writable(path)
    pieces, needs, count = as_cover(puzzle)
    title = f"A Trapezi puzzle of size {puzzle.size}. All triangles, shaded or not, count from 1 in reading order."
    meanings = ("triangles {} {} {}".format(*piece) for piece in (pieces + 1).tolist())
    write_output(path, dimacs(needs, count, [title], meanings))
