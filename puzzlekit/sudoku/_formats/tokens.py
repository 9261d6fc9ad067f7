"""The checker task's input: each board is its order and then its cells, with any white space between the numbers."""

import itertools
import re

import numpy as np

from puzzlekit.sudoku._cells import MAX_ORDER, Cells
from puzzlekit.sudoku._formats.cells import Fault

_NOT_SMALL_INTEGERS = re.compile(r"[^0-9 \t\n-]|[0-9]{5}|\b0[0-9]{3}|-(?![0-9])|[0-9]-")


def token_boards(text: str, most: int) -> list[Cells] | None:
    """The boards in a stream of numbers, or None if it is not such a stream of at `most` whole boards."""
    if not text.strip() or _NOT_SMALL_INTEGERS.search(text):
        return None
    numbers = np.fromstring(text, np.int16, sep=" ")
    starts = [0]
    while starts[-1] < len(numbers) and len(starts) <= most and 1 <= (order := int(numbers[starts[-1]])) <= MAX_ORDER:
        starts.append(starts[-1] + 1 + order**4)
    if starts[-1] != len(numbers):
        return None
    return [_cells(text, numbers[start + 1 : end], start + 1) for start, end in itertools.pairwise(starts)]


def _cells(text: str, numbers: Cells, offset: int) -> Cells:
    side = round(len(numbers) ** 0.5)
    wrong = (numbers < 0) | (numbers > side)
    if wrong.any():
        token = next(itertools.islice(re.finditer(r"\S+", text), offset + int(wrong.argmax()), None))
        line = text.count("\n", 0, token.start()) + 1
        raise Fault(line, f"a cell holds {token[0]}, but values on this board are from 1 to {side}, or 0 for empty")
    return numbers.reshape(side, side)
