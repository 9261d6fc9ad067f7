"""The default strategy: count in threes, then look for heights."""

from functools import partial

import numpy as np

from puzzlekit._core.budget import Budget
from puzzlekit._core.problem import Found, Impossible, Reports, Snapshot
from puzzlekit._jit.random import new_random
from puzzlekit.trapezi._geometry import hexagon
from puzzlekit.trapezi._methods.counting import junctions_of, merge_points, pieces_of, span, wrong_lobes, wrong_region
from puzzlekit.trapezi._methods.depth_first import decide, last_failures, new_learner
from puzzlekit.trapezi._methods.local_search import new_local_search, repair
from puzzlekit.trapezi._puzzle import Puzzle, tiling_of


def auto(puzzle: Puzzle, rng: np.random.Generator, budget: Budget) -> Reports:
    """Refute by counting if that is possible. Else repair the heights by local search, and decide depth first."""
    grid = hexagon(puzzle.size)
    links = grid.links(puzzle.shaded)
    forest = span(links, puzzle.shaded)
    corners, points = merge_points(grid, links)
    if proof := wrong_region(grid, forest) or wrong_lobes(grid, forest, links, corners):
        yield proof
        return
    local = new_local_search(junctions_of(links, corners, forest.flow), points, new_random(rng))
    pieces = partial(pieces_of, links, corners, forest.flow, local.heights)  # both searches change these heights
    yield from (Snapshot(pieces) for _ in repair(local, budget))
    if not local.listed[0]:
        yield Found(tiling_of(puzzle, pieces()), "auto")
        return
    learner = new_learner(local, rng)
    yield from (Snapshot(pieces) for _ in decide(learner, local.heights, budget))
    if learner.exhausted:
        yield Impossible("the search ruled out every way to place the pieces", last_failures(learner, links, corners))
    elif learner.covers:
        yield Found(tiling_of(puzzle, pieces()), "auto")
