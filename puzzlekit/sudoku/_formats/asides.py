"""Blanks out what only goes with a board: comments, and JSON's other members. All lines keep their numbers."""

import re

from puzzlekit.sudoku._formats.records import PUZZLE_NAME
from puzzlekit.sudoku._formats.words import PLAIN

COMMENT = re.compile(r"#(?!N/A|DIV/.!|VALUE!|REF!|NUM!|NULL!|NAME\?).*|/(?<!\S/)/.*|%(?<!\S%).*")
_BLOCK_COMMENT = re.compile(r"/\*(?<![\w/.]/\*)[^*]*+(\*(?!/)[^*]*+)*+(\*/)?")
_PUZZLING = rf'[^"\n]{{0,600}}?{PLAIN}{{40}}|(?=[^"]{{15,19}}")[0-4.]*+[^"]{{0,4}}[0-4.]*"|[\w.]{{256}}"|[\w.]{{625}}"'
_MEMBER = re.compile(
    rf""" "(?=[^"\n]{{1,40}}+"\s*:) (
        (solution|answer)s?"\s*:\s* ("[^"\n]*" | \[[\d\s,\[\]]*+)
      | (?!{PUZZLE_NAME}")[^"]++"\s*:\s* (                               # under a key that does not name a puzzle:
            "(?!{_PUZZLING}) (\\.|[^"\\\n])*+"                          # a string that does not look like one,
          | \[\s*"(?!{_PUZZLING}) (?=[^"]*[a-z]) [^"]{{26}} [^\[\]]*+\]  # a list of such strings, too long for rows,
          | [\d.]{{5,39}}+(?![\d.])                                     # or a long number
    ))""",
    re.IGNORECASE | re.VERBOSE,
)


def without_members(text: str) -> str:
    return _MEMBER.sub(_line_ends, text) if ":" in text else text  # far quicker than the pattern, where it has none


def without_comments(text: str) -> str:
    """For arrays, where a comment may also be C's."""
    return _BLOCK_COMMENT.sub(_line_ends, COMMENT.sub("", text))


def _line_ends(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n")
