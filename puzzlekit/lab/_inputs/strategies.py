"""The built-in strategies, as a table."""

from importlib.util import find_spec

import pandas as pd

from puzzlekit._core.problem import PROBLEMS, problem_named
from puzzlekit._errors import InputError


def strategies(puzzle: str = "sudoku") -> pd.DataFrame:
    """Each built-in strategy of "sudoku" or "trapezi": its `idea`, and whether it is a `peer`, and `installed`.

    Examples
    --------
    >>> list(pk.lab.strategies("trapezi").query("peer").index)
    ['sat', 'cp-sat']
    """
    if puzzle not in PROBLEMS:
        raise InputError(f"there is no puzzle {puzzle!r}: choose from {', '.join(PROBLEMS)}")
    lines = problem_named(puzzle).strategies
    rows = [(line.idea, bool(line.peer), not line.peer or find_spec(line.peer) is not None) for line in lines.values()]
    return pd.DataFrame(rows, pd.Index(lines, name="strategy"), ["idea", "peer", "installed"])
