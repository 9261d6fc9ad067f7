import itertools
import os
import pickle
import re
import signal
import sys
import threading
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import puzzlekit as pk
from puzzlekit._cover import cdcl
from puzzlekit._jit.random import new_random
from puzzlekit.trapezi import Puzzle, explain, generate, parse, run, solve
from puzzlekit.trapezi._geometry import hexagon
from puzzlekit.trapezi._methods import auto, counting, depth_first, local_search
from tests.cover.classics import CRAMPED
from tests.judges.trapezi_judge import judge, marks, neighbours
from tests.trapezi import families

CORPUS = families.corpus("corpus") + families.corpus("lobes")
BY_NAME = {case["name"]: case["puzzle"] for case in CORPUS}
ENDLESS_FOR_PLAIN = parse(BY_NAME["lobes-n30"])


def brute_force(puzzle):
    shaded = frozenset(marks(puzzle.size, str(puzzle).split()[1:]))
    pieces = [set(piece) for piece in families.places(puzzle.size, shaded)]

    def can_cover(bare):
        first = min(bare, default=None)
        return not bare or any(first in piece and piece <= bare and can_cover(bare - piece) for piece in pieces)

    return can_cover(shaded)


def assert_right(puzzle, solvable, **options):
    assert judge(str(puzzle), str(solve(puzzle, 60, **options) or "nemoguce"), solvable) is None, str(puzzle)


def depth_first_alone(puzzle, is_cramped):
    """The answer without the local search, which leaves little to decide. Cramped, it forgets and hardly jumps."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(auto, "repair", lambda *_: ())
        patch.setattr(depth_first, "_LONGEST_JUMP", 1 if is_cramped else depth_first._LONGEST_JUMP)
        for name, value in CRAMPED.items() if is_cramped else ():
            patch.setattr(cdcl, name, value)
        return str(solve(puzzle, 60) or "nemoguce")


def assert_right_in_every_mix(puzzle, solvable, seed=0):
    assert_right(puzzle, solvable, seed=seed)
    for is_cramped in (False, True):
        assert judge(str(puzzle), depth_first_alone(puzzle, is_cramped), solvable) is None, str(puzzle)


def test_the_corpus():
    for case in CORPUS:
        assert_right_in_every_mix(parse(case["puzzle"]), case["solvable"])


@pytest.mark.parametrize("strategy", ["auto", "plain", "restarts", "cdcl"])
def test_every_puzzle_of_size_1(strategy):
    for shaded in itertools.product([0, 1], repeat=6):
        assert_right(Puzzle(1, shaded), brute_force(Puzzle(1, shaded)), strategy=strategy)


@pytest.mark.parametrize("size", [2, 3])
def test_random_puzzles_against_brute_force(size):
    puzzles = [generate(size, holes=seed % 7 / 20, solvable=False, seed=seed) for seed in range(300)]
    labels = [brute_force(puzzle) for puzzle in puzzles]
    assert 30 < sum(labels) < 270
    for puzzle, label in zip(puzzles, labels, strict=True):
        assert_right_in_every_mix(puzzle, label)
        for strategy in ("plain", "restarts", "restarts:branch=first,choice=random,patience=1"):
            assert_right(puzzle, label, strategy=strategy)


@given(st.lists(st.integers(0, 5), min_size=24, max_size=24), st.integers(0, 2**70))
def test_any_shading_and_seed(levels, seed):
    puzzle = Puzzle(2, [level < 5 for level in levels])
    assert_right(puzzle, brute_force(puzzle), seed=seed)


@pytest.mark.parametrize("family", [families.holes, families.moved, families.pocked, families.lobes])
def test_fresh_puzzles_against_cadical(family):
    pytest.importorskip("pysat")
    for size, seed in itertools.product([4, 5, 6], range(25)):
        puzzle = family(size, seed)
        assert_right_in_every_mix(puzzle, families.cadical(families.clauses(str(puzzle))), seed=seed)


def test_the_largest_size():
    puzzle = families.packed(100, 0)
    assert_right(puzzle, solvable=True)
    assert judge(str(puzzle), depth_first_alone(puzzle, is_cramped=False), solvable=True) is None


@pytest.mark.parametrize("seed", range(3))
def test_puzzles_so_large_that_the_search_would_jump_back_far(seed):
    assert_right_in_every_mix(generate(40, holes=0.3, seed=seed), solvable=True)


@pytest.mark.parametrize("seed", range(3))
def test_the_local_search_keeps_its_costs_true_where_corners_are_one_point(seed):
    puzzle = generate(12, holes=0.3, seed=seed)
    links = hexagon(12).links(puzzle.shaded)
    corners, points = counting.merge_points(hexagon(12), links)
    junctions = counting.junctions_of(links, corners, counting.span(links, puzzle.shaded).flow)
    local = local_search.new_local_search(junctions, points, new_random(np.random.default_rng(0)))
    list(local_search.repair(local, pk.sudoku.Budget(steps=10_000)))
    assert local.heights.any() and any(len(set(row)) == 2 for row in junctions.corners.tolist())
    for point, height in np.ndindex(points, 3):
        at = np.where(junctions.corners == point, height, local.heights[junctions.corners])
        is_crossed = (junctions.flow + at - np.roll(at, -1, axis=1)) % 3 != 0
        is_near = (junctions.corners == point).any(axis=1)
        assert local.cost[point, height] == local.weight[is_near & is_crossed.all(axis=1)].sum()


def test_a_small_obstacle_in_the_largest_hexagon_is_refuted_by_search():
    assert "search" in explain(families.obstacle(100), 60)


@pytest.mark.parametrize(("strategy", "module"), [("sat", "pysat"), ("cp-sat", "ortools")])
def test_peers(strategy, module):
    pytest.importorskip(module)
    assert_right(parse(BY_NAME["packed-n5-102"]), solvable=True, strategy=strategy)
    assert_right(parse(BY_NAME["hard-n5-211"]), solvable=False, strategy=strategy)
    assert_right(Puzzle(1, [0] * 6), solvable=True, strategy=strategy)
    assert_right(Puzzle(1, [1, 0, 0, 0, 0, 0]), solvable=False, strategy=strategy)
    assert run(ENDLESS_FOR_PLAIN, 0.2, strategy=strategy).outcome == "undecided"


@pytest.mark.parametrize(
    ("text", "kind", "words"),
    [
        ("1\n.0.\n0.0", "no piece", "no piece covers row 1, triangle 2: it has no shaded neighbour"),
        ("1\n...\n.00", "no piece", "no piece covers row 2, triangle 2: its region has only two"),
        ("1\n.00\n000", "region", "the region that starts at row 1, triangle 2 has 5 triangles"),
        ("2\n00000\n...0...\n.......\n.....", "lobes", "row 1, triangle 3 alone joins lobes of 1, 2 and 2 triangles"),
        ("2\n00000\n...0...\n.......\n....0", "no piece", "no piece covers row 4, triangle 5"),
        ("2\n00000\n..00.00\n.000000\n0.00.", "search", "the search ruled out"),
    ],
)
def test_reasons(text, kind, words):
    reason = pickle.loads(pickle.dumps(explain(parse(text))))
    assert words in reason and reason.kind == kind
    assert reason.places and parse(text).shaded[list(reason.places)].all()


def test_a_notebook_hears_the_reason_at_the_call_but_not_from_inside_a_strategy(monkeypatch, capsys):
    hopeless = parse("1\n.0.\n0.0", name="mine")
    assert solve(hopeless) is None and capsys.readouterr().out == ""
    monkeypatch.setenv("PUZZLEKIT_PROGRESS", "0")
    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: SimpleNamespace(kernel=True)))
    solve(hopeless)
    assert capsys.readouterr().out == f"No tiling of mine: {explain(hopeless)}\n"
    solve(generate(2), strategy=lambda puzzle, *_: solve(hopeless) or solve(puzzle))
    assert explain(generate(2)) is None and capsys.readouterr().out == ""


@pytest.mark.parametrize("case", families.corpus("lobes"), ids=lambda case: case["name"])
def test_the_lobes_are_as_named(case):
    words = re.findall(r"[\d,]*\d", explain(parse(case["puzzle"])))
    row, place, *sizes = (int(word.replace(",", "")) for word in words[:5])
    size, rows = case["n"], case["puzzle"].split()[1:]
    hub = [triangle for triangle in families.triangles(size) if triangle[0] == row - 1][place - 1]
    rest = set(marks(size, rows)) - {hub}
    lobes = [[start] for start in neighbours(size, hub)]
    for lobe in lobes:
        rest.remove(lobe[0])
        for triangle in lobe:
            lobe += rest.intersection(neighbours(size, triangle))
            rest.difference_update(neighbours(size, triangle))
    assert sorted(map(len, lobes)) == sizes


def test_a_seed_fixes_the_run():
    puzzle = generate(12)
    first, again, other = (run(puzzle, seed=seed) for seed in (1, 1, 2))
    assert (first.tiling, first.nodes) == (again.tiling, again.nodes)
    assert first.tiling != other.tiling
    assert repr(first).startswith(f"auto: solved after {first.nodes} nodes")


def test_running_out_of_time_is_no_proof():
    report = run(ENDLESS_FOR_PLAIN, 0.05, strategy="plain")
    assert (report.outcome, report.tiling, report.reason) == ("undecided", None, None)
    assert report.nodes > 0
    for function in (solve, explain):
        with pytest.raises(TimeoutError, match="undecided after 0 s"):
            function(generate(10), 0)


def test_ctrl_c():
    timer = threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT])
    with pytest.raises(pk.Interrupted):
        timer.start()
        solve(ENDLESS_FOR_PLAIN, 100, strategy="plain")


@pytest.mark.parametrize(
    "options",
    [{"seconds": -1}, {"seconds": float("nan")}, {"seconds": "1"}, {"seed": -1}, {"strategy": "x"}, {"strategy": []}],
)
def test_bad_options(options):
    with pytest.raises(pk.InputError, match=next(iter(options))):
        solve(generate(1), **options)


def test_text_is_not_a_puzzle():
    with pytest.raises(pk.InputError, match="parse"):
        solve("1\n000\n000")


def test_a_missing_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pysat", None)
    with pytest.raises(pk.InputError, match="'peers' extra"):
        pk.trapezi.Strategy("sat")
