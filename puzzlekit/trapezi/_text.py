"""The contest's text formats, however they were saved or indented."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlekit._errors import InputError, RuleError
from puzzlekit._io.text import clean, read_text
from puzzlekit.trapezi._geometry import MAX_SIZE, row_lengths
from puzzlekit.trapezi._puzzle import Puzzle, Tiling


class _Alphabet(NamedTuple):
    """The characters of a format, in the order of the values that they stand for."""

    marks: str
    hint: str


class Line(NamedTuple):
    """A line that is not blank."""

    number: int
    text: str


_SHADES = _Alphabet(".0", "write 0 for a shaded triangle and . for any other")
_COLOURS = _Alphabet(".123456", "write a colour from 1 to 6 for a shaded triangle and . for any other")


def read(path: str | Path) -> Puzzle:
    """The puzzle in a file, or on standard input for "-", named after the file.

    Examples
    --------
    >>> pk.trapezi.read("data/samples/trapezi2.in")
    <Puzzle: size 1, 3 of 6 triangles shaded>
    """
    return puzzle_in(*read_text(path), name_of(path))


def parse(text: str) -> Puzzle:
    r"""The puzzle in `text`: a line with the size, then the rows, with 0 for shaded and . for not shaded.

    Examples
    --------
    >>> pk.trapezi.parse("1\n000\n...")
    <Puzzle: size 1, 3 of 6 triangles shaded>
    """
    if not isinstance(text, str):
        raise InputError(f"parse takes a puzzle's text, not {type(text).__name__}: pk.trapezi.read opens a file")
    return puzzle_in(clean(text), "the puzzle")


def name_of(path: str | Path) -> str:
    return "stdin" if str(path) == "-" else Path(path).stem


def tiling_in(text: str, puzzle: Puzzle) -> Tiling:
    try:
        return Tiling(puzzle, _read_rows(_filled_lines(text), puzzle.size, _COLOURS, "the answer"))
    except InputError as error:
        raise RuleError(str(error)) from None


def puzzle_in(text: str, origin: str, name: str = "puzzle") -> Puzzle:
    lines = _filled_lines(text)
    first = next(lines, None)
    if first is None:
        raise InputError(f"{origin}, line 1: there is nothing here, but a puzzle starts with its size")
    size = _size(first, origin)
    return Puzzle(size, _read_rows(lines, size, _SHADES, origin, after=first.number), name)


def _size(line: Line, origin: str) -> int:
    if re.fullmatch("[0-9]{1,3}", line.text) and 1 <= int(line.text) <= MAX_SIZE:
        return int(line.text)
    shown = line.text if len(line.text) <= 30 else line.text[:30] + "…"
    raise InputError(
        f"{origin}, line {line.number}: a puzzle starts with its size, from 1 to {MAX_SIZE}, "
        f"on a line of its own, not with {shown!r}"
    )


def _filled_lines(text: str) -> Iterator[Line]:
    """The lines that are not blank, without the white space around them."""
    number, position = 1, 0
    for match in re.finditer(r"\S.*", text):
        number += text.count("\n", position, match.start())
        position = match.end()
        yield Line(number, match[0].rstrip())


def _read_rows(lines: Iterator[Line], size: int, alphabet: _Alphabet, origin: str, after: int = 0) -> NDArray[np.uint8]:
    """Each triangle's value. `lines` must be the rows of a hexagon and nothing else; they follow line `after`."""
    rows = []
    stranger = re.compile(f"[^{alphabet.marks}]")
    for row, length in enumerate(row_lengths(size), 1):
        line = next(lines, None)
        if line is None:
            raise InputError(
                f"{origin}, line {after + 1}: row {row} is missing; a hexagon of size {size} has {2 * size} rows"
            )
        after, marks = line.number, line.text.replace(" ", "").replace("\t", "")
        if wrong := stranger.search(marks):
            raise InputError(f"{origin}, line {after}: triangle {wrong.end()} is {wrong[0]!r}; {alphabet.hint}")
        if len(marks) != length:
            raise InputError(
                f"{origin}, line {after}: row {row} of a hexagon of size {size} has {length} triangles, "
                f"not {len(marks)}"
            )
        rows.append(marks)
    if extra := next(lines, None):
        raise InputError(
            f"{origin}, line {extra.number}: a line too many; a hexagon of size {size} has {2 * size} rows"
        )
    values = bytes.maketrans(alphabet.marks.encode(), bytes(range(len(alphabet.marks))))
    return np.frombuffer("".join(rows).encode().translate(values), np.uint8)
