"""From text to rows and titles. Comments go, and a line that is neither is a fault."""

import itertools
import re
from collections.abc import Iterable, Iterator

from puzzlekit.sudoku._formats import arrays, foreign, lists, records
from puzzlekit.sudoku._formats.cells import MAX_SIDE, Fault, Row, Style, cell_of, cells_of, quoted
from puzzlekit.sudoku._formats.sheets import is_blank
from puzzlekit.sudoku._formats.words import PLAIN, is_grouped, is_packed, is_title, split

MAX_ARRAYS = 64 * 2**20  # characters, as these are read whole
MAX_LINE = 16 * 2**20

_MAX_TITLE = 2**16
_MAX_IDLE = 2 * MAX_SIDE**2  # characters with no cell among them: more than the largest empty sheet has
_LINE_COST = 100  # in characters
_COMMENT = re.compile(r"(#(?!N/A|DIV/.!|VALUE!|REF!|NUM!|NULL!|NAME\?)|/(?<!\S/)/|%(?<!\S%)).*")
_BLOCK_COMMENT = re.compile(r"/\*(?<![\w/.]/\*)[^*]*+(\*(?!/)[^*]*+)*+(\*/)?")
_PUZZLING = rf'[^"\n]{{0,600}}?{PLAIN}{{40}}|(?=[^"]{{15,19}}")[0-4.]*+[^"]{{0,4}}[0-4.]*"|[\w.]{{256}}"|[\w.]{{625}}"'
_JSON_ASIDE = re.compile(  # a solution, and a string that neither its key nor its look makes a puzzle
    r'"(solution|answer)s?"\s*:\s*("[^"\n]*"|\[[\d\s,\[\]]*+)'
    rf'|"(?!{records.PUZZLE_NAME}")[^"\n]{{1,40}}" *: *"(?!{_PUZZLING})(\\.|[^"\\\n])*+"',
    re.IGNORECASE,
)
_SECTION = re.compile(r"\[([a-z][\w ]*)\]\s*", re.IGNORECASE)
_PLACED = re.compile(r"\+(?<![eE]\+)(?=\d)")
_DRAWING = "-=+|!*.:' \t–—" + "".join(map(chr, range(0x2500, 0x2580)))
_STROKE = re.compile("--|==|-\\+|[–—─━═]")
_DATE_OR_SIZE = re.compile(r"(4|9|16|25)x\1|(19|20)\d\d-\d\d-\d\d|\d\d\.\d\d\.(19|20)\d\d")
_ONE_MARK = re.compile(r"[| ]*+([-_*])(?:\1|[| ])*+")


def rows_and_titles(start: str, pieces: Iterable[str]) -> Iterator[Row | None]:
    """A row, or None for a title, for every line that is not blank, a comment or a rule. `start` is the first piece."""
    reader, pieces = _LineReader("[puzzle]" in start.lower()), itertools.chain([start], pieces)
    if bracket := arrays.opening(_COMMENT.sub("", start)):
        text = _without(_JSON_ASIDE, '"', next(_joined(pieces, MAX_ARRAYS, "a file of arrays", end="\0"))[1])
        for line, content in arrays.unwrap(_without(_BLOCK_COMMENT, "*", _without(_COMMENT, "#/%", text)), bracket):
            yield from reader.read(line, content, in_array=True)
    else:
        for line, text in _joined(pieces, MAX_LINE, "a line", end="\n"):
            yield from reader.read_piece(line, _without(_JSON_ASIDE, ":", text.removesuffix("\n")))


def _joined(pieces: Iterable[str], most: int, what: str, end: str) -> Iterator[tuple[int, str]]:
    """The pieces, joined until each has `end` at its end, and the line where each starts."""
    line, text = 1, ""
    for piece in pieces:
        text += piece
        if len(text) > most:
            raise Fault(line, f"longer than the limit of {most >> 20} MiB for {what}; write one row on each line")
        if text.endswith(end):
            yield line, text
            line, text = line + text.count("\n"), ""
    yield line, text


def _without(aside: re.Pattern[str], marks: str, text: str) -> str:
    """Blank out each `aside`, which holds one of `marks`. The other lines keep their numbers."""
    return aside.sub(lambda match: "\n" * match[0].count("\n"), text) if any(map(text.__contains__, marks)) else text


class _LineReader:
    """Reads line after line, and remembers what bears on the next."""

    def __init__(self, is_saved_game: bool) -> None:
        self.is_saved_game, self.in_other_section = is_saved_game, False
        self.header: records.Header | None = None
        self.in_data_set = False  # a record has followed the header, so every line from here on is one
        self.title, self.after_gap = "", False  # what came since the last row
        self.idle = 0  # the cost of the lines since the last cell
        self.listed = 0  # the one-line 9×9 puzzles since anything else
        self.places: dict[str, int | None] = {}  # for each of their shapes, which run is the puzzle

    def read_piece(self, first: int, text: str) -> Iterator[Row | None]:
        """What `read` gives for each line, but with one row for many puzzles of known shapes."""
        texts, found, repeats = text.split("\n"), None, 0
        lines: list[int] = []
        puzzles: list[str] = []
        for index, content in enumerate(texts):
            if found and (place := self.places.get(found.shapes[index])) is not None:
                lines.append(first + index)
                puzzles.append(found.runs[found.firsts[index] + place])
                self.idle = 0
                continue
            repeats = repeats + 1 if self.idle and content == texts[index - 1] else 0
            if repeats > MAX_SIDE:  # a spreadsheet may save a million empty rows
                continue
            for row in self.read(first + index, content):
                yield from _as_one(lines, puzzles)
                yield row
                if row and self.listed > lists.AREA:  # fewer lines could still be the rows of one board
                    found = found or lists.shapes_of(text)
                    self.places[found.shapes[index]] = found.place(index, row.cells)
        yield from _as_one(lines, puzzles)

    def read(self, line: int, text: str, in_array: bool = False) -> Iterator[Row | None]:
        """The row or the title on a line, if any."""
        self.idle += len(text) + _LINE_COST
        text = _PLACED.sub("", _COMMENT.sub("", text))
        if section := _SECTION.fullmatch(text):
            is_other = self.is_saved_game or section[1].lower() in ("state", "colours", "pencilmarks")
            self.in_other_section = is_other and not section[1].lower().startswith("puzzle")
        if not text.strip(" "):
            self.after_gap |= not in_array
        elif section or not (self.in_other_section or _is_rule(text)):
            row = None if section else self._row(line, text)
            foreign.require_sudoku(line, text, self.title, len(row.cells) if row else 0)
            self.idle *= not row or is_blank(row)
            self.listed = self.listed + 1 if row and row.style is Style.PACKED and len(row.cells) == lists.AREA else 0
            self.places = self.places if self.listed else {}
            yield row._replace(after_gap=True) if row and self.after_gap else row
            self.title, self.after_gap = "" if row else text, False
        if self.idle > _MAX_IDLE:
            raise Fault(line, "there is no board in this long stretch of text; keep only the boards in the file")

    def _row(self, line: int, text: str) -> Row | None:
        if (
            len(text) > MAX_SIDE**2
            and max(*map(text.count, ",;\t|"), len(text.split(None, MAX_SIDE**2 + 9))) > MAX_SIDE**2 + 9
        ):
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


def _as_one(lines: list[int], puzzles: list[str]) -> Iterator[Row]:
    """One row for all the puzzles, if there are any. It empties both lists."""
    if lines:
        yield Row(lines[0], puzzles[0], Style.PACKED, False, lines[1:], "".join(puzzles[1:]))
        del lines[:], puzzles[:]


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
