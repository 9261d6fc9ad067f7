"""What can be checked of stored outputs whose inputs are not at hand. Nothing is written."""

from puzzlekit._core.scores import points
from puzzlekit._errors import InputError, RuleError
from puzzlekit._io.files import read_if_there
from puzzlekit._io.progress import notify
from puzzlekit.lab._store.folder import Entry, OutputFolder, sha256
from puzzlekit.lab._store.scoreboard import Row


def vouched_for(folder: OutputFolder) -> list[Entry]:
    """The outputs that are valid and the very files that the scoreboard describes. The rest are reported."""
    rows, damaged = folder.scoreboard()
    if damaged:
        notify(f"{folder.scoreboard_path} is damaged. Its lost rows come back when their boards are next solved.")
    entries, paths = [], {digest: folder.file(row.board, digest) for digest, row in rows.items()}
    for digest, row in rows.items():
        try:
            entries.append(_checked(folder, read_if_there(paths[digest]), row))
        except (InputError, RuleError) as error:
            notify(f"{paths[digest]} is left out: {error}.")
    for path in sorted(set(folder.path.glob("*.txt")).difference(paths.values())):
        notify(f"{path} is left out: it has no row in the scoreboard, and cannot be judged without its input.")
    return entries


def _checked(folder: OutputFolder, data: bytes | None, row: Row) -> Entry:
    case = folder.cases.get(row.board)
    if folder.cases and not (case and row.input_sha256.startswith(case.digest)):
        raise RuleError("its row is not for an official input")
    if data is None:
        raise RuleError("it is gone")
    if sha256(data) != row.output_sha256:
        raise RuleError("it is not the file that the scoreboard describes, and cannot be judged without its input")
    gap = folder.problem.gap_in(data, case.size if case else None)
    return Entry(None, data.decode(), row._replace(empty=gap, score=points(case.gap, gap) if case else row.score))
