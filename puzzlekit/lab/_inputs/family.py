"""Families of generated boards."""

from puzzlekit import sudoku
from puzzlekit._core.checks import whole_number

_MOST = 10_000


def family(order: int, clues: float, count: int = 10, seed: int = 0, *, scrambled: bool = True) -> "list[sudoku.Board]":
    """Boards of one order and share of clues, which an experiment sums up as one `family`.

    Parameters
    ----------
    count, seed
        How many, and which. Another seed gives other boards, so you can tune on some and report on the rest.
    scrambled
        If False, they are cut from addition tables, which the strategy `pattern` completes without any search.

    Examples
    --------
    >>> [board.family for board in pk.lab.family(4, 0.4, count=2)]
    ['16×16, 40% clues, scrambled', '16×16, 40% clues, scrambled']
    """
    first = _MOST * whole_number("seed", seed, 0, 2**32 // _MOST - 1)
    seeds = range(first, first + whole_number("count", count, 1, _MOST))
    return [sudoku.generate(order, clues, seed=one, scrambled=scrambled) for one in seeds]
