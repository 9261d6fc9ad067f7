"""What `solve`, `compare` and `watch` work on: from all that a user may pass to instances. Families, and strategies."""

from __future__ import annotations

import inspect
import os
import re
from collections import deque
from collections.abc import Iterable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from puzzlekit import sudoku
from puzzlekit._core.checks import whole_number
from puzzlekit._core.problem import PROBLEMS, BuiltIn, File, Instance, problem_named, problem_of, resolve
from puzzlekit._errors import InputError
from puzzlekit._io.progress import notify
from puzzlekit._io.text import as_path, read_bytes
from puzzlekit.lab._testcases import testcases

if TYPE_CHECKING:
    import pandas as pd

# A path, a testcase's number, pasted text, an instance or an array; or several of these.
Sources: TypeAlias = str | Path | Instance | Iterable[object]

# Several lines, or one that is not like a path: 16 cells without a letter, or 81 with no folder and no extension.
_PASTED = re.compile(r".*\n.*|[^a-zA-Z/\\]{16,}|(?!.*\.[a-z]{2,4}$)[^/\\]{81,}", re.DOTALL)
_HEAD = 4096  # bytes that tell which puzzle a file holds
_LARGEST_FAMILY = 10_000


def gather(
    sources: Sources | None, suite: str | None = None, *, strict: bool = False, whole_lists: bool = False
) -> tuple[list[Any], list[str]]:
    """The instances in `sources`, in order, or else all of `suite`; and a message for each that cannot be used.

    The messages are reported, or raised if that is `strict` or nothing is left. A folder gives its visible files, by
    name. With `whole_lists`, a file of several boards stays a `File`.
    """
    waiting, items, errors = deque(testcases(suite) if sources is None else each_source(sources)), [], []
    if suite is not None and sources is not None and not all(map(is_case_name, waiting)):
        raise InputError("give --suite or paths, not both")
    cases = {case.name: case for case in testcases(suite)} if any(map(is_case_name, waiting)) else {}
    while waiting:
        try:
            if isinstance(source := waiting.popleft(), partial):  # a board of a file
                items.append(source())
            elif not isinstance(source, str | Path):
                items.append(problem_of(source).instance(source))
            elif is_case_name(source) and str(source).zfill(2) in cases:
                items.append(cases[str(source).zfill(2)])
            elif is_folder(source):
                waiting.extendleft(reversed(files_in(source)))
            elif (size := len((file := read_input(source)).boards)) > 1 and whole_lists:
                items.append(file)
            else:
                waiting.extendleft(partial(file.instance, index) for index in reversed(range(size)))
        except InputError as error:
            errors.append(str(error))
    if not items or (errors and strict):
        raise InputError("\n".join(errors) or "there are no boards: name a file or a board")
    if errors:
        notify("\n".join(errors))
    return items, errors


def only_instance(source: Sources, suite: str | None = None) -> Any:
    """The instance that a source must hold just one of."""
    (first, *others), _ = gather([source], suite, strict=True, whole_lists=True)
    if others or isinstance(first, File):
        raise InputError(f"{source if others else first.origin} holds several boards where one is expected")
    return first


def read_input(source: str | Path, name: str = "pasted") -> File:
    """A file, or else pasted text under this `name`, of whichever puzzle its content tells."""
    is_pasted = isinstance(source, str) and _PASTED.fullmatch(source) and not os.path.lexists(as_path(source))
    data = str(source).encode(errors="surrogatepass") if is_pasted else read_bytes(source)
    try:
        return problem_of(data[:_HEAD]).read(name if is_pasted else source, data)
    except InputError as error:
        may_be_path = is_pasted and b"\n" not in data
        raise InputError(f"{source}: no such file, and no board ({error})") if may_be_path else error from None


def each_source(sources: Sources) -> list[Any]:
    """`sources` as a list, be it one source or many. Rows of numbers are one board."""
    if isinstance(sources, str | Path) or not isinstance(sources, Iterable) or getattr(sources, "ndim", 0) == 2:
        return [sources]
    items: list[Any] = list(sources)
    is_row = items and type(items[0]) in (list, tuple, np.ndarray) and any(map(np.isscalar, items[0]))
    return [items] if is_row else items


def is_folder(path: str | Path) -> bool:
    return str(path) != "-" and os.path.isdir(as_path(path))  # noqa: PTH112 (Path.is_dir raises where access is denied)


def files_in(folder: str | Path) -> list[Path]:
    """The visible files, and broken links, which get their message when they are read."""
    if not os.access(as_path(folder), os.R_OK | os.X_OK):
        raise InputError(f"cannot read the folder {folder}: permission denied")
    if files := [path for path in sorted(as_path(folder).glob("[!.]*")) if path.is_file() or not path.exists()]:
        return files
    raise InputError(f"the folder {folder} holds no files; folders inside it must be named themselves")


def is_case_name(source: object) -> bool:
    """Whether it is a testcase's number, such as 08 or 8. A file of that name goes first."""
    return isinstance(source, str) and bool(re.fullmatch("0?[1-9]|10", source)) and not os.path.lexists(source)


def family(order: int, clues: float, count: int = 10, seed: int = 0, *, scrambled: bool = True) -> list[sudoku.Board]:
    """Boards of one order and share of clues, which an experiment sums up as one `family`.

    Parameters
    ----------
    count, seed
        How many, and which. Another seed gives other boards, so you can tune on some and report on the rest.
    scrambled
        If False, they are cut from addition tables, which the strategy `pattern` completes without any search.

    Examples
    --------
    >>> [board.family for board in pk.lab.family(4, 0.4, count=2)]
    ['16×16, 40% clues, scrambled', '16×16, 40% clues, scrambled']
    """
    first = _LARGEST_FAMILY * whole_number("seed", seed, 0, 2**32 // _LARGEST_FAMILY - 1)
    seeds = range(first, first + whole_number("count", count, 1, _LARGEST_FAMILY))
    return [sudoku.generate(order, clues, seed=one, scrambled=scrambled) for one in seeds]


def strategies(puzzle: str = "sudoku") -> pd.DataFrame:
    """Each built-in strategy of "sudoku", "trapezi" or "cover".

    Returns
    -------
    DataFrame
        Its `idea`, its `parameters` with their defaults, whether it is a `peer`, and whether it is `installed`.

    Examples
    --------
    >>> "tabu=2" in pk.lab.strategies().loc["min-conflicts", "parameters"]
    True
    """
    import pandas as pd

    if puzzle not in list(PROBLEMS):
        raise InputError(f"there is no puzzle {puzzle!r}: choose from {', '.join(PROBLEMS)}")
    lines = problem_named(puzzle).strategies
    rows = [
        (line.idea, parameters_of(line), bool(line.peer), not line.peer or find_spec(line.peer) is not None)
        for line in lines.values()
    ]
    return pd.DataFrame(rows, pd.Index(lines, name="strategy"), ["idea", "parameters", "peer", "installed"])


def parameters_of(line: BuiltIn) -> str:
    """The parameters of a built-in strategy, each with its default."""
    parameters = list(inspect.signature(resolve(line.function)).parameters.values())[3:]
    return ", ".join(f"{one.name}={one.default}" for one in parameters if one.name != "start")
