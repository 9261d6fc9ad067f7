"""General solvers as strategies: they get what propagation leaves, as an exact cover problem."""

import numpy as np

from puzzlekit._core.budget import Budget
from puzzlekit._core.reports import Found, Impossible, Reports
from puzzlekit._cover.peers import ask_peer, require_memory
from puzzlekit.sudoku._cells import Cells
from puzzlekit.sudoku._kernels.cover import cover_of, with_options
from puzzlekit.sudoku._kernels.options import count_options
from puzzlekit.sudoku._kernels.packing import new_packing
from puzzlekit.sudoku._strategies.propagate import deduce


def cp_sat(clues: Cells, rng: np.random.Generator, budget: Budget) -> Reports:
    """OR-Tools' CP-SAT, with an exactly-one constraint for each need."""
    return _ask("cp-sat", clues, rng, budget)


def sat(clues: Cells, rng: np.random.Generator, budget: Budget) -> Reports:
    """CaDiCaL, with clauses for at least one and at most one option of each need."""
    return _ask("sat", clues, rng, budget)


def _ask(peer: str, clues: Cells, rng: np.random.Generator, budget: Budget) -> Reports:
    packing = new_packing(clues)
    if not (yield from deduce(packing, budget)):
        return
    require_memory(peer, count_options(packing))
    cover, seed = cover_of(packing), int(rng.integers(2**30))
    verdict = yield from ask_peer(
        peer, cover.needs, cover.need_count, seconds=budget.seconds or 0, seed=seed, threads=budget.threads
    )
    if verdict.chosen is None:
        yield Impossible()
    else:
        yield Found(with_options(packing.cells, cover.options[verdict.chosen]), peer)
