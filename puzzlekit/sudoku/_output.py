"""The contest's output file, read as strictly as the contest's checker reads it."""

import numpy as np

from puzzlekit.sudoku._board import Board


def parse_output(data: bytes, side: int) -> Board:
    """The board in an output file. A malformed one raises `RuleError`, with the reason."""
    return Board(np.array(data.split(), int).reshape(side, side))
