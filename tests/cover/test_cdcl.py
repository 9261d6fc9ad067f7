"""Clause learning on exact covers, judged by brute force and by CaDiCaL."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pysat.solvers import Cadical195

import puzzlekit as pk
from puzzlekit._core.budget import Budget, meter_of, within
from puzzlekit._cover import cdcl
from puzzlekit._cover.clauses import COUNT, SIZE
from puzzlekit.sudoku._methods.exact_cover import cover_of
from puzzlekit.sudoku._methods.packing import new_packing
from puzzlekit.trapezi._geometry import hexagon, possible_pieces
from tests.cover.classics import CRAMPED
from tests.sudoku import naive

STEPS = 10**7


def random_problem(needs, options, width, seed):
    rng = np.random.default_rng(seed)
    return rng.permuted(np.tile(np.arange(needs), (options, 1)), axis=1)[:, :width], needs


def brute_force(options, needs):
    rows = [frozenset(row) for row in options.tolist()]

    def covers(unmet, chosen):
        if not unmet:
            yield tuple(sorted(chosen))
            return
        for number, row in enumerate(rows):
            if min(unmet) in row and row <= unmet:
                yield from covers(unmet - row, [*chosen, number])

    return sorted(covers(frozenset(range(needs)), []))


def cadical(options, needs):
    solver = Cadical195()
    for need in range(needs):
        literals = (np.flatnonzero((options == need).any(axis=1)) + 1).tolist()
        solver.append_formula([literals, *itertools.combinations([-literal for literal in literals], 2)])
    return solver


def solve(options, needs, budget=None, seed=0):
    """The chosen options or None, and whether it is proved that there is no cover."""
    learner = cdcl.Learner(options, needs, np.random.default_rng(seed))
    found = within(learner.search(budget or Budget(steps=STEPS), 1), Budget(600))
    return learner.chosen() if found else None, learner.exhausted


def all_covers(options, needs, longest_jump=STEPS):
    solver, budget, covers = cdcl.Learner(options, needs, np.random.default_rng(0)), Budget(steps=STEPS), []
    while within(solver.search(budget, len(covers) + 1, longest_jump), Budget(600)):
        covers.append(tuple(solver.chosen().tolist()))
    assert solver.exhausted
    return sorted(covers)


def require_same_verdict(options, needs):
    chosen, impossible = solve(options, needs)
    assert impossible == (len(np.unique(options)) < needs or not cadical(options, needs).solve())
    assert impossible or sorted(options[chosen].ravel()) == list(range(needs))
    return impossible


@pytest.fixture(params=["roomy", "cramped"])
def memory(request, monkeypatch):
    """Cramped, the solver restarts, fills its pool and forgets many times even on a small problem."""
    if request.param == "cramped":
        for name, value in CRAMPED.items():
            monkeypatch.setattr(cdcl, name, value)


@given(st.integers(1, 4), st.integers(1, 4), st.integers(0, 25), naive.seeds)
def test_tiny_problems_match_brute_force(width, size, options, seed):
    problem = random_problem(width * size, options, width, seed)
    assert all_covers(*problem) == brute_force(*problem)


@pytest.mark.parametrize("seed", range(4))
def test_each_cover_is_met_once_through_many_conflicts(memory, seed):
    problem = random_problem(24, 110, 4, seed) if seed % 2 else random_problem(24, 60, 3, seed)
    assert all_covers(*problem) == all_covers(*problem, longest_jump=0) == brute_force(*problem) != []


def test_covers_are_met_once_where_the_options_are_scanned_in_several_blocks():
    options, needs = random_problem(12, 40, 3, 1)
    forced = np.arange(needs, needs + 490)[:, None].repeat(3, axis=1)  # each alone meets a need of its own
    found = all_covers(np.vstack([forced, options]), needs + 490)
    assert [tuple(option - 490 for option in cover[490:]) for cover in found] == brute_force(options, needs) != []


def test_verdicts_match_cadical_where_half_have_a_cover(memory):
    assert {require_same_verdict(*random_problem(40, 150, 4, seed)) for seed in range(12)} == {False, True}


def test_verdicts_match_cadical_on_trapezi(memory):
    verdicts = set()
    for seed in range(12):
        puzzle = pk.trapezi.generate(6, holes=0.12, solvable=False, seed=seed)
        pieces, numbers = possible_pieces(hexagon(6).links(puzzle.shaded)), puzzle.shaded.cumsum()
        verdicts.add(require_same_verdict(numbers[pieces] - 1, int(numbers[-1])))
    assert verdicts == {False, True}


def test_every_learned_clause_follows_from_the_problem():
    cover = cover_of(new_packing(naive.cut(4, 0.42, 1)))
    for options, needs in (random_problem(40, 240, 4, 0), (cover.options, cover.needs)):
        judge, solver = cadical(options, needs), cdcl.Learner(options, needs, np.random.default_rng(0))
        within(solver.search(Budget(steps=600), 1), Budget(600))
        clauses = solver.state.clauses
        assert judge.solve()
        assert clauses.sizes[COUNT]
        for clause in clauses.learned[: clauses.sizes[COUNT]].tolist():
            literals = clauses.pool[clause : clause + clauses.pool[clause - SIZE]].tolist()
            assert not judge.solve([(literal // 2 + 1) * (1 if literal % 2 else -1) for literal in literals])


def test_a_budget_in_steps_is_kept_and_what_is_left_is_refunded():
    problem, short, long = random_problem(40, 240, 4, 0), Budget(steps=10), Budget(steps=STEPS)
    assert solve(*problem, short) == (None, False)
    assert meter_of(short).steps == 10
    chosen = solve(*problem, long)[0]
    steps = meter_of(long).steps
    assert np.array_equal(solve(*problem, Budget(steps=steps))[0], chosen)
    assert solve(*problem, Budget(steps=steps - 1))[0] is None
    assert meter_of(long).records()[-1]["conflicts"] > 0


def test_nothing_to_cover_has_one_cover():
    assert all_covers(np.empty((0, 3), int), 0) == [()]


def test_a_need_may_have_64_options_and_no_more():
    assert len(all_covers(np.zeros((64, 1), int), 1)) == 64
    with pytest.raises(ValueError, match="64 for each need"):
        solve(np.zeros((65, 1), int), 1)
