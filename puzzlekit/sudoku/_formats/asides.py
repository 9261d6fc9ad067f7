"""What only goes with a board: comments, and JSON's other members."""

import re

from puzzlekit.sudoku._formats.records import PUZZLE_NAME
from puzzlekit.sudoku._formats.words import PLAIN

COMMENT = re.compile(r"\#(?!N/A|DIV/.!|VALUE!|REF!|NUM!|NULL!|NAME\?).*|/(?<!\S/)/.*|%(?<!\S%).*")
_PUZZLING = rf'[^"\n]{{0,600}}?{PLAIN}{{40}}|(?=[^"]{{15,19}}")[0-4.]*+[^"]{{0,4}}[0-4.]*"|[\w.]{{256}}"|[\w.]{{625}}"'
MEMBER = re.compile(
    rf""" "(?=[^"\n]{{1,40}}+"\s*:) (?i:
        (solution|answer|candidate|note|pencil_?mark)s?"\s*:\s* ("(\\.|[^"\\\n])*+" | \[[\d\s,\[\]]*+(?!"))
      | (?!{PUZZLE_NAME}")[^"]++"\s*:\s* (                               # under a key that does not name a puzzle:
            "(?!{_PUZZLING}) (\\.|[^"\\\n])*+"                          # a string that does not look like one,
          | \[\s*"(?!{_PUZZLING}) (?=[^"]*[a-z]) [^"]{{26}} [^\[\]]*+\]  # a list of such strings, too long for rows,
          | [\d.]{{5,39}}+(?![\d.])                                     # or a long number
    ))""",
    re.VERBOSE,
)


def without_members(text: str) -> str:
    """All lines keep their numbers."""
    return MEMBER.sub(lambda match: "\n" * match[0].count("\n"), text) if ":" in text else text
