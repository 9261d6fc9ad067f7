"""The one reader of boards."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from puzzlekit._errors import InputError
from puzzlekit._text import clean, read_text
from puzzlekit.sudoku._board import Board


@dataclass(frozen=True)
class BoardFile:
    """The boards of one file, and the line where each starts."""

    origin: str
    boards: list[Board]
    lines: list[int]
    one_line: bool

    def format_answers(self, boards: Iterable[Board]) -> str:
        """One line each for one-line puzzles, else the contest's outputs one after another."""
        return "".join("".join(str(board).split()) + "\n" if self.one_line else str(board) for board in boards)

    def only(self) -> Board:
        """The file's one board."""
        if len(self.boards) > 1:
            raise InputError(f"{self.origin} holds {len(self.boards):,} boards: use read_all")
        return self.boards[0]


def _parse(text: str, origin: str, name: str) -> BoardFile:
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip() and line[0] != "#"]
    if not lines:
        raise InputError(f"{origin} holds no board")
    if len(lines[0][1].strip()) < 81:
        side = int(lines[0][1]) ** 2
        cells = np.array(text.split()[-side * side :], int).clip(0).reshape(side, side)
        return BoardFile(origin, [Board(cells, name)], [1], False)
    grids = [np.array(list(line[:81].replace(".", "0")), int).reshape(9, 9) for _, line in lines]
    boards = [Board(grid, f"{name}#{index}" if len(grids) > 1 else name) for index, grid in enumerate(grids, 1)]
    return BoardFile(origin, boards, [number for number, _ in lines], True)


def read_file(path: str | Path) -> BoardFile:
    """The boards in a file, or in standard input for "-"."""
    return _parse(*read_text(path), Path(path).stem)


def read(path: str | Path) -> Board:
    """The one board in a file."""
    return read_file(path).only()


def read_all(path: str | Path) -> list[Board]:
    """Every board in a file."""
    return read_file(path).boards


def parse(text: str) -> Board:
    """The one board in a text."""
    return _parse(clean(text), "the text", "board").only()
