"""Files that hold something other than a Sudoku, by name."""

import re
from collections import Counter

import numpy as np

from puzzlekit.sudoku._cells import Cells
from puzzlekit.sudoku._formats.cells import Fault
from puzzlekit.sudoku._formats.shapes import SQUARE_BOXES

_CLUES_ALONE = "save the clues alone, as rows of numbers with 0 for empty"
PENCIL_MARKS = f"these are pencil marks, several candidates to a cell, which a board cannot hold; {_CLUES_ALONE}"
_CANDIDATES = re.compile("1?2?3?4?5?6?7?8?9?")
_CANDIDATE_LISTS = re.compile(r"[\[{]\s*\d\s*[\]}],\s*[\[{]|[\s,]\d,\s*\[\s*\d,|(?<![\d.])[\d.]{729}(?![\d.])")
_LATIN = re.compile(r"\s*(?:order[\s:=]+(\d{1,4})\s*$|latin square\b|quasigroup\b)", re.IGNORECASE)
_STRUCK_OUT = re.compile(
    r"\s*:[^:]*:[^:]*:[^:]{81,}+:\s*[^:\s]"  # :technique:value:puzzle:candidates:
    r"|\s*\S{81}.{0,99}?(r\dc\d ?(<>|!=|≠) ?\d|-\dr\dc\d)"
)
_MODELS = {
    r"(?m)^p\s+w?cnf\s+\d": "this is a DIMACS formula, which is for a SAT solver",
    r"<instance\b": "this XML is a model for a constraint solver",
}


def require_no_model(start: str) -> None:
    """Refuse a solver's input, whose numbers may happen to make a board."""
    for pattern, kind in _MODELS.items():
        if found := re.search(pattern, start):
            raise Fault(start.count("\n", 0, found.start()) + 1, f"{kind}; {_CLUES_ALONE}")


def require_sudoku(line: int, text: str, title: str, width: int) -> None:
    """Refuse a line of `width` cells, below `title`, that would be read well but means another puzzle."""
    if width >= 81 and _STRUCK_OUT.match(text):
        raise Fault(line, "candidates are struck out after the puzzle, which a board cannot hold; delete them")
    if (latin := _LATIN.match(title)) and int(latin[1] or width) == width > 1:
        cause = f"{latin[0].strip()!r} above rows of {width} starts a Latin square, which has no boxes"
        raise Fault(line, f"{cause}; if this is a Sudoku, delete that title")


def are_pencil_marks(boards: Cells | list[Cells]) -> bool:
    """Whether the first nine boards are one board's candidates, each in its own place or as 1. As boards they clash."""
    if isinstance(boards, list) or boards[:9].shape != (9, 9, 9):
        return False
    places = np.nonzero(marks := boards[:9])
    return 81 < len(places[2]) < 729 and bool(marks.max() == 1 or (marks[places] == places[2] + 1).all())


def name_of(start: str) -> str | None:
    """What a file that cannot be read holds instead, and the way out, judging by its start."""
    if re.match(r"\s*<[?!A-Za-z]", start) and not re.search(r"""["'>][\d.]{81}["'<]""", start):
        return f"this XML holds no plain puzzle, such as 81 cells in one string; {_CLUES_ALONE}"
    lines = [line for line in start.split("\n") if re.search("[1-9]", line)]
    numbers = [re.findall("[0-9]+", line) for line in lines]
    rows = [row for row in numbers if len(row) in (9, 81)]
    marks = [word for row in rows for word in row if _CANDIDATES.fullmatch(word) and len(row) < int(word)]
    if (sum(map(len, rows)) >= 81 and len(marks) >= 4) or _CANDIDATE_LISTS.search(start):
        return PENCIL_MARKS
    symbols = [re.findall(r"[\w.]", line) for line in lines if "0." not in line]
    for cells in (symbols, [] if "..." in start else numbers):  # numpy prints 6 values of a longer row
        for width, count in Counter(map(len, cells)).most_common(1):
            if width in (6, 8, 10, 12, 14, 15) and count % width == 0:
                return f"this board is {width}×{width}, but {SQUARE_BOXES}"
    ruled = [line.strip().strip("|").count("|") + 1 for line in lines if "|" in line]
    if ruled in ([2] * 6, [3] * 12):  # spaces for empty cells hide the width, but the boxes show it
        return f"this board is {len(ruled)}×{len(ruled)}, but {SQUARE_BOXES}"
    return None
