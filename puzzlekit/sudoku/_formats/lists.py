"""The short cut through a list of 9×9 puzzles: lines of one shape are read alike, so reading one of them is enough.

A *run* is 81 digits or marks. A line's *shape* leaves out only what `lines` and `records` pay no heed to: which digit
stands where, how a short name is spelt, and all of a run but its marks and whether it agrees with the run before it.
"""

import re

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from puzzlekit.sudoku._formats.cells import Row, Style
from puzzlekit.sudoku._formats.records import FIELD

AREA = 81

_MARKS = b"0.x*_-"
_CLUE = 1 << len(_MARKS)
_KINDS = bytes(1 << _MARKS.index(char) if char in _MARKS else _CLUE * (char in b"123456789") for char in range(256))
_NAME = re.compile(f"(?<!{FIELD})[0A-Za-z]{{1,15}}+(?!{FIELD})".encode())
_ONE_DIGIT = bytes.maketrans(b"123456789", b"0" * 9)


class Runs:
    """The runs in a text, and the shape of each line."""

    def __init__(self, text: str) -> None:
        # Once a block this large has been freed, glibc reuses the arrays' memory for each piece: twice the speed.
        np.empty(16 * len(text), np.uint8)
        data = bytearray(f"\n{text}\n{' ' * AREA}".encode())
        chars, kinds = np.frombuffer(data, np.uint8), np.frombuffer(data.translate(_KINDS), np.uint8)
        starts, ends = (np.flatnonzero(np.diff(kinds != 0)) + 1).reshape(-1, 2).T
        starts, windows = starts[ends - starts == AREA], sliding_window_view(chars, AREA, writeable=True)
        self._cells, kinds = windows[starts], sliding_window_view(kinds, AREA)[starts]
        self._firsts = np.searchsorted(starts, np.flatnonzero(chars == ord("\n")))  # each line's first run
        same, is_empty = self._cells[1:] == self._cells[:-1], kinds != _CLUE
        agreement = np.append(0, (same | is_empty[1:]).all(axis=1) + 2 * (same | is_empty[:-1]).all(axis=1))
        agreement[self._firsts[self._firsts < len(starts)]] = 0
        windows[starts] = 0xFF  # which UTF-8 never holds; three bytes stay, to sum the run up
        chars[starts], chars[starts + 1], chars[starts + 2] = 0, 128 + agreement, 127 + np.bitwise_or.reduce(kinds, 1)
        shapes = bytes(data).translate(_ONE_DIGIT, b"\xff").split(b"\n")[1:-1]
        without_names = {shape: _NAME.sub(b"0", shape) for shape in set(shapes)}
        self.shapes = list(map(without_names.__getitem__, shapes))

    def place(self, index: int, puzzle: str) -> int:
        """Which of a line's runs, from 1, is its puzzle. 0 if that may not hold for every line of its shape."""
        runs = [cells.tobytes() for cells in self._cells[self._firsts[index] : self._firsts[index + 1]]]
        is_plain = len(runs) <= 2 and all(len(set(run).intersection(_MARKS)) <= 1 for run in runs)
        return runs.index(puzzle.encode()) + 1 if is_plain and puzzle.encode() in runs else 0

    def as_row(self, first: int, indices: list[int], places: list[int]) -> Row:
        """One row for the puzzles at `places` on the lines `indices`, of a text that starts on line `first`."""
        lines = np.array(indices)
        cells = self._cells[self._firsts[lines] + places - 1].tobytes().decode()
        return Row(first + indices[0], cells[:AREA], Style.PACKED, False, (lines[1:] + first).tolist(), cells[AREA:])
