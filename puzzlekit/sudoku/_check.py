"""The checker task: is each board of a file valid?"""

from dataclasses import dataclass
from pathlib import Path

from puzzlekit.sudoku._board import Board
from puzzlekit.sudoku._formats import read_for_check, stem
from puzzlekit.sudoku._read import named
from puzzlekit.sudoku._rules import is_valid


@dataclass(frozen=True, repr=False)
class Verdict:
    """Whether a board is valid. It prints as the task's answer, and is true for CORRECT."""

    board: Board
    correct: bool

    def __bool__(self) -> bool:
        return self.correct

    def __repr__(self) -> str:
        return "CORRECT" if self.correct else "INCORRECT"


def check(path: str | Path) -> list[Verdict]:
    """A verdict for each board in a file. `clashes(verdict.board)` explains one.

    The file is read as the task's stream of numbers, with any line breaks, and failing that as `read_all` reads it.
    """
    return [Verdict(board, is_valid(board)) for board in named(read_for_check(path), stem(path))]
