"""The checker for anyone's answer."""

from puzzlekit._core.checks import real_number
from puzzlekit.trapezi._problem import TRAPEZI
from puzzlekit.trapezi._puzzle import IMPOSSIBLE, Puzzle, Tiling


def check(puzzle: Puzzle, answer: str | Tiling | None, *, seconds: float = 10) -> Tiling | None:
    r"""Judge an answer, and return it as `solve` would. A wrong one raises `RuleError`, with the rule and its place.

    Parameters
    ----------
    answer
        The contest's output, or what `solve` returns.
    seconds
        For judging `nemoguce` or None, which is done by solving. If they do not suffice, `TimeoutError` is raised.

    Examples
    --------
    >>> pk.trapezi.check(pk.trapezi.parse("1\n000\n000"), "111\n222")
    <Tiling: size 1, 2 pieces>
    """
    puzzle, seconds = TRAPEZI.instance(puzzle), real_number("seconds", seconds)
    given = TRAPEZI.answer(puzzle, IMPOSSIBLE if answer is None else answer)
    TRAPEZI.judge(puzzle, given, seconds=seconds)
    return given if isinstance(given, Tiling) else None
