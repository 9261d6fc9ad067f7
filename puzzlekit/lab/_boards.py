"""From the files, folders and boards that a user names to the boards to fill."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, TypeAlias, cast

import numpy as np

from puzzlekit._errors import InputError
from puzzlekit._io.files import require_writable
from puzzlekit._io.progress import notify
from puzzlekit.sudoku._board import Board, BoardLike, as_board
from puzzlekit.sudoku._formats import BoardFile, read_file
from puzzlekit.sudoku._read import named
from puzzlekit.sudoku._rules import is_valid, require_valid_clues

Source: TypeAlias = str | Path | BoardLike
Sources: TypeAlias = Source | Iterable[Source]


class Listed(Board):
    """One of several boards in the file `origin`. Such lists are not kept in the store."""

    def __init__(self, board: Board, origin: str) -> None:
        super().__init__(board.cells, board.name)
        self.origin = origin


class Gathered(NamedTuple):
    """The boards that can be filled, and an error for each file that cannot."""

    boards: list[Board]
    errors: list[InputError]


def gather(sources: Sources) -> Gathered:
    """The boards of each path, in order; a board stands for itself. A folder gives its visible files, by name."""
    gathered = Gathered([], [])
    for source in _each_source(sources):
        if isinstance(source, str | Path):
            _gather_path(source, gathered)
        else:
            gathered.boards.append(as_board(source))
            require_valid_clues(gathered.boards[-1])
    return gathered


def usable_boards(sources: Sources) -> Gathered:
    """Like `gather`, with each error reported. Where no board is left, the last one is raised instead."""
    boards, errors = gathered = gather(sources)
    for error in errors if boards else errors[:-1]:
        notify(str(error))
    if not boards:
        raise errors[-1] if errors else InputError("there are no boards to fill: name a file, a folder or a board")
    return gathered


def read_for_output(sources: Sources | None, output: str | Path, *, resume: bool) -> BoardFile:
    """The one input file whose answers are to be written to `output`."""
    paths = [] if sources is None else _each_source(sources)
    if len(paths) != 1 or not isinstance(path := paths[0], str | Path) or _is_folder(path):
        raise InputError("an output file is for one input file: name exactly one, or leave the output to the store")
    if resume:
        raise InputError("a run with an output file does not use the store, so it cannot resume: give one, not both")
    require_writable(output, sparing=path)
    return read_clues(path)


def _each_source(sources: Sources) -> list[Source]:
    """`sources` as a list, be it one source or many. Rows of numbers are one board."""
    if isinstance(sources, str | Path) or not isinstance(sources, Iterable) or getattr(sources, "ndim", 0) == 2:
        return [cast(Source, sources)]
    items: list[Source] = list(sources)
    is_row = items and isinstance(items[0], list | tuple | np.ndarray) and any(map(np.isscalar, items[0]))
    return [Board(items)] if is_row else items  # type: ignore[arg-type]


def read_clues(path: str | Path) -> BoardFile:
    """The boards of a file, none of which has clues that clash."""
    file = read_file(path)
    file.boards[:] = named(file.boards, file.name)
    for board, line in zip(file.boards, file.lines, strict=True):
        if not is_valid(board):
            require_valid_clues(Board(board.cells, f"{file.origin}, board at line {line}"))
    return file


def _gather_path(path: str | Path, gathered: Gathered) -> None:
    try:
        if _is_folder(path):
            for inner in _files_in(Path(path)):
                _gather_path(inner, gathered)
        elif len((file := read_clues(path)).boards) == 1:
            gathered.boards.extend(file.boards)
        else:
            gathered.boards.extend(Listed(board, file.origin) for board in file.boards)
    except InputError as error:
        gathered.errors.append(error)


def _is_folder(path: str | Path) -> bool:
    return str(path) != "-" and os.path.isdir(path)  # noqa: PTH112 (Path.is_dir raises where access is denied)


def _files_in(folder: Path) -> list[Path]:
    try:
        visible = [path for path in sorted(folder.iterdir()) if not path.name.startswith(".")]
        files = [path for path in visible if path.is_file() or not path.exists()]  # a broken link gets its message
    except OSError as error:
        raise InputError(f"cannot read the folder {folder}: {error.strerror}") from None
    if not files:
        raise InputError(f"the folder {folder} holds no files; folders inside it must be named themselves")
    return files
