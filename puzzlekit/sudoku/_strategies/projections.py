"""Elser's relaxed reflect-reflect iteration, which finds the one completion of many a dense board.

Each option has a real number for each of its four needs. One projection lets every need choose its largest, and the
other makes an option's four numbers agree. A point that both leave alone is a completion. The iteration pays no heed
to how many cells are filled, so it is not held up by the many nearly full boards that trap an annealer.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlekit._jit.compiler import inline, kernel
from puzzlekit.sudoku._budget import Budget
from puzzlekit.sudoku._strategies.cover import cover_of, with_options
from puzzlekit.sudoku._strategies.packing import Packing
from puzzlekit.sudoku._strategies.protocol import Found, Run

_OPTIONS_PER_STEP = 10  # which take about as long as one step of annealing
_SLICE = 100_000


class _Point(NamedTuple):
    needs: NDArray[np.uint32]  # [option, kind]
    numbers: NDArray[np.float32]  # [option, kind]
    choice: NDArray[np.int64]  # [need]: the option with the largest number
    bids: NDArray[np.int64]  # [need]: the next choice, below the bits of its number


def project(fixed: Packing, rng: np.random.Generator, budget: Budget, pace: float = 0.8, memory: float = 0.98) -> Run:
    """Look for a completion of `fixed`, and report the options on which all four needs agree."""
    cover = cover_of(fixed)
    numbers = rng.random(cover.needs.shape, np.float32)
    point = _Point(cover.needs, numbers, *np.zeros((2, cover.need_count), np.int64))
    steps_per_round = 1 + len(numbers) // _OPTIONS_PER_STEP
    for steps in budget.slices(max(_SLICE, steps_per_round)):
        _iterate(point, steps // steps_per_round, np.float32(pace), np.float32(memory))
        agreed = np.bincount(point.choice, minlength=len(numbers)) == 4
        yield Found(with_options(fixed.cells, cover.options[agreed]), "projections")


@kernel
def _iterate(point: _Point, rounds: int, pace: np.float32, memory: np.float32) -> None:
    for _ in range(rounds):
        for option in range(len(point.needs)):
            _move(point, option, pace, memory)
        for need in range(len(point.choice)):
            point.choice[need], point.bids[need] = point.bids[need] & 0xFFFFFFFF, 0


@inline
def _move(point: _Point, option: int, pace: np.float32, memory: np.float32) -> None:
    at, reflected = np.uint64(option), np.float32(0)
    for kind in range(4):
        reflected += np.float32(2) * np.float32(point.choice[point.needs[at, kind]] == option) - point.numbers[at, kind]
    for kind in range(4):
        need = point.needs[at, kind]
        chosen = np.float32(point.choice[need] == option)
        number = memory * point.numbers[at, kind] + pace * (np.float32(0.25) * reflected - chosen)
        point.numbers[at, kind] = number
        point.bids[need] = max(point.bids[need], np.int64((number + np.float32(64)) * np.float32(65536)) << 32 | option)
