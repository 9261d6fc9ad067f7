"""The strategies. Each is a generator that works in slices, yields its nodes so far, and returns a decision."""

import functools
from collections.abc import Callable, Generator
from contextlib import closing
from typing import NamedTuple, TypeAlias

import numpy as np

from puzzlekit._cover.peers import PEERS, ask_peer, require_memory
from puzzlekit._jit.random import new_random
from puzzlekit.trapezi._geometry import Table, hexagon, possible_pieces
from puzzlekit.trapezi._kernels.colouring import colour
from puzzlekit.trapezi._kernels.counting import span
from puzzlekit.trapezi._kernels.heights import junctions_of, merge_points, pieces_of
from puzzlekit.trapezi._kernels.local import JAMS, MOVES, Local, new_local, wander
from puzzlekit.trapezi._kernels.nogoods import add_rules, new_nogoods
from puzzlekit.trapezi._kernels.plain import PLACED, TRIED, backtrack, new_plain
from puzzlekit.trapezi._kernels.search import NODES, SOLVED, UNDECIDED, descend, focus, new_search
from puzzlekit.trapezi._puzzle import Puzzle
from puzzlekit.trapezi._reasons import wrong_lobes, wrong_region
from puzzlekit.trapezi._text import parse

_SLICE = 50_000  # units of a kernel's work: a few milliseconds at most
_RULES_SLICE = 2_000  # junctions
_PATIENCE = 30  # the local search's work for each junction, in a slice of a small puzzle
_CACHE_ROOM = 2**20  # numbers of four bytes
_EXHAUSTED = "the search ruled out every way to place the pieces"


class Decision(NamedTuple):
    """A tiling's pieces, or the reason why there are none."""

    pieces: Table | None
    nodes: int
    reason: str | None = None
    seconds: float | None = None  # by a peer's own clock


Slices: TypeAlias = Generator[int, None, Decision]


@functools.cache
def warm_up() -> None:
    """Compile or load every kernel of `auto`, so that no later puzzle waits for one."""
    for text in ("1 000 000", "2 00000 ..00.00 .000000 0.00."):  # one has a tiling; the other takes a search to refute
        list(auto(parse(text.replace(" ", "\n")), 0, 0))
    colour(np.empty((0, 3), np.int32), hexagon(1).neighbours)


def auto(puzzle: Puzzle, seconds: float, seed: int) -> Slices:
    """Count, then look for heights."""
    grid = hexagon(puzzle.size)
    links = grid.links(puzzle.shaded)
    forest = span(links, puzzle.shaded)
    if reason := wrong_region(grid, forest):
        return Decision(None, 0, reason)
    yield 0
    corners, points = merge_points(grid.corners, links)
    if reason := wrong_lobes(grid, forest, links, corners):
        return Decision(None, 0, reason)
    yield 0
    local = new_local(junctions_of(links, corners, forest.flow), points, new_random(np.random.default_rng(seed)))
    yield from _mend(local)
    heights, nodes = yield from _settle(local)
    if heights is None:
        return Decision(None, nodes, _EXHAUSTED)
    return Decision(pieces_of(links, corners, forest.flow, heights), nodes)


def _mend(local: Local) -> Generator[int, None, None]:
    """Run the local search for as long as each slice leaves fewer jams."""
    work, before = min(_SLICE, _PATIENCE * len(local.jams)), len(local.jams) + 1
    while 0 < local.tally[JAMS] < before:
        yield int(local.tally[MOVES])
        before = local.tally[JAMS]
        wander(local, work)


def _settle(local: Local) -> Generator[int, None, tuple[Table | None, int]]:
    """Let the depth-first search decide what the local search has left, starting with the jams."""
    junctions, points, moves = local.junctions, len(local.heights), int(local.tally[MOVES])
    if local.tally[JAMS] == 0:
        return local.heights, moves
    nogoods = new_nogoods(junctions, points, _CACHE_ROOM)
    for start in range(0, max(points, len(junctions.corners)), _RULES_SLICE):
        yield moves
        add_rules(nogoods, junctions, start, start + _RULES_SLICE)
    search = new_search(nogoods, local.heights)
    focus(search, junctions.corners[local.jams[: local.tally[JAMS]]].ravel())
    while (outcome := descend(search, _SLICE)) == UNDECIDED:
        yield moves + int(search.tally[NODES])
    return search.heights if outcome == SOLVED else None, moves + int(search.tally[NODES])


def plain(puzzle: Puzzle, seconds: float, seed: int) -> Slices:
    """Backtrack in reading order, with no counting and no memory."""
    search = new_plain(_options(puzzle), puzzle.shaded)
    while (outcome := backtrack(search, _SLICE)) == UNDECIDED:
        yield int(search.tally[TRIED])
    if outcome == SOLVED:
        return Decision(search.pieces[search.path[: search.tally[PLACED]]], int(search.tally[TRIED]))
    return Decision(None, int(search.tally[TRIED]), _EXHAUSTED)


def peer(name: str, puzzle: Puzzle, seconds: float, seed: int) -> Slices:
    """Hand the exact cover to a peer: each shaded triangle is a need, and each place for a piece an option."""
    options, needs = _options(puzzle), puzzle.shaded.cumsum()
    require_memory(name, len(options))
    with closing(ask_peer(name, needs[options] - 1, int(needs[-1]), seconds=seconds, seed=seed)) as waits:
        try:
            while True:
                next(waits)
                yield 0
        except StopIteration as end:
            chosen, branches, spent = end.value
    if chosen is None:
        return Decision(None, branches, f"{name} proved that no pieces cover the shaded triangles exactly", spent)
    return Decision(options[chosen], branches, None, spent)


def _options(puzzle: Puzzle) -> Table:
    return possible_pieces(hexagon(puzzle.size).links(puzzle.shaded))


STRATEGIES: dict[str, Callable[[Puzzle, float, int], Slices]] = {
    "auto": auto,
    "plain": plain,
    **{name: functools.partial(peer, name) for name in PEERS},
}
