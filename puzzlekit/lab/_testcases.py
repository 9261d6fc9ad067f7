"""Suites of testcases, where they are kept, and getting the official ones."""

from __future__ import annotations

import copy
import hashlib
import os
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, TypeVar

from puzzlekit._core.problem import Instance, Problem, Suite, problem_of, problems
from puzzlekit._errors import InputError, StoreError
from puzzlekit._io.files import read_if_there, write_atomically
from puzzlekit._io.progress import notify
from puzzlekit._io.text import as_path

SomeInstance = TypeVar("SomeInstance", bound=Instance)

OFFICIAL = "ioi2017"
GET_THEM = "`puzzlekit download` (or `make download`) gets them"


def results_folder(explicit: str | Path | None = None) -> Path:
    """`explicit`, else PUZZLEKIT_RESULTS, else `results/` in the nearest checkout or the working directory."""
    return as_path(explicit or os.environ.get("PUZZLEKIT_RESULTS") or _home() / "results").absolute()


def official_folder() -> Path | None:
    """The folder that should hold the official inputs, if the user has named or downloaded one."""
    if named := os.environ.get("PUZZLEKIT_DATA"):
        return as_path(named)
    folder = _home() / "data" / OFFICIAL
    return folder if any(folder.glob("*.in")) else None


def _home() -> Path:
    """The nearest checkout at or above the working directory, or else the working directory."""
    here, marks = Path.cwd(), ("pyproject.toml", "puzzlekit/_version.py")
    return next((one for one in (here, *here.parents) if all(os.access(one / mark, os.R_OK) for mark in marks)), here)


def testcases(suite: str | None = None) -> list[Any]:
    """The boards "01" to "10" of the suite "ioi2017", "lookalike" or "scrambled", or the puzzles of "trapezi".

    By default they are the official ten if those have been downloaded, else the look-alikes, with a notice.

    Examples
    --------
    >>> pk.lab.testcases("lookalike")[7]
    <Board '08': order 12, 10,736 of 20,736 cells empty>
    """
    problem, found = suite_named(name := default_suite() if suite is None else suite)
    return [_labelled(one, one.name, name) for one in (found.make() if found.make else _official(problem, found))]


def suite_named(name: str) -> tuple[Problem, Suite]:
    suites = {key: (problem, suite) for problem in problems() for key, suite in problem.suites.items()}
    if name not in list(suites):
        raise InputError(f"there is no suite {name!r}: choose from {', '.join(suites)}")
    return suites[name]


def default_suite() -> str:
    """The official suite if its inputs are here, else the look-alikes, with a notice."""
    if official_folder():
        return OFFICIAL
    notify(f"Using ten generated look-alikes, as the official testcases are not here: {GET_THEM}.")
    return "lookalike"


def identified(instance: SomeInstance) -> SomeInstance:
    """`instance` under its name in a suite, if it is a testcase. One that several suites have goes to the first."""
    problem = problem_of(instance)
    for suite_name, suite in () if instance.suite else problem.suites.items():
        for name, case in suite.cases.items():
            if problem.gap(instance) == case.gap and instance.digest.startswith(case.digest):
                return _labelled(instance, name, suite_name)
    return instance


def _labelled(instance: SomeInstance, name: str, suite: str) -> SomeInstance:
    labelled = copy.copy(instance)
    labelled.name, labelled.suite = name, suite
    return labelled


def _official(problem: Problem, suite: Suite) -> list[Instance]:
    if (folder := official_folder()) is None:
        raise InputError(f"the official testcases are not in {_home() / 'data' / OFFICIAL}: {GET_THEM}")
    is_named = os.environ.get("PUZZLEKIT_DATA")
    files = _verified(folder, suite, "correct PUZZLEKIT_DATA, or unset it" if is_named else GET_THEM)
    return [problem.read(name, data).instance(0) for name, data in files]


def _verified(source: Path | str, suite: Suite, way_out: str) -> Iterator[tuple[str, bytes]]:
    """The name and the file of each testcase, from a folder or a URL. It must be the official one byte for byte."""
    for name, case in suite.cases.items():
        place = source / f"{name}.in" if isinstance(source, Path) else f"{source}{name}.in"
        data = read_if_there(place) if isinstance(place, Path) else _fetched(place, way_out)
        if data is None or hashlib.sha256(data).hexdigest() != case.digest:
            cause = "missing" if data is None else f"not the official testcase {name}, as its SHA-256 differs"
            raise InputError(f"{place} is {cause}: {way_out}")
        yield name, data


def download(source: str | Path | None = None) -> Path:
    """Put the official ten in `data/ioi2017`, from their public repository or from the folder `source`.

    Nothing is written until all ten have passed their SHA-256, and nothing is fetched if they are there already.

    Examples
    --------
    >>> pk.lab.download("~/ioi2017/sudoku/tests")  # doctest: +SKIP
    """
    folder, (_, suite) = _home() / "data" / OFFICIAL, suite_named(OFFICIAL)
    way_out = "nothing was saved. Get 01.in to 10.in some other way, and run `puzzlekit download --from DIR`"
    with suppress(InputError, StoreError):
        list(_verified(folder, suite, ""))
        return folder
    files = dict(_verified(str(suite.url) if source is None else as_path(source), suite, way_out))
    with ExitStack() as undo:  # half a suite would stop the kit from falling back on the look-alikes
        for name, data in files.items():
            write_atomically(folder / f"{name}.in", data)
            undo.callback((folder / f"{name}.in").unlink)
        undo.pop_all()
    return folder


def _fetched(url: str, way_out: str) -> bytes:
    from http.client import HTTPException
    from urllib.request import urlopen

    try:
        with urlopen(url, timeout=30) as response:
            return bytes(response.read())
    except (OSError, HTTPException) as error:
        raise ConnectionError(f"cannot download {url} ({error}): {way_out}") from error
