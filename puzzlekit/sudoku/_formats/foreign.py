"""Files that hold something other than a Sudoku, by name."""

import re
from collections import Counter

from puzzlekit.sudoku._formats.cells import Fault
from puzzlekit.sudoku._formats.shapes import SQUARE_BOXES

_CLUES_ALONE = "save the clues alone, as rows of numbers with 0 for empty"
_PENCIL_MARKS = f"these are pencil marks, several candidates to a cell, which a board cannot hold; {_CLUES_ALONE}"
_CANDIDATES = re.compile("1?2?3?4?5?6?7?8?9?")
_ORDER = re.compile(r"\s*order\s+(\d{1,4})\s*", re.IGNORECASE)
_STRUCK_OUT = re.compile(r"\s*:[^:]*:[^:]*:[^:]{81,}+:\s*[^:\s]")  # :technique:value:puzzle:candidates:
_IN_THEIR_PLACES = re.compile(r"(?=.*\.)(?!.*\.{9})\s*(?:[1.][2.][3.][4.][5.][6.][7.][8.][9.](?:\s+|$)){9}")
_DIMACS = re.compile(r"p\s+w?cnf\s+\d")


def require_sudoku(line: int, text: str, title: str, width: int) -> None:
    """Refuse a line of `width` cells, below `title`, that would be read well but means another puzzle."""
    if _DIMACS.match(title):
        raise Fault(line, f"this is a DIMACS formula, which is for a SAT solver; {_CLUES_ALONE}")
    if _STRUCK_OUT.match(text):
        raise Fault(line, "candidates are struck out after the puzzle, which a board cannot hold; delete them")
    if width == 81 and _IN_THEIR_PLACES.match(text) and text.count(".") < 72:
        raise Fault(line, _PENCIL_MARKS)
    if (order := _ORDER.fullmatch(title)) and int(order[1]) == width > 1:
        cause = f"'order {width}' above rows of {width} starts a Latin square, which has no boxes"
        raise Fault(line, f"{cause}; if this is a Sudoku, delete that title")


def name_of(start: str) -> str | None:
    """What a file that cannot be read holds instead, and the way out, judging by its start."""
    lines = start.split("\n")
    if re.match(r"\s*<[?!A-Za-z]", start):
        return f"this XML holds no plain puzzle, such as 81 cells in one string; {_CLUES_ALONE}"
    rows = [numbers for line in lines if len(numbers := re.findall("[0-9]+", line)) in (9, 81)]
    marks = [word for row in rows for word in row if _CANDIDATES.fullmatch(word) and len(row) < int(word)]
    if (sum(map(len, rows)) >= 81 and len(marks) >= 4) or re.search(r"(?<![\d.])[\d.]{729}(?![\d.])", start):
        return _PENCIL_MARKS
    widths = Counter(len(re.findall(r"[\w.]", line)) for line in lines if re.search("[1-9]", line) and "0." not in line)
    for width, count in widths.most_common(1):
        if width in (6, 8, 10, 12, 14, 15) and count % width == 0:
            return f"this board is {width}×{width}, but {SQUARE_BOXES}"
    return None
