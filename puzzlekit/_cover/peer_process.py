"""The child process of `ask_peer`: a pickled question on standard input, a pickled answer on standard output."""

import importlib
import itertools
import os
import pickle
import sys
import time
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Groups = list[list[int]]  # for each need, its options
Answer = tuple[list[int] | None, int]  # the chosen options, and the branches taken

_MOST_PAIRWISE = 16  # above this, a need's quadratic number of clauses costs more than helper variables do


def options_by_need(options: NDArray[np.integer], needs: int) -> Groups:
    flat = options.ravel()
    owners = (np.argsort(flat, kind="stable") // options.shape[1]).tolist()
    ends = np.bincount(flat, minlength=needs).cumsum().tolist()
    return [owners[start:end] for start, end in itertools.pairwise([0, *ends])]


def at_most_one(literals: list[int], fresh: Iterator[int]) -> Iterator[tuple[int, ...]]:
    """Pairwise clauses for a few literals. Many are laid out in a grid, where one row and one column may be used."""
    if len(literals) <= _MOST_PAIRWISE:
        yield from itertools.combinations([-literal for literal in literals], 2)
        return
    width = int(len(literals) ** 0.5) + 1
    rows, columns = (list(itertools.islice(fresh, width)) for _ in range(2))
    for place, literal in enumerate(literals):
        yield -literal, rows[place // width]
        yield -literal, columns[place % width]
    yield from at_most_one(rows, fresh)
    yield from at_most_one(columns, fresh)


def cadical(groups: Groups, count: int, seed: int, threads: int) -> Answer:
    from pysat.solvers import Cadical195

    fresh = itertools.count(count + 1)
    solver = Cadical195()
    solver.configure({"seed": seed})
    for group in groups:
        literals = [option + 1 for option in group]
        solver.append_formula([literals, *at_most_one(literals, fresh)])
    chosen = [literal - 1 for literal in solver.get_model() if 0 < literal <= count] if solver.solve() else None
    return chosen, solver.accum_stats()["decisions"]


def cp_sat(groups: Groups, count: int, seed: int, threads: int) -> Answer:
    from ortools.sat.python import cp_model

    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    taken = [model.new_bool_var("") for _ in range(count)]
    for group in groups:
        model.add_exactly_one([taken[option] for option in group])
    solver.parameters.random_seed, solver.parameters.num_workers = seed, threads
    status = solver.solve(model)
    if status == cp_model.INFEASIBLE:
        return None, solver.num_branches
    if status != cp_model.OPTIMAL:
        sys.exit(f"gave up with status {solver.status_name(status)}")
    return [option for option in range(count) if solver.boolean_value(taken[option])], solver.num_branches


def main() -> None:
    peer, options, needs, seed, threads = pickle.load(sys.stdin.buffer)
    module, solve = {"sat": ("pysat.solvers", cadical), "cp-sat": ("ortools.sat.python.cp_model", cp_sat)}[peer]
    importlib.import_module(module)
    os.write(sys.stdout.fileno(), b"\n")  # tells the caller to start its clock
    started = time.perf_counter()
    groups = options_by_need(options, needs)
    answer = solve(groups, len(options), seed, threads) if all(groups) else (None, 0)
    pickle.dump((*answer, time.perf_counter() - started), sys.stdout.buffer)
    sys.stdout.flush()
    os._exit(0)  # tearing the model down would keep the caller waiting
