"""The ten testcases: the official files where they are at hand, else generated boards."""

import hashlib
import os
from functools import cache
from pathlib import Path

import numpy as np

from puzzlekit._errors import InputError
from puzzlekit._io.progress import notify
from puzzlekit._io.text import read_bytes
from puzzlekit.lab._folders import data_folder
from puzzlekit.lab._suites import CASES, LOOKALIKE, OFFICIAL, SCRAMBLED, Testcase, checked_suite
from puzzlekit.sudoku._board import Board

GET_THEM = "`puzzlekit download` (or `make download`) gets them"


def testcases(suite: str | None = None) -> list[Board]:
    """The ten boards "01" to "10" of the suite "ioi2017", "lookalike" or "scrambled".

    By default they are the official ten if those have been downloaded, else the look-alikes, with a notice.
    """
    suite = default_suite() if suite is None else checked_suite(suite)
    return _official() if suite == OFFICIAL else [Testcase(_generated(name, suite), name, suite) for name in CASES]


def default_suite() -> str:
    """The official suite if its inputs are here, else the look-alikes, with a notice."""
    if official_folder():
        return OFFICIAL
    notify(f"Using ten generated look-alikes, as the official testcases are not here: {GET_THEM}.")
    return LOOKALIKE


def official_folder() -> Path | None:
    """The folder that should hold the official inputs, if the user has named or downloaded one."""
    if named := os.environ.get("PUZZLEKIT_DATA"):
        return Path(named).expanduser()
    folder = data_folder() / OFFICIAL
    return folder if any(folder.glob("*.in")) else None


def verified_input(folder: Path, name: str) -> bytes:
    """The file of the testcase `name` in `folder`, if it is the official one byte for byte."""
    path = folder / f"{name}.in"
    if not path.is_file():
        raise InputError(f"{path} is missing")
    data = read_bytes(path)
    if hashlib.sha256(data).hexdigest() != CASES[name].sha256:
        raise InputError(f"{path} is not the official testcase {name}, as its SHA-256 differs")
    return data


def _official() -> list[Board]:
    folder = official_folder()
    if folder is None:
        raise InputError(f"the official testcases are not in {data_folder() / OFFICIAL}: {GET_THEM}")
    try:
        return [Testcase(_parsed(verified_input(folder, name)), name, OFFICIAL) for name in CASES]
    except InputError as error:
        if os.environ.get("PUZZLEKIT_DATA"):
            raise InputError(f"{error}: point PUZZLEKIT_DATA at the official 01.in to 10.in, or unset it") from None
        raise InputError(f"{error}: run `puzzlekit download` again") from None


def _parsed(verified: bytes) -> Board:
    """A file that is known byte for byte needs none of a reader's care, and is read several times faster."""
    numbers = np.fromstring(verified, np.int16, sep=" ")
    return Board(numbers[1:].reshape(numbers[0] ** 2, -1))


@cache
def _generated(name: str, suite: str) -> Board:
    from puzzlekit.lab._lookalikes import lookalike  # loads numba, which the official ten do without

    return Board(lookalike(name, CASES[name].order, CASES[name].clues, scrambled=suite == SCRAMBLED))
