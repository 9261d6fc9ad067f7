"""Arrays as JSON, Python, numpy, MiniZinc, C and Java write them."""

import io
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from puzzlekit.sudoku._formats.asides import COMMENT, MEMBER
from puzzlekit.sudoku._formats.cells import MAX_SIDE, NO_LINE, Fault

NPY_MARK = b"\x93NUMPY"

_OPENING = re.compile(
    r"""\[\s*+([\["'|]|\{\s*+["',]|np\.|(-?[\d.]++|null|None|_)\s*+[,\s]\s*+[-\dnN_]|\d\s*+\]\s*+\])"""
    r"""|\{\s*+(\{\s*+[-\d'"{]|((-?\d++|'.'|"[^"\n]*+")\s*+,\s*+){3})"""
)
_SIZE = r"[\w.*+]{0,6}([,;]\ ?[\w.*+]{0,6})?\]"
_TOKEN = re.compile(
    rf"""{MEMBER.pattern} | {COMMENT.pattern} | /\*(?<![\w/.]/\*)[^*]*+(\*(?!/)[^*]*+)*+(\*/)?
    | \[( (?<=\w\[){_SIZE} | {_SIZE}(?!\s*[,\]]) | \[\w+;\ \w+\];\ \w+\] )  # a declaration's [9], [N, N] or [1..9]
    | \[ | \] | \{{ | \}}""",
    re.VERBOSE,
)
_CODE = re.compile(r"""(?!.*(["']|[\d.]{16}|[\w.]{81}))(?!(\D*+\d++){9}).*([A-Za-z]{2}|=)""")
_END = "]"  # reads as a title, and so ends a board
_LONG_STRING = re.compile(r"""["']([^"',\n]{4,})["']""")
_SCALAR = re.compile(r"np\.(?:u?int|float)\d+\(([^()]*+)\)")  # how a list of numpy's numbers prints each


def opening(text: str) -> str | None:
    """The bracket or brace in which the text holds cells, unlike those of "[Puzzle]" or of a rating after a puzzle."""
    found = _OPENING.search(text) if "[" in text or "{" in text else None
    return found[0][0] if found and not re.search(r"[\d.]{16}", text[: found.start()].rpartition("\n")[2]) else None


def unwrap(text: str, bracket: str) -> Iterator[tuple[int, str]]:
    """Numbered lines in which each innermost array is one line, however it was wrapped or indented."""
    steps = {"[": 1, "]": -1} | ({"{": 1, "}": -1} if bracket == "{" else {"}": 0})  # each object of JSON is a line
    line, position, depth, step = 1, 0, 0, 0
    parts: list[str] = []
    for token in _TOKEN.finditer(text):
        parts.append(text[position : token.start()] + "\n" * token[0].count("\n"))
        position, is_aside = token.end(), token[0] not in steps
        if not is_aside or len(parts) > 2 * MAX_SIDE:  # no one board has so many comments
            content, parts, last, step = "".join(parts), [], step, steps.get(token[0], 0)
            is_innermost = last > 0 > step
            yield from _inside(line, content) if is_innermost else _between(line, content, depth)
            line, depth = line + content.count("\n"), depth + step
            if step < 0 and not is_innermost:
                yield line, _END
        yield line, NO_LINE  # so that all the work counts as text without a board
    if depth:
        raise Fault(text.rstrip().count("\n") + 1, "the brackets do not match, so the array is cut short or damaged")
    yield from _between(line, "".join(parts) + text[position:], depth)


def _between(line: int, text: str, depth: int) -> Iterator[tuple[int, str]]:
    """The lines around the innermost arrays. Code, such as `new int` or `n = 9;`, holds no cells."""
    for number, item in _items(line, text, "\n"):
        if len(item) < MAX_SIDE and _CODE.match(item) and (depth or re.search("[=;(]", item)):
            yield number, NO_LINE if depth else _END
        else:
            yield number, re.sub(r"\)\.|[(),;]", " ", item).strip() or NO_LINE


def _inside(line: int, array: str) -> Iterator[tuple[int, str]]:
    if "..." in array and re.search(r"(^|[\s,])\.\.\.([\s,]|$)", array):
        raise Fault(line, "numpy left cells out and printed '...'; write the array with np.savetxt or np.save")
    if _LONG_STRING.search(array):  # each string is a row or a puzzle
        yield from ((number, item.strip("\"' ")) for number, item in _items(line, array, ",\n"))
    else:
        for number, row in _items(line, array, "|"):
            yield number, _SCALAR.sub(r"\1", row).replace("\n", " ").replace("\t", " ").removesuffix(",")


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
