"""From text to rows and titles. Comments go, and a line that is neither is a fault."""

import re
from collections.abc import Iterator

from puzzlekit.sudoku._formats import arrays, records
from puzzlekit.sudoku._formats.cells import Fault, Row, Style, Title, cell_of, cells_of, quoted
from puzzlekit.sudoku._formats.words import is_grouped, is_packed, is_title, split

_LINE = re.compile(r"^.*$", re.MULTILINE)
_COMMENT = re.compile(r"(#(?!N/A|DIV/0!|VALUE!|REF!|NUM!|NULL!|NAME\?)|(?<![^\s])//|^%).*", re.MULTILINE)
_JSON_SOLUTION = re.compile(r'"(solution|answer)s?"\s*:\s*("[^"\n]*"|\[[\d\s,\[\]]*+)', re.IGNORECASE)
_SDK_STATE = re.compile(r"^\[State\](\s+[\d.]{9}){9}", re.MULTILINE)  # a player's progress on the puzzle above
_DRAWING = "-=+|!*.:' \t–—" + "".join(map(chr, range(0x2500, 0x2580)))
_STROKE = re.compile("--|==|-\\+|[–—─━═]")
_DATE_OR_SIZE = re.compile(r"(4|9|16|25)x\1|(19|20)\d\d-\d\d-\d\d|\d\d\.\d\d\.(19|20)\d\d")
_ONE_MARK = re.compile(r"[| ]*([-_*])(?:\1|[| ])*")


def rows_and_titles(text: str) -> Iterator[Row | Title]:
    """Every line that is not blank, a comment or a rule."""
    text = _without_asides(text)
    lines = arrays.unwrap(text) if arrays.has_arrays(text) else enumerate((m[0] for m in _LINE.finditer(text)), 1)
    reader, after_gap = _LineReader(), False
    for line, content in lines:
        if not content.strip(" "):
            after_gap = True
        elif item := reader.read(line, content):
            yield item._replace(after_gap=True) if after_gap and isinstance(item, Row) else item
            after_gap = False


def _without_asides(text: str) -> str:
    """Blank out comments, and grids that only go with a puzzle. The other lines keep their numbers."""
    for marks, aside in ((("#", "/", "%"), _COMMENT), (('"',), _JSON_SOLUTION), (("[State]",), _SDK_STATE)):
        if any(mark in text for mark in marks):  # far quicker than the pattern, on the large files that have none
            text = aside.sub(lambda match: "\n" * match[0].count("\n"), text)
    return text


class _LineReader:
    """Reads line after line, and remembers the header of a data set."""

    def __init__(self) -> None:
        self.header: records.Header | None = None
        self.in_data_set = False  # a record has followed the header, so every line from here on is one

    def read(self, line: int, text: str) -> Row | Title | None:
        if mark := _ONE_MARK.fullmatch(text):
            return Row(line, mark[1] * text.count(mark[1]), Style.RULE)
        if _is_rule(text):
            return None
        words, style = split(text)
        if self.header and any(words) and self._is_record(self.header, text, words, style):
            self.in_data_set = True
            return Row(line, records.puzzle_in_column(line, words, self.header), Style.PACKED)
        if row := _row(line, words, style):
            return row
        if fields := records.long_fields(text):
            return Row(line, records.puzzle_among(line, text, fields), Style.PACKED)
        if is_title(text, words):
            if style is Style.SHEET and (header := records.header_of(words)):
                self.header, self.in_data_set = header, False
            return Title(line)
        raise _unreadable(line, words)

    def _is_record(self, header: records.Header, text: str, words: list[str], style: Style) -> bool:
        if self.in_data_set:
            return text.strip() != "```" and records.header_of(words) is None
        fits = style is Style.SHEET and len(words) >= header.width and not cells_of(words)
        return fits and (any(map(str.isdigit, words)) or not is_title(text, words))


def _is_rule(text: str) -> bool:
    """Whether a line is drawn. With dashes for empty cells, a dot or a star can only be a corner."""
    is_drawn = not text.strip(_DRAWING) and _STROKE.search(text) is not None
    return is_drawn and text.count(".") + text.count("*") <= len(text) // 3


def _row(line: int, words: list[str], style: Style) -> Row | None:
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
