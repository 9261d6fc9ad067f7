"""The suite "trapezi": generated puzzles that are the same everywhere."""

from functools import cache

from puzzlekit.trapezi._generate import generate
from puzzlekit.trapezi._puzzle import Puzzle

_SIZES, _EACH = (5, 10, 20), 4
_KINDS = {"placed": (0.15, True), "random": (0.08, False)}  # the share of holes, and whether there surely is a tiling


@cache
def hexagons() -> list[Puzzle]:
    puzzles = []
    for size in _SIZES:
        for kind, (holes, solvable) in _KINDS.items():
            for seed in range(_EACH):
                puzzles.append(generate(size, holes=holes, solvable=solvable, seed=seed))
                puzzles[-1].name = f"{kind}-{size}-{seed}"
    return puzzles
