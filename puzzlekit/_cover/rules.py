"""The parameters of `restarts`, which every depth-first search shares: when to restart, and how to branch."""

import inspect
import itertools
import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Annotated, TypeAlias

import numpy as np

from puzzlekit._core.checks import whole_number
from puzzlekit._errors import InputError
from puzzlekit._jit.compiler import UserKernel, inline

Rule: TypeAlias = Callable[[int, int], float]  # a user's kernel of a need's options and failures

NEVER = 2**62  # a cutoff that no search reaches
_GROWTH = 1.5  # of the geometric schedule
_BRANCHES = ("wdeg", "mrv", "first")
WDEG, MRV, FIRST, OWN = range(4)


def _one_of(names: tuple[str, ...], name: str, value: object, other: str = "") -> str:
    if not (isinstance(value, str) and value in names):
        raise InputError(f"{name} must be one of {', '.join(names)}{other}, not {getattr(value, '__name__', value)!r}")
    return value


def _checked_branch(name: str, value: str | Rule) -> str | Rule:
    if isinstance(value, UserKernel) and len(inspect.signature(value.py_func).parameters) == 2:
        return value
    return _one_of(_BRANCHES, name, value, ", or a function of (options, failures) under @pk.sudoku.kernels.kernel")


Schedule: TypeAlias = Annotated[str, partial(_one_of, ("luby", "geometric", "fixed", "none"))]
Patience: TypeAlias = Annotated[int, partial(whole_number, low=1, high=10**12)]
Branch: TypeAlias = Annotated[str | Rule, _checked_branch]
Choice: TypeAlias = Annotated[str, partial(_one_of, ("likeliest", "random"))]


def cutoffs(schedule: str, patience: int) -> Iterator[int]:
    """For each descent in turn, the failures after which the search restarts."""
    for index in itertools.count():
        factors = {"luby": luby(index), "geometric": _GROWTH ** min(index, 200), "fixed": 1, "none": NEVER}
        yield min(NEVER, math.ceil(patience * factors[schedule]))


def luby(index: int) -> int:
    """The term at `index`, from 0, of the sequence of Luby et al.: 1, 1, 2, 1, 1, 2, 4, 1, 1, 2, ..."""
    length = 1  # of a prefix of 2^k - 1 terms. The next such prefix is this one twice, and then a new largest term
    while index != length - 1:
        index, length = (index, 2 * length + 1) if index >= 2 * length else (index - length, 1)
    return (length + 1) // 2


def branch_arguments(branch: str | Rule) -> tuple[int, Rule | None]:
    """The first two arguments of `priority`. A built-in rule is a number, so that one cached kernel serves them all."""
    return (_BRANCHES.index(branch), None) if isinstance(branch, str) else (OWN, branch)


@inline
def priority(branch: int, rule: Rule | None, options: int, failures: int, position: int) -> float:
    """A number below infinity for the need at this `position` of a fixed order. The search branches on the lowest.

    numba drops the test of `rule` only if that is handed down as an argument of its own, not inside a tuple.
    """
    if rule is not None:
        result = np.float64(rule(np.int64(options), np.int64(failures)))  # type: ignore[arg-type]
        if math.isnan(result):
            raise InputError("the branching rule returned NaN, as 0 / 0 does: it must give every need a number")
        return min(float(result), 1e308)
    return options / (1.0 + failures) if branch == WDEG else float(options if branch == MRV else position)
