"""The built-in strategies, one to a file, and the kernels that they share."""

from collections.abc import Callable

from puzzlekit._core.reports import Reports
from puzzlekit.sudoku._strategies.anneal import anneal
from puzzlekit.sudoku._strategies.cdcl import cdcl
from puzzlekit.sudoku._strategies.greedy import greedy
from puzzlekit.sudoku._strategies.min_conflicts import min_conflicts
from puzzlekit.sudoku._strategies.pattern import pattern
from puzzlekit.sudoku._strategies.peers import cp_sat, sat
from puzzlekit.sudoku._strategies.propagate import propagate
from puzzlekit.sudoku._strategies.restarts import restarts
from puzzlekit.sudoku._strategies.search import auto, search

BUILT_IN: dict[str, Callable[..., Reports]] = {
    "greedy": greedy,
    "propagate": propagate,
    "restarts": restarts,
    "cdcl": cdcl,
    "min-conflicts": min_conflicts,
    "anneal": anneal,
    "pattern": pattern,
    "search": search,
    "auto": auto,
    "cp-sat": cp_sat,
    "sat": sat,
}
