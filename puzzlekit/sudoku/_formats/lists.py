"""The shapes of the lines in a list of 9×9 puzzles. Lines of one shape are read alike, so one of them is enough.

A *run* is 81 digits or marks. A shape is a line without all that `lines` and `records` pay no heed to: which digit
stands where, how a short name is spelt, and all of a run but its marks and whether it fills in the run before it.
"""

import itertools
import re
from typing import NamedTuple

import numpy as np

from puzzlekit.sudoku._formats.records import FIELD

AREA = 81

_MARKS = "0.x*_-"
_CLUE = 1 << len(_MARKS)
_KINDS = bytes(1 << _MARKS.index(char) if char in _MARKS else _CLUE for char in map(chr, range(256)))  # a bit for each
_RUN = re.compile(f"([1-9{_MARKS}]{{{AREA}}})")
_NAME = re.compile(f"(?<!{FIELD})[0A-Za-z]{{1,15}}+(?!{FIELD})")
_ONE_DIGIT = str.maketrans("123456789", "0" * 9)
_SUMMARIES = np.array([f"\0{chr(65 + code // 26)}{chr(65 + code % 26)}" for code in range(8 * _CLUE)], object)


class Shapes(NamedTuple):
    """The shape of each line of a text, all the runs, and the index of each line's first run."""

    shapes: list[str]
    runs: list[str]
    firsts: list[int]

    def place(self, index: int, puzzle: str) -> int | None:
        """Which of a line's runs is its puzzle, if that holds for every line of its shape."""
        runs = self.runs[self.firsts[index] : self.firsts[index + 1]]
        is_plain = len(runs) <= 2 and all(len(set(run).intersection(_MARKS)) <= 1 for run in runs)
        return runs.index(puzzle) if is_plain and puzzle in runs else None


def shapes_of(text: str) -> Shapes:
    parts = _RUN.split(text)
    runs, joined = parts[1::2], "".join(parts[1::2]).encode()
    cells, kinds = (np.frombuffer(data, np.uint8).reshape(-1, AREA) for data in (joined, joined.translate(_KINDS)))
    codes = np.bitwise_or.reduce(kinds, axis=1).astype(int)
    same, is_empty = cells[1:] == cells[:-1], kinds != _CLUE
    in_one_line = np.array(["\n" not in between for between in parts[2:-1:2]], bool)
    codes[1:] += in_one_line * _CLUE * (2 * (same | is_empty[1:]).all(axis=1) + 4 * (same | is_empty[:-1]).all(axis=1))
    parts[1::2] = _SUMMARIES[codes].tolist()
    shapes = _NAME.sub("0", "".join(parts).translate(_ONE_DIGIT)).split("\n")
    return Shapes(shapes, runs, [0, *itertools.accumulate(map(str.count, shapes, itertools.repeat("\0")))])
