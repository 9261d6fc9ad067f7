"""The child process of `ask_peer`: a pickled question on standard input, a pickled answer on standard output."""

import importlib
import itertools
import os
import pickle
import sys
import time

from puzzlekit._cover.dimacs import clauses, options_by_need

Groups = list[list[int]]  # for each need, its options
Answer = tuple[list[int] | None, int]  # the chosen options, and the branches taken


def cadical(groups: Groups, count: int, seed: int, threads: int) -> Answer:
    from pysat.solvers import Cadical195

    solver = Cadical195()
    solver.configure({"seed": seed})
    solver.append_formula(clauses(groups, itertools.count(count + 1)))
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
