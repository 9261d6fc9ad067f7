"""Arrays as JSON, Python and numpy write them."""

import io
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from puzzlekit.sudoku._formats.cells import Fault

NPY_MARK = b"\x93NUMPY"

_OPENING = re.compile(r"""\[\s*+(\[|["']|np\.|(-?[\d.]++|null|None)\s*+[,\s]\s*+[-\dnN]|\d\s*+\]\s*+\])""")
_INNERMOST = re.compile(r"\[([^\[\]]*+)\]")
_LONG_STRING = re.compile(r"""["']([^"',\n]{4,})["']""")
_SCALAR = re.compile(r"np\.(?:u?int|float)\d+\(([^()]*+)\)")  # how a list of numpy's numbers prints each
_WRAPPING = re.compile(r"\b(shape=\([\d, ]*\)|dtype=[\w.]+)|[\[\](),]")


def has_arrays(text: str) -> bool:
    """Whether the text's brackets hold cells, unlike those of "[Puzzle]" or of a rating after a puzzle."""
    opening = _OPENING.search(text) if "[" in text else None
    return opening is not None and not re.search(r"[\d.]{16}", text[: opening.start()].rpartition("\n")[2])


def unwrap(text: str) -> Iterator[tuple[int, str]]:
    """Numbered lines in which each innermost array is one line, however it was wrapped or indented."""
    if text.count("[") != text.count("]"):
        raise Fault(text.rstrip().count("\n") + 1, "the brackets do not match, so the array is cut short or damaged")
    line = 1
    for index, part in enumerate(_INNERMOST.split(text)):
        yield from _inside(line, part) if index % 2 else _outside(line, part)
        line += part.count("\n")


def _inside(line: int, array: str) -> Iterator[tuple[int, str]]:
    if re.search(r"(^|[\s,])\.\.\.([\s,]|$)", array):
        raise Fault(line, "numpy left cells out and printed '...'; write the array with np.savetxt or np.save")
    if _LONG_STRING.search(array):  # each string is a row or a puzzle
        for number, text in enumerate(array.split("\n"), line):
            yield from ((number, item.strip().strip("\"'")) for item in text.split(",") if item.strip())
    else:
        yield line, " ".join(_SCALAR.sub(r"\1", array).split()).removesuffix(",") + " "


def _outside(line: int, between: str) -> Iterator[tuple[int, str]]:
    if "]" in between:
        yield line, "]"  # reads as a title, and so ends the board
    for number, text in enumerate(between.split("\n"), line):
        if rest := _WRAPPING.sub(" ", text).strip():
            yield number, rest


def load_npy(data: bytes) -> NDArray[Any]:
    """The array that `np.save` wrote, without trusting its header for how much to allocate."""
    file = io.BytesIO(data)
    is_first_version = np.lib.format.read_magic(file) == (1, 0)
    read_header = np.lib.format.read_array_header_1_0 if is_first_version else np.lib.format.read_array_header_2_0
    shape, by_columns, dtype = read_header(file)
    return np.frombuffer(data, dtype, offset=file.tell()).reshape(shape, order="F" if by_columns else "C")
