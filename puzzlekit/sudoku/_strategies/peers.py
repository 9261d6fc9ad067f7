"""General solvers as strategies: they get what propagation leaves, as an exact cover problem."""

from functools import partial

import numpy as np

from puzzlekit._core.budget import Budget
from puzzlekit._core.reports import Found, Impossible, Reports
from puzzlekit._cover.peers import ask_peer, require_memory
from puzzlekit.sudoku._cells import Cells
from puzzlekit.sudoku._kernels.cover import cover_of, with_options
from puzzlekit.sudoku._kernels.options import count_options
from puzzlekit.sudoku._kernels.packing import new_packing
from puzzlekit.sudoku._strategies.propagate import deduce


def _ask(peer: str, clues: Cells, rng: np.random.Generator, budget: Budget) -> Reports:
    packing = new_packing(clues)
    if (yield from deduce(packing, budget)):
        require_memory(peer, count_options(packing))
        cover = cover_of(packing)
        chosen = yield from ask_peer(peer, cover.needs, cover.need_count, rng, budget)
        yield Impossible() if chosen is None else Found(with_options(packing.cells, cover.options[chosen]), peer)


cp_sat, sat = partial(_ask, "cp-sat"), partial(_ask, "sat")
