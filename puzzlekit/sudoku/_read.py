"""Boards from files and from text."""

from pathlib import Path

from puzzlekit._errors import InputError
from puzzlekit.sudoku._board import Board
from puzzlekit.sudoku._formats import Boards, read_file


def read(path: str | Path) -> Board:
    """Read a file that holds one board, in any format. The content tells which.

    Parameters
    ----------
    path
        The file, or "-" for standard input. One that is damaged or unclear raises `InputError`, with the line.

    Returns
    -------
    Board
        The board, named after the file. Its clues may clash.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("small.csv").write_text(",2,,\\n3,,,\\n,,4,\\n,,,1\\n")
    >>> pk.sudoku.read("small.csv")
    <Board 'small': order 2, 12 of 16 cells empty>
    """
    file = read_file(path)
    return Board(file.only(), file.name)


def read_all(path: str | Path) -> list[Board]:
    """Read every board of a file, in any format.

    Parameters
    ----------
    path
        The file, or "-" for standard input. Its boards may differ in order.

    Returns
    -------
    list of Board
        The boards in turn. The third of several in `top95.txt` is named `top95#3`.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("two.txt").write_text(".2..3.....4....1\\n1.....2..3.....4\\n")
    >>> [board.name for board in pk.sudoku.read_all("two.txt")]
    ['two#1', 'two#2']
    """
    file = read_file(path)
    return named(file.boards, file.name)


def parse(text: str) -> Board:
    """Read one board from text.

    Parameters
    ----------
    text
        The board, in any format that `read` knows.

    Returns
    -------
    Board
        The board. Its clues may clash.

    Examples
    --------
    >>> pk.sudoku.parse("{{0,2,0,0}, {3,0,0,0}, {0,0,4,0}, {0,0,0,1}}") == pk.sudoku.parse(".2..3.....4....1")
    True
    """
    if not isinstance(text, str):
        raise InputError(f"parse takes text, not a {type(text).__name__}; pk.sudoku.read takes a file's path")
    return Board(text)


def named(boards: Boards, name: str) -> list[Board]:
    """The boards of one file, each with its number if there are several."""
    return [board_at(boards, name, index) for index in range(len(boards))]


def board_at(boards: Boards, name: str, index: int) -> Board:
    """One of the boards that `named` gives."""
    return Board(boards[index], f"{name}#{index + 1}" if len(boards) > 1 else name)
