"""The kernel of depth-first search: it branches on a need, and tries each of its options in turn."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlekit._jit.compiler import inline, kernel
from puzzlekit._jit.random import Random, below, new_random, uniform
from puzzlekit.sudoku._cells import Cells
from puzzlekit.sudoku._kernels.lines import Making, finish
from puzzlekit.sudoku._kernels.options import next_free, option_of
from puzzlekit.sudoku._kernels.packing import BOX, NONE, Need, empty_cells, index_of, is_met, needs_of, unmet_need
from puzzlekit.sudoku._kernels.tally import AGENDA, TRAIL, Tally, assign, make_tally, pop_agenda, retract

GOING, COMPLETED, EXHAUSTED, STUCK = range(4)
DEPTH, FAILURES, SOLUTIONS, STEPS = range(4)  # the steps are those of the last call

_SAMPLE = 600  # needs of each kind that are compared before branching: all of them up to side 25
_NOISE = 0.5


class Tree(NamedTuple):
    tally: Tally
    weights: NDArray[np.float32]  # [kind, first, second]: one more than the failures that a need has caused
    branches: NDArray[np.int64]  # [depth]: the need, the member tried first and last, and the size of the trail
    counters: NDArray[np.int64]
    random: Random


def new_tree(cells: Cells, rng: np.random.Generator) -> Tree:
    return finish(make_tree(cells, rng))


def make_tree(cells: Cells, rng: np.random.Generator) -> Making[Tree]:
    tally = yield from make_tally(cells)
    weights, branches = np.ones(tally.counts.shape, np.float32), np.empty((cells.size, 6), np.int64)
    return Tree(tally, weights, branches, np.zeros(4, np.int64), new_random(rng))


def steps_per_slice(side: int) -> int:
    return 200_000 // side // (1 + side // 400)  # a step reads whole lines, and large tables are slow


@kernel
def explore(tree: Tree, steps: int, patience: int, solutions: int) -> int:
    """Make up to `steps` placements, until so many `solutions` have been met or the tree is EXHAUSTED.

    After `patience` failures it no longer backtracks, but fills what it can until it is STUCK.
    """
    tally, counters = tree.tally, tree.counters
    for step in range(steps):
        counters[STEPS] = step + 1
        need = _urgent_need(tally, counters[FAILURES] < patience)
        if not empty_cells(tally.packing):
            counters[SOLUTIONS] += 1
            if counters[SOLUTIONS] == solutions:
                return COMPLETED
            need, member = _backtrack(tree)
        elif need.kind == NONE:
            need, member = _branch(tree)
            if member == NONE:
                return STUCK
        elif tally.counts[index_of(need)]:
            member = next_free(tally.packing, need, 0)
        else:
            tree.weights[index_of(need)] += 1
            counters[FAILURES] += 1
            need, member = _backtrack(tree)
        if member == NONE:
            return EXHAUSTED
        assign(tally, option_of(tally.packing, need, member))
    return GOING


@inline
def _urgent_need(tally: Tally, may_fail: bool) -> Need:
    """An unmet need with one option or, if the search `may_fail`, with none. Its kind is NONE if there is no such."""
    while tally.sizes[AGENDA]:
        need = pop_agenda(tally)
        if not is_met(tally.packing, need) and (may_fail or tally.counts[index_of(need)]):
            return need
    return _no_need()


@inline
def _no_need() -> Need:
    return Need(int(NONE), int(NONE), int(NONE))


@inline
def _branch(tree: Tree) -> tuple[Need, int]:
    need = _tightest_need(tree)
    if need.kind == NONE:
        return need, NONE
    member, branch = _likeliest_member(tree, need), tree.branches[tree.counters[DEPTH]]
    branch[0], branch[1], branch[2] = need
    branch[3], branch[4], branch[5] = member, member, tree.tally.sizes[TRAIL]
    tree.counters[DEPTH] += 1
    return need, member


@inline
def _backtrack(tree: Tree) -> tuple[Need, int]:
    """Go back to the last branch that has an untried member, and return that. Members are tried in a circle."""
    while tree.counters[DEPTH]:
        branch = tree.branches[tree.counters[DEPTH] - 1]
        need = Need(branch[0], branch[1], branch[2])
        retract(tree.tally, branch[5])
        member = next_free(tree.tally.packing, need, branch[4] + 1)
        branch[4] = next_free(tree.tally.packing, need, 0) if member == NONE else member
        if branch[4] != branch[3]:
            return need, branch[4]
        tree.counters[DEPTH] -= 1
    return _no_need(), NONE


@inline
def _tightest_need(tree: Tree) -> Need:
    """The cell, row or column need with the fewest options for its weight, among a sample of those that have any."""
    packing, best, lowest = tree.tally.packing, _no_need(), np.inf
    count = empty_cells(packing)
    for kind in range(BOX):
        place, seen = below(tree.random, count), 0
        for _ in range(count):
            need, place = unmet_need(packing, kind, place), place + 1 if place + 1 < count else 0
            options, weight = tree.tally.counts[index_of(need)], tree.weights[index_of(need)]
            if 0 < options < lowest * weight:
                best, lowest = need, np.float64(options / weight)
            seen += options > 0
            if seen == _SAMPLE:
                break
    return best


@inline
def _likeliest_member(tree: Tree, need: Need) -> int:
    """The member whose needs have the fewest other options, give or take some noise."""
    packing, best, lowest = tree.tally.packing, NONE, np.inf
    member = next_free(packing, need, 0)
    while member != NONE:
        rivals = 1 + _NOISE * uniform(tree.random)
        for other in needs_of(packing, option_of(packing, need, member)):
            rivals *= tree.tally.counts[index_of(other)]
        if rivals < lowest:
            best, lowest = member, rivals
        member = next_free(packing, need, member + 1)
    return best
