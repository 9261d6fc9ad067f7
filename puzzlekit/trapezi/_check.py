"""The checker for anyone's answer."""

from puzzlekit._core.checks import real_number
from puzzlekit._errors import InputError, RuleError
from puzzlekit._io.text import clean
from puzzlekit.trapezi._puzzle import IMPOSSIBLE, Puzzle, Tiling, require_puzzle
from puzzlekit.trapezi._text import Alphabet, filled_lines, read_rows

_COLOURS = Alphabet(".123456", "write a colour from 1 to 6 for a shaded triangle and . for any other")


def check(puzzle: Puzzle, answer: str | Tiling | None, *, seconds: float = 10) -> Tiling | None:
    """Judge an answer, given as the contest's output or as `solve` returns it, and return it as `solve` would.

    A wrong one raises `RuleError`, with the first broken rule and its place. An answer of `nemoguce`, or None, is
    judged by solving the puzzle, which raises `TimeoutError` if `seconds` do not suffice.
    """
    puzzle, seconds = require_puzzle(puzzle), real_number("seconds", seconds)
    if not isinstance(answer, str | Tiling | None):
        raise InputError(f"an answer is text, a Tiling or None, not {type(answer).__name__}")
    text = IMPOSSIBLE if answer is None else clean(str(answer))
    if text.strip() != IMPOSSIBLE:
        return _tiling(puzzle, text)
    from puzzlekit.trapezi._solve import solve  # only this case waits for numba

    if solve(puzzle, seconds) is not None:
        raise RuleError(f"the answer is {IMPOSSIBLE}, but the puzzle has a tiling")
    return None


def _tiling(puzzle: Puzzle, text: str) -> Tiling:
    try:
        colours = read_rows(filled_lines(text), puzzle.size, _COLOURS, "the answer")
    except InputError as error:
        raise RuleError(str(error)) from None
    return Tiling(puzzle, colours)
