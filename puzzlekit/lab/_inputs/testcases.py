"""Suites of testcases: the official files where they are at hand, else generated ones."""

import copy
import hashlib
import os
from pathlib import Path
from typing import Any

from puzzlekit._core.problem import Problem, Suite, problem_of, problems
from puzzlekit._errors import InputError
from puzzlekit._io.files import as_path
from puzzlekit._io.progress import notify
from puzzlekit._io.text import read_bytes
from puzzlekit.lab._inputs.folders import data_folder

OFFICIAL, STAND_IN = "ioi2017", "lookalike"
GET_THEM = "`puzzlekit download` (or `make download`) gets them"


def testcases(suite: str | None = None) -> list[Any]:
    """The boards "01" to "10" of the suite "ioi2017", "lookalike" or "scrambled", or the puzzles of "trapezi".

    By default they are the official ten if those have been downloaded, else the look-alikes, with a notice.

    Examples
    --------
    >>> pk.lab.testcases("lookalike")[7]
    <Board '08': order 12, 10,736 of 20,736 cells empty>
    """
    name = default_suite() if suite is None else suite
    problem, found = suite_named(name)
    return [_labelled(one, one.name, name) for one in (found.make() if found.make else _official(problem, found))]


def suite_named(name: str) -> tuple[Problem, Suite]:
    known: list[str] = []
    for problem in problems():
        if name in problem.suites:
            return problem, problem.suites[name]
        known += problem.suites
    raise InputError(f"there is no suite {name!r}: choose from {', '.join(known)}")


def default_suite() -> str:
    """The official suite if its inputs are here, else the look-alikes, with a notice."""
    if official_folder():
        return OFFICIAL
    notify(f"Using ten generated look-alikes, as the official testcases are not here: {GET_THEM}.")
    return STAND_IN


def identified(instance: Any) -> Any:
    """`instance` under its name in a suite, if it is a testcase. One that several suites have goes to the first."""
    problem = problem_of(instance)
    shape = problem.size(instance), problem.gap(instance)
    for suite_name, suite in () if instance.suite else problem.suites.items():
        for name, case in suite.cases.items():
            if shape == (case.size, case.gap) and instance.digest.startswith(case.digest):
                return _labelled(instance, name, suite_name)
    return instance


def official_folder() -> Path | None:
    """The folder that should hold the official inputs, if the user has named or downloaded one."""
    if named := os.environ.get("PUZZLEKIT_DATA"):
        return as_path(named)
    folder = data_folder() / OFFICIAL
    return folder if any(folder.glob("*.in")) else None


def verified_input(folder: Path, name: str) -> bytes:
    """The file of the testcase `name` in `folder`, if it is the official one byte for byte."""
    path = folder / f"{name}.in"
    if not path.is_file():
        raise InputError(f"{path} is missing")
    data = read_bytes(path)
    if hashlib.sha256(data).hexdigest() != suite_named(OFFICIAL)[1].cases[name].digest:
        raise InputError(f"{path} is not the official testcase {name}, as its SHA-256 differs")
    return data


def _official(problem: Problem, suite: Suite) -> list[Any]:
    folder = official_folder()
    if folder is None:
        raise InputError(f"the official testcases are not in {data_folder() / OFFICIAL}: {GET_THEM}")
    try:
        return [
            problem.instance(problem.read(name, verified_input(folder, name)).boards[0], name) for name in suite.cases
        ]
    except InputError as error:
        if os.environ.get("PUZZLEKIT_DATA"):
            raise InputError(f"{error}: point PUZZLEKIT_DATA at the official 01.in to 10.in, or unset it") from None
        raise InputError(f"{error}: run `puzzlekit download` again") from None


def _labelled(instance: Any, name: str, suite: str) -> Any:
    labelled = copy.copy(instance)
    labelled.name, labelled.suite = name, suite
    return labelled
