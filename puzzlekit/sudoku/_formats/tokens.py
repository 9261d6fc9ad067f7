"""The checker task's input: each board is its order and then its cells, with any white space between the numbers."""

import itertools
import re
from collections.abc import Callable, Iterator

import numpy as np

from puzzlekit.sudoku._cells import MAX_ORDER, Cells
from puzzlekit.sudoku._formats.cells import Fault

_SHAPE = str.maketrans("123456789\t\n", "0" * 9 + "  ")


def token_boards(pieces: Callable[[], Iterator[str]], most: int) -> list[Cells] | None:
    """The boards in a stream of numbers, or None if it is not such a stream of at `most` whole boards."""
    data, starts, rest = bytearray(), [0], ""
    for piece in itertools.chain(pieces(), " "):
        whole = rest + piece
        text = whole.rstrip("-0123456789")
        rest, shape = whole[len(text) :], text.translate(_SHAPE)
        is_odd = len(rest) > 5 or shape.strip("0 -") or any(odd in shape for odd in ("00000", "0-", "--", "- "))
        if is_odd or ("0000" in shape and re.search(r"\b0[0-9]{3}", text)):
            return None
        data += np.fromstring(text, "<i2", sep=" ").tobytes() if "0" in shape else b""
        while 2 * starts[-1] < len(data):
            order = int.from_bytes(data[2 * starts[-1] : 2 * starts[-1] + 2], "little")
            if len(starts) > most or not 1 <= order <= MAX_ORDER:
                return None
            starts.append(starts[-1] + 1 + order**4)
    if 2 * starts[-1] != len(data):
        return None
    numbers = np.frombuffer(data, "<i2")
    return [_cells(pieces, numbers[start + 1 : end], start + 1) for start, end in itertools.pairwise(starts)]


def _cells(pieces: Callable[[], Iterator[str]], numbers: Cells, offset: int) -> Cells:
    side = round(len(numbers) ** 0.5)
    wrong = numbers.view("<u2") > side  # unsigned, a negative value is a large one
    if wrong.any():
        text = "".join(pieces())
        token = next(itertools.islice(re.finditer(r"\S+", text), offset + int(wrong.argmax()), None))
        line = text.count("\n", 0, token.start()) + 1
        raise Fault(line, f"a cell holds {token[0]}, but values on this board are from 1 to {side}, or 0 for empty")
    return numbers.reshape(side, side)
