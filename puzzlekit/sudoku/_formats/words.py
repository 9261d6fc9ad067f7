"""One line's words, and whether they are cells or prose."""

import csv
import itertools
import re

from puzzlekit.sudoku._formats.cells import LATE_LETTERS, LETTERS, MARKS, Style, cell_of, cells_of

PLAIN = f"[0-9{re.escape(MARKS)}]"  # what a cell may be when nothing sets cells apart
SYMBOL = f"[{LETTERS}{PLAIN[1:]}"

_BAR = re.compile("[|!¦\u2500-\u257f]|:(?<= :)(?= .*[|:])")
_PACKED = re.compile(
    f"{PLAIN}+|{SYMBOL}{{16,}}|(?=.*[0-9]){SYMBOL}{{9}}"
)  # anything shorter, such as "Game", is a word
_TO_Y = re.compile(f"[{LATE_LETTERS}{SYMBOL[1:]}{{25,}}")
_WHOLE_FLOAT = re.compile(r"\d\.0+")
_DATE = re.compile(
    r"(?<![\w.])(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3\d{4})(T[\d:.+Z-]+)?(?![\w.])|\d\d?(:\d\d)+"
)
_DIGIT_OR_MARK = re.compile(PLAIN)
_LONG_RUN = re.compile(f"{SYMBOL}{{40}}|(?<![A-Ya-y.])[A-Ya-y.]{{200}}")


def split(text: str) -> tuple[list[str], Style]:
    """The words of a line, with "" for each empty cell of a spreadsheet."""
    if "\t" in text or "," in text or ";" in text:
        separator = "\t" if "\t" in text.strip() or not re.search("[,;]", text) else ";" if ";" in text else ","
        fields = _fields(text, separator)
        if separator != "\t" or not any(" " in field for field in fields) or "" in fields[1:-1]:
            return fields, Style.SHEET
    if _BAR.search(text):
        if words := _by_position(_BAR.split(text)):
            return words, Style.SPACED
        fields = [field.strip() for field in _BAR.split(text.strip())]
        fields = fields[1:-1] if fields[0] == fields[-1] == "" else fields
        if len(fields) >= 4 and all(len(field) <= 2 for field in fields):  # a bar after every cell, not every box
            return fields, Style.SHEET
        text = _BAR.sub(" ", text)
    return text.split(), Style.SPACED


def _by_position(boxes: list[str]) -> list[str] | None:
    """The words of a ruled row with spaces for empty cells, each of which has an equal share of its box's width."""
    if len(boxes) > 3 and not (boxes[0] + boxes[-1]).strip():
        boxes = boxes[1:-1]
    order, width = len(boxes), len(boxes[(len(boxes) - 1) // 2])
    boxes = [boxes[0].lstrip().rjust(width), *boxes[1:-1], boxes[-1].rstrip().ljust(width)]
    if width < (order if order < 4 else 2 * order + 1) or any(len(box) != width for box in boxes):
        return None
    edges = [(2 * width * cell + order - 1) // (2 * order) for cell in range(order + 1)]
    words = [box[start:end].strip() for box in boxes for start, end in itertools.pairwise(edges)]
    is_cut_well = width < 2 * order or " ".join(words).split() == " ".join(boxes).split()
    has_marks = any(word in ("0", *MARKS) and not (order == 5 and word.isalpha()) for word in words)  # X is 24
    return words if is_cut_well and "" in words and not has_marks and cells_of(words) else None


def _fields(text: str, separator: str) -> list[str]:
    try:
        quoted = '"' in text and next(
            csv.reader([text.strip(" ")], delimiter=separator, skipinitialspace=True, strict=True)
        )
    except csv.Error:
        quoted = False
    return [field.strip().strip("' ") for field in quoted or text.split(separator)]


def is_packed(word: str) -> bool:
    """Whether a word is cells side by side."""
    if _PACKED.fullmatch(word):
        return True
    letters = [char for char in word if char.isalpha() and char not in "Xx"] if len(word) == 25 else []
    return (
        (len(word) == 25 or len(word) >= 200) and bool(_TO_Y.fullmatch(word)) and len(letters) - len(set(letters)) <= 3
    )


def is_grouped(words: list[str]) -> bool:
    """Whether the words are a packed row cut into its boxes, or a packed board cut into its rows."""
    return (
        len(words) > 1
        and all(len(word) == len(words) for word in words)
        and is_packed("".join(words))
        and not all(map(_WHOLE_FLOAT.fullmatch, words))
    )


def looks_packed(word: str) -> bool:
    """Whether a word may be a packed row or puzzle, even a damaged one."""
    if len(word) >= 16 and (is_packed(word) or _LONG_RUN.search(word)):
        return True
    marks = len(_DIGIT_OR_MARK.findall(word))
    return marks > 0.6 * len(word) and any(map(str.isdigit, word)) and (marks >= 7 or ".." in word.rstrip("."))


def is_title(text: str, fields: list[str]) -> bool:
    """Whether a line is surely prose. One that may be a damaged row or puzzle is not. `fields` are from `split`."""
    words = [word for word in re.split(r"""[\s,;:|"'()\[\]{}]+""", _DATE.sub("date", text)) if word.strip("-=*_~")]
    if any(map(looks_packed, words)):
        return False
    if len(words) == 1 and 2 * len(_DIGIT_OR_MARK.findall(words[0])) > len(words[0]) >= 4:
        return False
    if "" in fields and any(map(str.isdigit, fields[2:])):  # a spreadsheet's title keeps to its first cells
        return False
    if not any(char.isalpha() or char == "\ufffd" for word in words for char in word):
        return not any(char.isdigit() or char == "." for word in words for char in word)
    cells = [word for word in words if cell_of(word)]
    numbers = [word for word in cells if not word.isalpha()]  # "a" and "I" are words too
    return not any(len(some) >= least and 2 * len(some) > len(words) for some, least in ((numbers, 3), (cells, 9)))
