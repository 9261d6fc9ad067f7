"""Boards and runs of known quality, for the tests of the store."""

from pathlib import Path

import numpy as np

import puzzlekit as pk

FULL = np.asarray(pk.sudoku.generate(3, 1.0, seed=1))
CLUES = pk.sudoku.Board(FULL * (np.arange(81).reshape(9, 9) % 2), "small")


def answer(empty):
    """An answer to CLUES that leaves so many cells empty."""
    cells = FULL.copy()
    cells.flat[: 2 * empty : 2] = 0
    return pk.sudoku.Board(cells)


def leaving(empty, name="mine"):
    """A strategy that gives `answer(empty)`."""

    def strategy(clues, rng, budget, flavour=None):
        return answer(empty).cells

    strategy.__name__ = name
    return strategy


def run(empty, name="mine", clues=CLUES, **settings):
    return pk.sudoku.solve(clues, leaving(empty, name), steps=1, **settings)


def one_cell(clues, rng, budget, start=None):
    """A strategy for any board, which fills one more cell."""
    cells, order = clues if start is None else start, round(len(clues) ** 0.5)
    row, column = np.argwhere(cells == 0)[0]
    box = cells[row - row % order :, column - column % order :][:order, :order]
    cells[row, column] = min(set(range(1, len(cells) + 1)) - {*cells[row], *cells[:, column], *box.flat})
    return cells


def snapshot(folder="results"):
    """Each file's content, and enough to tell whether it was written again."""
    files = [path for path in Path(folder).rglob("*") if path.is_file() and path.name != ".lock"]
    return {path: (path.read_bytes(), path.stat().st_ino, path.stat().st_mtime_ns) for path in files}


def only(pattern):
    (path,) = Path().glob(pattern)
    return path
