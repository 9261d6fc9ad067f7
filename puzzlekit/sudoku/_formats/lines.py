"""From text to rows and titles. Comments go, and a line that is neither is a fault."""

import itertools
import operator
import re
from collections import deque
from collections.abc import Iterable, Iterator

from puzzlekit._io.text import joined
from puzzlekit.sudoku._formats import arrays, foreign, lists, records
from puzzlekit.sudoku._formats.asides import COMMENT, without_members
from puzzlekit.sudoku._formats.cells import MAX_SIDE, NO_LINE, Fault, Row, Style, cell_of, cells_of, quoted
from puzzlekit.sudoku._formats.shapes import is_packed_puzzle
from puzzlekit.sudoku._formats.sheets import is_blank
from puzzlekit.sudoku._formats.words import is_grouped, is_packed, is_title, split

MAX_WHOLE = 64 * 2**20  # characters, for what cannot be read a line at a time
MAX_LINE = 16 * 2**20

_MAX_WORDS = MAX_SIDE**2 + 2
_MAX_TITLE = 2**16
_MAX_IDLE = 2 * MAX_SIDE**2  # characters with no cell among them: more than the largest empty sheet has
_LINE_COST = 100  # in characters
_SECTION = re.compile(r"\s*\[ ?([a-z][\w -]*?) ?\]\s*", re.IGNORECASE)
_LABEL = re.compile(r"\s*<?(solution|answer) ?[=>] ?\w{16,}(</\w+>)?\s*", re.IGNORECASE)
_PUZZLE = re.compile("puzzle|givens|clues", re.IGNORECASE)
_SAVED_GAME = re.compile(rf"\[ ?({_PUZZLE.pattern}) ?\]", re.IGNORECASE)
_PROGRESS = re.compile(r"(puzzle.?)?(state|colou?rs|pencil.?marks)", re.IGNORECASE)  # these never hold a puzzle
_SEQUEL = re.compile(r"(solution|answer|current|candidates|notes)[ \d]*", re.IGNORECASE)
_NO_CELLS = re.compile(rf"{COMMENT.pattern}|\+(?<![eE]\+)(?=\d)")  # some write + before the digits that they placed
_DRAWING = "-=+|!*.:' \t–—" + "".join(map(chr, range(0x2500, 0x2580)))
_STROKE = re.compile("--|==|- ?\\+ ?-|-\\+|[–—─━═]")
_DATE_OR_SIZE = re.compile(r"(4|9|16|25)x\1|(19|20)\d\d-\d\d-\d\d|\d\d\.\d\d\.(19|20)\d\d")
_ONE_MARK = re.compile(r"[| ]*+([-_*])(?:\1|[| ])*+")


def rows_and_titles(start: str, pieces: Iterable[str], origin: str) -> Iterator[Row | None]:
    """A row, or None for a title, for every line that is not blank, a comment or a rule. `start` is the first piece."""
    reader, pieces = _LineReader(bool(_SAVED_GAME.search(start))), itertools.chain([start], pieces)
    if bracket := arrays.opening(COMMENT.sub("", without_members(start))):
        for line, content in arrays.unwrap(joined(pieces, MAX_WHOLE, origin), bracket):
            yield from reader.read(line, content)
        return
    line, text = 1, ""
    for piece in itertools.chain(pieces, "\n"):
        text += piece
        if len(text) > MAX_LINE:
            raise Fault(line, f"longer than the limit of {MAX_LINE >> 20} MiB for a line; write one row on each line")
        if text.endswith("\n"):
            yield from reader.read_piece(line, without_members(text[:-1]))
            line, text = line + text.count("\n"), ""


class _LineReader:
    """Reads line after line, and remembers what bears on the next."""

    def __init__(self, is_saved_game: bool) -> None:
        self.is_saved_game, self.in_other_section = is_saved_game, False
        self.header: records.Header | None = None
        self.in_data_set = False  # a record has followed the header, so every line from here on is one
        self.title, self.after_gap = "", False  # what came since the last row
        self.recent = deque([""], 3)  # the cells of the last rows, which are too few for a board
        self.idle = 0  # the cost of the lines since the last row that was not a mere repeat
        self.listed = 0  # the one-line 9×9 puzzles since anything else
        self.places: dict[bytes, int] = {}  # for each of their shapes, which run is the puzzle

    def read_piece(self, first: int, text: str) -> Iterator[Row | None]:
        """What `read` gives for each line, but with one row for many puzzles of known shapes."""
        texts, runs, start, repeats = [*text.split("\n"), NO_LINE], None, 0, 0  # NO_LINE ends the loop
        shapes = [b""] * len(texts)
        indices: list[int] = []
        places: list[int] = []
        # Lazy, so each line is looked up among the shapes that are known by then.
        for index in itertools.compress(itertools.count(), map(operator.not_, map(self.places.get, shapes))):
            if index > start:
                indices += range(start, index)
                places += map(self.places.__getitem__, shapes[start:index])
                self.idle = 0
            is_margin = texts[index] == texts[index - 1] and not texts[index].strip(',;\t "')
            start, repeats = index + 1, repeats + 1 if is_margin else 0
            rows = self.read(first + index, texts[index]) if repeats <= MAX_SIDE else []  # a sheet's endless margin
            if runs and indices and (rows or start == len(texts)):
                yield runs.as_row(first, indices, places)
                indices, places = [], []
            yield from rows
            if rows and rows[0] and self.listed > lists.AREA:  # fewer lines could still be the rows of one board
                if not runs:
                    runs = lists.Runs(text)
                    shapes[:-1] = runs.shapes
                self.places[shapes[index]] = runs.place(index, rows[0].cells)

    def read(self, line: int, text: str) -> list[Row | None]:
        """The row or the title on a line, if any."""
        if self.idle > _MAX_IDLE:
            raise Fault(line, "a long stretch of text has no board, or only repeats rows; keep only the boards")
        self.idle += len(text) + _LINE_COST
        if text == NO_LINE:
            return []
        text = _NO_CELLS.sub("", text)
        if section := _SECTION.fullmatch(text):
            self.in_other_section = self._is_aside(section[1]) or (self.is_saved_game and not _PUZZLE.match(section[1]))
        elif self.in_other_section or not text.strip(" ") or _is_rule(text):
            self.after_gap |= not text.strip(" ")
            return []
        elif (label := _LABEL.fullmatch(text)) and self._is_aside(label[1]):
            return []
        row = self._row(line, text)
        foreign.require_sudoku(line, text, self.title, len(row.cells) if row else 0)
        if row and not is_blank(row):
            is_repeat = row.cells in self.recent and not is_packed_puzzle(row)
            self.idle = self.idle - len(text) if is_repeat else 0  # a large board's empty rows are long
            self.recent.append(row.cells)
        self.listed = self.listed + 1 if row and row.style is Style.PACKED and len(row.cells) == lists.AREA else 0
        if not self.listed:
            self.places.clear()
        row = row._replace(after_gap=True) if row and self.after_gap else row
        self.title, self.after_gap = "" if row else text, False
        return [row]

    def _is_aside(self, name: str) -> bool:
        """Whether what has this name only goes with a puzzle. A file of nothing but solutions is to be checked."""
        follows_puzzle = any(mark in cells for cells in self.recent for mark in "0.")
        return bool(_PROGRESS.fullmatch(name) or (follows_puzzle and _SEQUEL.fullmatch(name)))

    def _row(self, line: int, text: str) -> Row | None:
        if len(text) > _MAX_WORDS and max(*map(text.count, ",;\t|"), len(text.split(None, _MAX_WORDS))) > _MAX_WORDS:
            raise Fault(line, f"more cells than the largest board has, which is {MAX_SIDE}×{MAX_SIDE}")
        if mark := _ONE_MARK.fullmatch(text):
            return Row(line, mark[1] * text.count(mark[1]), Style.RULE)
        words, style = split(text)
        if self.header and any(words) and self._is_record(self.header, text, words, style):
            self.in_data_set = True
            return Row(line, records.puzzle_in_column(line, words, self.header), Style.PACKED)
        if row := _cells(line, words, style):
            return row
        if len(text) <= _MAX_TITLE and (fields := records.long_fields(text)):
            return Row(line, records.puzzle_among(line, text, fields), Style.PACKED)
        if len(text) > _MAX_TITLE or not is_title(text, words):
            raise _unreadable(line, words)
        if style is Style.SHEET and (header := records.header_of(words)):
            self.header, self.in_data_set = header, False
        return None

    def _is_record(self, header: records.Header, text: str, words: list[str], style: Style) -> bool:
        if self.in_data_set:
            return text.strip() != "```" and records.header_of(words) is None
        fits = style is Style.SHEET and len(words) >= header.width and not cells_of(words)
        return fits and (any(map(str.isdigit, words)) or not is_title(text, words))


def _is_rule(text: str) -> bool:
    """Whether a line is drawn. With dashes for empty cells, a dot or a star can only be a corner."""
    is_drawn = not text.strip(_DRAWING) and _STROKE.search(text) is not None and not _ONE_MARK.fullmatch(text)
    return is_drawn and text.count(".") + text.count("*") <= len(text) // 3


def _cells(line: int, words: list[str], style: Style) -> Row | None:
    """The row that `words` make, if they are nothing but cells."""
    written = [word for word in words if word] if len(words) < 4 else words
    if len(written) == 1 and len(written[0]) < 4 and (cell := cell_of(written[0])):
        return Row(line, cell, Style.SPACED)
    if len(written) == 1 and _DATE_OR_SIZE.fullmatch(written[0]):
        return None
    if (len(written) == 1 and is_packed(written[0])) or is_grouped(written):
        return Row(line, "".join(written), Style.PACKED)
    cells = cells_of(words)
    return Row(line, cells, style) if cells else None


def _unreadable(line: int, words: list[str]) -> Fault:
    word = next((word for word in words if not cell_of(word)), "")
    if re.fullmatch(r"[+-]?\d+([.,]\d*)?([eE][+-]?\d+)?", word):
        return Fault(line, f"{quoted(word)} is not a cell's value, which is a whole number from 0 to the side")
    return Fault(
        line, f"{quoted(word)} is neither a value nor a mark for empty. If the line is a title, start it with #"
    )
