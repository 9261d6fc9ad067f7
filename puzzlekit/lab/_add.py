"""Taking in an output that was made elsewhere."""

from dataclasses import dataclass
from pathlib import Path

from puzzlekit.lab._boards import read_clues
from puzzlekit.lab._scoreboard import Origin
from puzzlekit.lab._store import Store
from puzzlekit.sudoku._board import BoardLike, as_board
from puzzlekit.sudoku._output import read_output
from puzzlekit.sudoku._rules import format_score, require_valid_clues, score


@dataclass(frozen=True, repr=False, kw_only=True)
class Added:
    """An output's `score`, whether it `improved` on the store, and the `path` of the best output now."""

    score: float
    improved: bool
    path: Path

    def __repr__(self) -> str:
        verdict = "the new best, stored as" if self.improved else "not stored, as it is no better than"
        return f"{format_score(self.score)} points: {verdict} {self.path}"


def add(input: str | Path | BoardLike, output: str | Path | BoardLike, *, results: str | Path | None = None) -> Added:
    """Judge `output` as an answer to `input`, each a file or a board, and store it if it is the best so far.

    An output that breaks a rule raises `RuleError`, with the reason.
    """
    store = Store(results)
    clues = read_clues(input).only() if isinstance(input, str | Path) else as_board(input)
    require_valid_clues(clues)
    answer = read_output(output, clues) if isinstance(output, str | Path) else as_board(output)
    improved = store._keep(clues, answer, Origin("added"))
    return Added(score=score(clues, answer), improved=improved, path=store._path(clues))
