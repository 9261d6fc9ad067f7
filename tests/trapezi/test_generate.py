import hashlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

import puzzlekit as pk
from puzzlekit.trapezi import generate, solve
from puzzlekit.trapezi._generate import _rings
from puzzlekit.trapezi._geometry import hexagon
from tests.trapezi import families


@given(st.integers(1, 10), st.floats(0, 1), st.integers(0, 2**32 - 1), st.booleans())
def test_holes_and_promise(size, holes, seed, solvable):
    puzzle = generate(size, holes=holes, solvable=solvable, seed=seed)
    assert puzzle.shaded.sum() % 3 == 0
    assert abs((~puzzle.shaded).sum() - holes * 6 * size**2) <= 1.501
    assert not solvable or solve(puzzle, 60) is not None


@pytest.mark.parametrize("size", [1, 2, 7, 100])
def test_the_rings_are_pieces(size):
    triangles = families.triangles(size)
    places = set(map(frozenset, families.places(size, set(triangles))))
    assert all(frozenset(triangles[number] for number in piece) in places for piece in _rings(hexagon(size)))


def test_a_seed_gives_the_same_puzzle_in_every_release():
    texts = [str(generate(9, solvable=solvable, seed=seed)) for solvable in (True, False) for seed in (0, 1)]
    assert len(set(texts)) == 4
    assert hashlib.sha256("".join(texts).encode()).hexdigest()[:12] == "f31636118622"


@pytest.mark.parametrize("options", [{"size": 0}, {"size": 101}, {"holes": 1.5}, {"seed": -1}])
def test_bad_options(options):
    with pytest.raises(pk.InputError, match=next(iter(options))):
        generate(**{"size": 3} | options)
