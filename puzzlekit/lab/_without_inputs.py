"""What can be checked of stored outputs whose inputs are not at hand. Nothing is written."""

from puzzlekit._errors import InputError, RuleError
from puzzlekit._io.progress import notify
from puzzlekit.lab._scoreboard import Row
from puzzlekit.lab._shelf import Entry, Shelf, read_if_there, sha256
from puzzlekit.lab._suites import CASES, OFFICIAL
from puzzlekit.sudoku._cells import order_of
from puzzlekit.sudoku._output import parse_output
from puzzlekit.sudoku._rules import clashes, points


def vouched_for(shelf: Shelf) -> list[Entry]:
    """The outputs that are valid boards and the very files that the scoreboard describes. The rest are reported."""
    rows, damaged = shelf.scoreboard()
    if damaged:
        notify(f"{shelf.scoreboard_path} is damaged. Its lost rows come back when their inputs are next at hand.")
    entries = []
    for row in rows.values():
        if shelf.suite == OFFICIAL and (row.board not in CASES or CASES[row.board].sha256 != row.input_sha256):
            notify(f"{shelf.scoreboard_path} has a row for {row.board!r} that is not for an official input.")
            continue
        path = shelf.path(row.board, row.input_sha256)
        try:
            entries.append(_checked(read_if_there(path), row, shelf.suite))
        except (InputError, RuleError) as error:
            notify(f"{path} is left out: {error}.")
    described = {shelf.path(row.board, digest) for digest, row in rows.items()}
    for path in sorted(set(shelf.folder.glob("*.txt")) - described):
        notify(f"{path} is left out: it has no row in the scoreboard, and cannot be judged without its input.")
    return entries


def _checked(data: bytes | None, row: Row, suite: str) -> Entry:
    if data is None:
        raise RuleError("it is gone")
    if sha256(data) != row.output_sha256:
        raise RuleError("it is not the file that the scoreboard describes, and cannot be judged without its input")
    order = CASES[row.board].order if suite == OFFICIAL else order_of(data.count(b"\n"))
    board = parse_output(data, order**2)
    if found := clashes(board):
        raise RuleError(str(found[0]))
    if suite == OFFICIAL:
        row = row._replace(score=points(order**4 - CASES[row.board].clues, board.empty))
    return Entry(board, row._replace(empty=board.empty))
