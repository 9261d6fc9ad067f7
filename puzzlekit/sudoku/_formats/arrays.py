"""Arrays as JSON, Python, numpy, MiniZinc, C and Java write them."""

import io
import math
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from puzzlekit.sudoku._formats.cells import NO_LINE, Fault

NPY_MARK = b"\x93NUMPY"

_OPENING = re.compile(
    r"""\[\s*+([\["'|]|\{\s*+["',]|np\.|(-?[\d.]++|null|None|_)\s*+[,\s]\s*+[-\dnN_]|\d\s*+\]\s*+\])"""
    r"""|\{\s*+(\{\s*+[-\d'"{]|((-?\d++|'.'|"[^"\n]*+")\s*+,\s*+){3})"""
)
_INNERMOST = re.compile(r"\[([^\[\]]*+)\]|[\[\]]|$")
_LONG_STRING = re.compile(r"""["']([^"',\n]{4,})["']""")
_SCALAR = re.compile(r"np\.(?:u?int|float)\d+\(([^()]*+)\)")  # how a list of numpy's numbers prints each
_WRAPPING = re.compile(r"\b(shape=\([\d, ]*\)|array2d\([\w ,.]*|\w++ ?= ?(\d{1,4};|np\.\w+))|[(),;]")


def opening(text: str) -> str | None:
    """The bracket or brace in which the text holds cells, unlike those of "[Puzzle]" or of a rating after a puzzle."""
    found = _OPENING.search(text) if "[" in text or "{" in text else None
    return found[0][0] if found and not re.search(r"[\d.]{16}", text[: found.start()].rpartition("\n")[2]) else None


def unwrap(text: str, bracket: str) -> Iterator[tuple[int, str]]:
    """Numbered lines in which each innermost array is one line, however it was wrapped or indented."""
    if bracket == "{":
        text = re.sub(r"\[\w*\]", " ", text).replace("{", "[").replace("}", "]")
    if text.count("[") != text.count("]"):
        raise Fault(text.rstrip().count("\n") + 1, "the brackets do not match, so the array is cut short or damaged")
    line, position = 1, 0
    for match in _INNERMOST.finditer(text):
        between = text[position : match.start()]
        yield from (
            (number, _WRAPPING.sub(" ", item).strip() or NO_LINE) for number, item in _items(line, between, "\n")
        )
        line, position = line + between.count("\n"), match.end()
        if match[1] is None:
            yield line, "]" if match[0] == "]" else NO_LINE  # "]" reads as a title, and so ends the board
        else:
            yield from _inside(line, match[1], "array2d" in between and "|" not in match[1])
            line += match[1].count("\n")


def _inside(line: int, array: str, is_flat_square: bool) -> Iterator[tuple[int, str]]:
    if "..." in array and re.search(r"(^|[\s,])\.\.\.([\s,]|$)", array):
        raise Fault(line, "numpy left cells out and printed '...'; write the array with np.savetxt or np.save")
    if _LONG_STRING.search(array):  # each object or string is a row or a puzzle
        yield from (
            (number, item.strip("\"', ")) for number, item in _items(line, array, "}\n" if "}" in array else ",\n")
        )
        return
    for number, row in _items(line, array, "|"):
        row = _SCALAR.sub(r"\1", row).replace("\n", " ").replace("\t", " ").removesuffix(",")
        words = row.split(",") if is_flat_square else [row]
        side = math.isqrt(len(words))
        yield from ((number, ",".join(words[start : start + side])) for start in range(0, len(words), side))


def _items(line: int, text: str, separators: str) -> Iterator[tuple[int, str]]:
    """The parts of `text` that are not blank, each with the line where it starts."""
    position = 0
    for match in re.finditer(rf"[^\s{separators}][^{separators}]*", text):
        line, position = line + text.count("\n", position, match.start()), match.start()
        yield line, match[0].rstrip()


def load_npy(data: bytes) -> NDArray[Any]:
    """The array that `np.save` wrote, without trusting its header for how much to allocate."""
    file = io.BytesIO(data)
    is_first_version = np.lib.format.read_magic(file) == (1, 0)
    read_header = np.lib.format.read_array_header_1_0 if is_first_version else np.lib.format.read_array_header_2_0
    shape, by_columns, dtype = read_header(file)
    return np.frombuffer(data, dtype, offset=file.tell()).reshape(shape, order="F" if by_columns else "C")
