"""Boards from files and from text."""

from collections.abc import Sequence
from pathlib import Path

from puzzlekit._errors import InputError
from puzzlekit.sudoku._board import Board
from puzzlekit.sudoku._cells import Cells
from puzzlekit.sudoku._formats import read_file


def read(path: str | Path) -> Board:
    """The one board in a file of any format, named after the file. Its clues may clash."""
    file = read_file(path)
    return Board(file.only(), file.name)


def read_all(path: str | Path) -> list[Board]:
    """Every board in a file of any format. The third of several in `top95.txt` is named `top95#3`."""
    file = read_file(path)
    return named(file.boards, file.name)


def parse(text: str) -> Board:
    """The one board in `text`, in any format that `read` knows."""
    if not isinstance(text, str):
        raise InputError(f"parse takes text, not a {type(text).__name__}; pk.sudoku.read takes a file's path")
    return Board(text)


def named(boards: Sequence[Cells], name: str) -> list[Board]:
    """The boards of one file, each with its number if there are several."""
    return [Board(cells, f"{name}#{index}" if len(boards) > 1 else name) for index, cells in enumerate(boards, 1)]
