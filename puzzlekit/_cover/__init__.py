"""Exact cover, which every puzzle of the kit is: choose options so that every need is met exactly once."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlekit._core.problem import BuiltIn, Found, Impossible

SOLVERS = {  # they look the same in plots as Sudoku's strategies of these names
    "restarts": BuiltIn(
        f"{__name__}.strategies:restarts", "#44AA99", "s", "Search depth first, and often start again."
    ),
    "sat": BuiltIn(f"{__name__}.strategies:sat", "#882255", ">", "Ask the SAT solver CaDiCaL.", peer="pysat"),
    "cp-sat": BuiltIn(f"{__name__}.strategies:cp_sat", "#AA4499", "p", "Ask OR-Tools' CP-SAT.", peer="ortools"),
    "cdcl": BuiltIn(f"{__name__}.strategies:cdcl", "#661100", "H", "Search, and learn a clause from each conflict."),
}


class Cover(NamedTuple):
    """A puzzle as an exact cover. The needs from `required` up to `needs` are optional: they are met at most once."""

    options: NDArray[np.integer]  # [option]: the needs that it meets. A short row repeats its last
    required: int
    needs: int
    meanings: NDArray[np.generic]  # [option]: what it is in the puzzle
    answer: Callable[..., Any]  # from the meanings of the chosen options

    def with_slack(self) -> NDArray[np.integer]:
        """`options`, and then one for each optional need that meets it alone, so that every need can be required."""
        return np.vstack([self.options, np.arange(self.required, self.needs)[:, None].repeat(self.options.shape[1], 1)])

    def meanings_of(self, chosen: NDArray[np.integer]) -> NDArray[np.generic]:
        """Slack has none."""
        return self.meanings.take(chosen[chosen < len(self.meanings)], axis=0)

    def verdict(self, chosen: NDArray[np.integer] | None, method: str) -> Found | Impossible:
        """What to report at the end of a search, which has `chosen` None if there is no cover."""
        return Impossible() if chosen is None else Found(self.answer(self.meanings_of(chosen)), method)


def incidences(options: NDArray[np.integer]) -> tuple[NDArray[np.intp], NDArray[np.integer]]:
    """Each option beside each of its needs, once, as two arrays in the order of the options."""
    is_new = np.ones(options.shape, np.bool_)
    is_new[:, 1:] = options[:, 1:] != options[:, :-1]
    return np.flatnonzero(is_new) // options.shape[1], options[is_new]


def padded(rows: list[list[int]]) -> NDArray[np.intp]:
    """Rows of different lengths, none empty, as `Cover.options`."""
    width = max(map(len, rows), default=1)
    return np.array([row + row[-1:] * (width - len(row)) for row in rows], np.intp).reshape(-1, width)
