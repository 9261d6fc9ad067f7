"""Records: a JSON object, a line of a table, or a line with more on it than cells. One rule reads them all:

take the one thing that is a board; drop full boards that complete it; otherwise refuse, and name the keys or columns.
"""

import itertools
import json
import re
from collections.abc import Iterator, Mapping
from typing import TypeAlias

from puzzlekit._io.names import shortened
from puzzlekit.sudoku._formats.cells import AREAS, PLAIN, Fault, Group, cell_of, cells_of, words_of
from puzzlekit.sudoku._formats.grids import Heading, Item, Row, completes, groups_in

Value: TypeAlias = Mapping[str, "Value"] | list["Value"] | str | float | None

PUZZLE_NAME = re.compile("(?i)(puzzle|quiz|quizze|question|problem|board|grid|sudoku|input)s?")
COMMENT = re.compile(r"\#(?!N/A|DIV/.!|VALUE!|REF!|NUM!|NULL!|NAME\?).*|/(?<!\S/)/.*|%(?<!\S%).*")
AS_ROWS = "write each board as an array of rows, or as one string, with no object or key for each cell"

_SEPARATORS = r"""\s,;:|="'()\[\]{}<>"""  # of the fields on a line that has no header
_NINE_DIGITS = re.compile("[0-9](?:(?: [0-9]){8}|(?:,[0-9]){8})")
_MAX_LINE = 16 * 2**20

_SOLUTION_NAME = re.compile("(?i)(solution|answer)s?")
_LEFT_OUT = re.compile("(?i)(solution|answer|candidate|note|pencil_?mark)s?")
_ROUNDED = re.compile(r"\d[.,]?\d*[eE]\+\d\d+")
_LOST = re.compile(rf"(?i){_ROUNDED.pattern}|#\S+|n/a|")  # what a spreadsheet leaves of a puzzle

_NO_CELLS = re.compile(rf"{COMMENT.pattern}|\+(?<![eE]\+)(?=\d)|\[(\d+,|,\d+)\]")  # a + before a digit; R's labels
# A drawn line, or a blank one. Dashes and bars alone may be a row of empty cells, which only its neighbours can tell.
_RULE = re.compile(r"(?![-| ]*+$)(?=[-=+|!*.:' \t–—\u2500-\u257f]++\Z).*?(--|==|- ?\+|[–—─━═]).*|[ ]*+")
# A number or two above a board, unlike the packed rows "234." and "12 34".
_NUMBERS = re.compile(r"\d{1,3}|\d\d?\.|\d\.0|(?![1-4]{2} [1-4]{2}$)[1-9]\d{0,6} [1-9]\d{0,3}", re.ASCII)
# What a title may hold, though it is mostly digits: 2024-03-01, 9x9, 640x480, 12:30. But 23.4.1987 is a row.
_DATE_OR_SIZE = re.compile(
    r"""(?<![\w.]) ( 20\d\d ([-/.]) \d\d?\2\d\d? | \d\d? ([-/.]) \d\d?\3 20\d\d | (4|9|16|25)x\4 )
        (T[\d:.+Z-]+)? (?![\w.]) | (?<![\w.]) \d{2,4}x\d{2,4} (?=[:\ ]) | \d\d?(:\d\d)+""",
    re.VERBOSE,
)
_QUOTED_CELLS = r'"[^"]{0,9}[\d.]{7}'  # a string that may be a damaged puzzle
# An assignment or a call, with fewer numbers than a row has.
_CODE = re.compile(rf"(?!(\D*+\d++){{9}}|.*{_QUOTED_CELLS}).*([A-Za-z\]] *:?=|[a-z]\()")
# Cells side by side. Letters count only in words long enough for a row that needs them, so that "Game" is a title.
_PACKED = re.compile(
    rf"""{PLAIN}++ | (?=.*\d) [\dA-Pa-p.x*_?-]{{9}} | [\dA-Pa-pXx.*_?·-]{{16,}}+
    | (?=.{{25}}$) (?!(?>.*?([a-wy])(?=.*\1)){{4}}) [\dA-Ya-y.*_?·-]{{25}}  # unlike words, rows hardly repeat
    | [\dA-Ya-y.*_?·-]{{200,}}+""",
    re.VERBOSE | re.ASCII,
)
# What is surely meant for a board, even if damaged, unlike a name or a checksum: as one word, and as many.
_ONE_LINE = re.compile(
    rf"""(?=.*[^*_-]) ( .*?{PLAIN}{{41}}.* | (?=(.{{79,83}}|.{{250,260}}|.{{620,630}})$) [\w.*?-]*+.?[\w.*?-]*+ )""",
    re.VERBOSE,
)
_MANY_CELLS = re.compile(
    rf"""(?! .{{0,30}}[a-z]{{2}}\ [a-z]{{2}} )  # prose
    (?: [^{_SEPARATORS}]{{0,5}}+ [{_SEPARATORS}] \ *+ ){{60}}
    | \[? (?: '? [^{_SEPARATORS}]{{8,25}}+ (?:\n|',\ ) ){{8}} (?<!\D{{80}})  # packed rows""",
    re.VERBOSE,
)

# Where an array or an object starts, unlike "[Puzzle]", "int[9, 9]" or a puzzle's "[rating]".
_OPENING = re.compile(
    r"""[\[{]\s*+( $ | [\[{"'|] | \w++\s*:\s*["'\[{\d] | np\. | array\( | ([^\s,;\]}]{1,24}+[,\s]++){3}[-\d._nN<]
                | (?<=\[)[-\d._]++,\s*+$ )
      | (?<!\w)\((\d++,\s*+){3} | (?<!\S)/\*""",
    re.VERBOSE | re.MULTILINE,
)
_TOKEN = re.compile(
    rf"""{COMMENT.pattern} | /\*[\s\S]*?\*/ | \.\.\.\n  # comments; with ... a line of MATLAB goes on
    | \[[^={{\n]{{0,40}}\]\ *= | \[[\w.*+]{{0,6}}(,\ ?[\w.*+]{{0,6}})?\](?!\s*[,\]])  # declared: [9], [N, N], [1..9]
    | (?P<key> "[^"\n]*+" | '[^'\n]*+' | [A-Za-z_]\w*+ ) \s*:
    | (?P<string> "(\\.|[^"\\\n])*+" | '(\\.|[^'\\\n])*+' )
    | (?P<open> [\[{{] ) | (?P<close> [\]}}] ) | (?<!\w)\( (?P<tuple> (\d++,\s*+){{3,}}+\d++ ) \)
    | (?P<words> [;|] | ((?!\.\.\.\n)[^{_SEPARATORS}\#%/]++(?![(:]) [\s,]*+)++ | <> ) | [\w.]++""",
    re.VERBOSE,
)


def record_of(pairs: list[tuple[str, Value]]) -> dict[str, Value]:
    """Keys with their values. A key that comes again gets a number, where `dict` would drop a value."""
    first = {key: number for number, (key, _) in reversed(list(enumerate(pairs)))}
    return {key if first[key] == number else f"{key} {number + 1}": value for number, (key, value) in enumerate(pairs)}


def read_record(line: int, members: Mapping[str, Value], path: str = "", *, is_table: bool = False) -> list[Group]:
    """The puzzle in a record, without its solution. A member may be a whole column of boards."""

    def boards_under(keys: list[str]) -> dict[str, list[Group]]:
        return {key: found for key in keys if (found := _boards_in(line, members[key], f"{path}/{key}", key in named))}

    named, solutions = (list(filter(name.fullmatch, members)) for name in (PUZZLE_NAME, _SOLUTION_NAME))
    found = boards_under([key for key in members if not _LEFT_OUT.fullmatch(key)]) or boards_under(solutions)
    boards = {key: "".join([group.values for group in groups]) for key, groups in found.items()}
    key = min(boards, key=lambda key: ("\0" not in boards[key], key not in named), default=None)
    if key not in named and ("\0" not in boards[key] if key is not None else not path):
        _require_no_loss(line, {name: value for name, value in members.items() if name in named or boards})
    if key is None:
        return []
    rivals = [name for name, other in boards.items() if other != boards[key] and not completes(other, boards[key])]
    # A table's header may choose among puzzles. But regions or a mask, which repeat values, make it another puzzle.
    if rivals and not (is_table and named == [key] and all(_has_no_repeats(found[name][0]) for name in rivals)):
        names = " and ".join(repr(shortened(name)) for name in [key, *rivals[:3]])
        raise Fault(line, f"{names} are not one puzzle and its solution; keep one puzzle a line or record, and no more")
    return found[key]


def _has_no_repeats(group: Group) -> bool:
    rows = (group.values[start : start + group.side].replace("\0", "") for start in range(0, group.side**2, group.side))
    return all(len(set(row)) == len(row) for row in rows)


def _require_no_loss(line: int, members: Mapping[str, Value]) -> None:
    """Refuse a record that has no board, or only a full one, if it once had a puzzle."""
    for key, value in members.items():
        if _ROUNDED.fullmatch(text := shortened(str(value), 24)):
            raise Fault(line, f"a spreadsheet has rounded the puzzle to {text!r}; import its column as text")
        if PUZZLE_NAME.fullmatch(key) or _LOST.fullmatch(text):
            advice = f"; in JSON, {AS_ROWS}" * isinstance(value, list | dict)
            raise Fault(line, f"{shortened(key)!r} has lost its puzzle, and holds {text!r}{advice}")


def _boards_in(line: int, value: Value, path: str, is_sure: bool) -> list[Group]:
    """The boards in a value. Unless it `is_sure` to hold some, what does not look like boards is passed over."""
    if isinstance(value, Mapping) and not all(map(str.isdecimal, value)):
        return read_record(line, value, path)
    # pandas numbers its items by keys. They are never joined as cells or rows, whose order the file may not keep.
    text, value = _text_of(value), list(value.values()) if isinstance(value, Mapping) else value
    if text is not None or not isinstance(value, list):
        groups = _boards_in_text(line, text or "", path, is_sure)
    else:
        found = [_boards_in(line, item, f"{path}/{number}", is_sure) for number, item in enumerate(value, 1)]
        kinds = {type(item) for item, groups in zip(value, found, strict=True) if groups} - {str}
        if lost := [number for number, item in enumerate(value) if not found[number] and type(item) in kinds]:
            raise Fault(line, f"{shortened(f'{path}/{lost[0] + 1}'[1:])!r} holds no board, unlike the items beside it")
        groups = list(itertools.chain.from_iterable(found))
    if sum(len(group.lines) for group in groups) == 2:  # a pair is a record too, if it is a puzzle and its solution
        values, area = "".join(group.values for group in groups), groups[0].side ** 2
        puzzle, answer = sorted([values[:area], values[area:]], key=lambda half: "\0" not in half)
        if puzzle != answer and completes(answer, puzzle):
            return [groups[0]._replace(values=puzzle, lines=[line])]
    return groups


def _text_of(value: Value) -> str | None:
    """A string, a row of cells, or a list of either, as the lines of a file."""
    if not isinstance(value, list):
        return None if isinstance(value, Mapping) else str(value)
    if {list, dict}.isdisjoint(map(type, value)):
        are_lines = all(
            type(item) is str and len(item) >= 4 and (item.isdecimal() or not cell_of(item)) for item in value
        )
        text = ("\n" if are_lines else ",").join(map(str, value))
        return text if are_lines or (text.count(",") < len(value) and "\n" not in text) else None
    rows = []
    for item in value:
        if (row := _text_of(item)) is None or "\n" in row or (not isinstance(item, list) and len(row) >= 16):
            return None
        rows += [row] * isinstance(item, list)  # beside arrays, a number or a word is no row
    return "\n".join(rows)


def _boards_in_text(line: int, text: str, path: str, is_sure: bool) -> list[Group]:
    if len(text) < 16 or _ROUNDED.fullmatch(text):
        return []
    lines, place = [text] if opens_value(text[:200].partition("\n")[0]) else text.splitlines(), shortened(path[1:])
    is_meant = _MANY_CELLS.match(text) or _ONE_LINE.fullmatch(lines[0][:1000])
    try:
        groups = list(groups_in(item for number, row in enumerate(lines, 1) for item in read_line(number, row)))
    except Fault as fault:
        if not (is_sure or is_meant or (lines == [text] and opens_value(text))):
            return []
        places = [f"in {place!r}"] * bool(path) + [f"at row {fault.line}"] * (len(lines) > 1)
        raise Fault(line, ", ".join([*places, fault.cause])) from None
    if is_meant and not groups:
        raise Fault(line, f"{place or 'the array'!r} has a board's size, but not its values; save the clues alone")
    return [group._replace(lines=[line] * len(group.lines)) for group in groups]


def opens_value(text: str) -> bool:
    """Whether an array, an object or a comment in /* */ starts in `text`, outside quotes and before any puzzle."""
    found = _OPENING.search(text, 0, 2**16) if "[" in text or "{" in text or "(" in text or "/*" in text else None
    before = text[: found.start()] if found else ""
    return bool(found) and before.count('"') % 2 == 0 and not re.search(rf"[\d.]{{16}}|{COMMENT.pattern}", before)


def _read_value(line: int, text: str) -> list[Item]:
    """The boards, or the one row, in JSON or in source code."""
    if (count := text.count("[") + text.count("{")) > 100_000 + len(text) // 18:  # a row of 9 takes 18 characters
        raise Fault(line, f"these {count:,} arrays and objects are too many for their size; write one puzzle a line")
    try:
        value: Value = json.loads(text, object_pairs_hook=record_of)
    except ValueError:
        value = _parse_code(_TOKEN.finditer(text))
    if isinstance(value, list) and (row := _text_of(value)) is not None and "\n" not in row and not opens_value(row):
        return read_line(line, row)
    groups = _boards_in(line, value, "", True)
    # Only a first line may describe the others, and it holds nothing like a damaged puzzle.
    if not groups and isinstance(value, Mapping) and (line > 1 or "[" in text or re.search(_QUOTED_CELLS, text)):
        raise Fault(line, f"this JSON holds no board; {AS_ROWS}")
    return [*groups]


def _parse_code(tokens: Iterator[re.Match[str]]) -> Value:
    """The value up to the next closing bracket, as Python, numpy, MATLAB, MiniZinc, C and the like write it."""
    members = {"": (items := list[Value]())}
    for token in itertools.takewhile(lambda token: token.lastgroup != "close", tokens):
        if token["key"]:
            items = members.setdefault(token["key"].strip("\"'"), [])
        elif token["string"]:
            items.append(token["string"][1:-1].replace("\\n", "\n"))
        elif token["open"] or token["tuple"]:
            items.append(_parse_code(tokens if token["open"] else _TOKEN.finditer(token["tuple"])))
        elif token["words"]:
            items += token["words"].replace(",", " ").split()
    if len(members) > 1:
        return {key: values[0] if len(values) == 1 else values for key, values in members.items() if values}
    if inner := [item for item in items if not isinstance(item, str)]:
        return inner[0] if len(inner) == 1 else items
    rows: list[Value] = [list(row) for is_end, row in itertools.groupby(items, (";", "|").__contains__) if not is_end]
    return rows[0] if len(rows) == 1 else rows


def read_line(line: int, text: str) -> list[Item]:
    """What a line holds: an array, a row, numbers, a puzzle among other things, or a title. A rule is nothing."""
    if _NINE_DIGITS.fullmatch(text):  # the commonest line by far
        return [Row(line, text[::2], False)]
    if opens_value(text):
        return _read_value(line, text)
    if len(text) > _MAX_LINE or (len(text) > 2**20 and max(map(text.count, ",;\t|")) > max(AREAS) + 1):
        raise Fault(line, "longer than the limit of 16 MiB for a line, or than the largest board; write one row a line")
    if _RULE.fullmatch(text := _NO_CELLS.sub("", text)):
        return []
    if quoted := re.fullmatch(r'\s*"([^"]*)"\s*', text):  # as a spreadsheet saves one column
        return read_line(line, quoted[1])
    if items := _read_cells(line, words := words_of(text)) or _read_fields(line, words, text):
        return items
    if len(text) < 2**16 and _is_title(text, words):
        return [Heading(line, text.strip())]
    word = shortened(next((word for word in words if not cell_of(word)), ""), 24)
    if re.fullmatch(r"[+-]?\d+([.,]\d*)?([eE][+-]?\d+)?", word):
        raise Fault(line, f"{word!r} is not a cell's value, which is a whole number from 0 to the side")
    raise Fault(line, f"{word!r} is neither a value nor a mark for empty. If the line is a title, start it with #")


def _read_cells(line: int, words: list[str]) -> list[Item]:
    """The row or the numbers that `words` make, if they are nothing but cells."""
    written = list(filter(None, words)) if len(words) < 4 else words
    if len(written) < 3 and _NUMBERS.fullmatch(" ".join(written)):
        return [Heading(line, str(int(float(word)))) for word in written]
    is_boxed = all(len(word) == len(written) and not re.fullmatch(r"\d\.0+|None", word) for word in written)
    if (len(written) == 1 or is_boxed) and _PACKED.fullmatch(cells := "".join(written)):  # 4..1, or 530 070 000
        return [] if _DATE_OR_SIZE.fullmatch(cells) else [Row(line, cells, True)]
    cells = cells_of(words)
    if len(cells) > 32 and len(cells) / 2 in AREAS:
        halves = {"left half": words[: len(words) // 2], "right half": words[len(words) // 2 :]}
        return [*read_record(line, {name: ",".join(half) for name, half in halves.items()})]
    is_prose = (len(cells) < 25 and re.search("[Q-WYq-wy]", cells)) or (len(cells) < 4 and re.search("[A-Za-z]", cells))
    return [Row(line, cells, False)] if cells and not is_prose else []


def _read_fields(line: int, words: list[str], text: str) -> list[Item]:
    """The puzzle on a line with other fields."""
    if not any(map(_MANY_CELLS.match, words)):
        words = [""] * (text[0] in ",;") + re.findall(f"[^{_SEPARATORS}]+", text[: 2**16])
    boards = [word for word in words if len(word) > 40 and (_MANY_CELLS.match(word) or _ONE_LINE.fullmatch(word))]
    boards = boards or list(filter(re.compile(r"(?=.*[\d.])[0-4.Xx*_?-]{16}").fullmatch, words))
    for board in boards:
        if not _PACKED.fullmatch(board) and not _MANY_CELLS.match(board):
            place = len(re.split("[^0-9A-Ya-y.*_?·-]" if len(board) > 500 else "[^0-9A-Pa-pXx.*_?·-]", board)[0])
            raise Fault(line, f"cell {place + 1} is {board[place]!r}, which is neither a value nor a mark for empty")
    if len(boards) == 1 and _PACKED.fullmatch(boards[0]) and boards[0].strip("123456789"):
        return [Row(line, boards[0], True)]  # the lines of a list share an alphabet
    fields = {
        f"field {number}": word for number, word in enumerate(words, 1) if word in boards or _LOST.fullmatch(word)
    }
    return [*read_record(line, fields)] if boards else []


def _is_title(text: str, fields: list[str]) -> bool:
    """Whether a line is surely prose or code. One that may be a damaged row or puzzle is not."""
    if _CODE.match(text[:200]):
        return True
    words = re.split(r"""[\s,;:|"'()\[\]{}]+""", _DATE_OR_SIZE.sub("date", text[:200]))
    words = [word for word in words if word.strip("-=*_~")]
    for word in words:
        marks = len(re.findall(PLAIN, word))
        is_long = marks >= 7 or ".." in word.rstrip(".") or len(words) == 1 < len(word) - 2
        if marks > 0.6 * len(word) and is_long and re.search(r"[\d.]", word):
            return False
    numbers = [word for word in words if cell_of(word) and not word.isalpha()]  # "a" and "I" are words too
    is_row = (len(numbers) >= 3 and 2 * len(numbers) > len(words)) or sum(len(word) == 1 for word in words) > 12
    is_sheet = "" in fields and any(map(str.isdecimal, fields[2:]))  # a spreadsheet's title keeps to its first cells
    has_letters = re.search(r"[^\W\d_]|\ufffd", text)
    return not (is_row or is_sheet or _LOST.fullmatch(text)) and bool(
        has_letters or not re.search(r"\d", " ".join(words))
    )
