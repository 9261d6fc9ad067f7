"""How `puzzlekit solve` shows what it found."""

from pathlib import Path

from puzzlekit._io.files import printable
from puzzlekit.lab._batch import Outcome
from puzzlekit.lab._boards import Listed
from puzzlekit.lab._suites import CASES, SUITES, as_testcase
from puzzlekit.sudoku._board import Board
from puzzlekit.sudoku._rules import format_score

_HEADINGS = ("board", "order", "score", "empty", "method", "seconds", "best", "best empty", "")
_UNSOLVED_SHOWN = 10


class Table:
    """A line for each board as soon as it is done, a summary for each list, and a total for each whole suite."""

    def __init__(self, boards: list[Board]) -> None:
        names = [printable(board.name) for board in boards if not isinstance(board, Listed)]
        self._name_width = max(map(len, [_HEADINGS[0], *names]))
        self._shown: list[Outcome] = []

    def show(self, outcomes: list[Outcome]) -> None:
        """Print the outcomes of one file."""
        result, best, improved = outcomes[0]
        if isinstance(result.clues, Listed):
            print(summary(result.clues.origin, outcomes), flush=True)
            return
        if not self._shown:
            self._line(*_HEADINGS)
        self._shown += outcomes
        run = format_score(result.score), f"{result.empty:,}", printable(result.method), f"{result.seconds:.2f}"
        stored = (format_score(best.score), f"{best.empty:,}") if best else ("", "")
        notes = ["new best"] * improved + ["no completion exists"] * result.impossible
        self._line(printable(result.clues.name), result.clues.order, *run, *stored, ", ".join(notes))

    def close(self, store: Path) -> None:
        """Print the totals, and where the outputs are."""
        cases = {
            (case.suite, case.name): outcome for outcome in self._shown if (case := as_testcase(outcome.result.clues))
        }
        for suite, title in SUITES.items():
            if all((suite, name) in cases for name in CASES):
                print(_total(title, [cases[suite, name] for name in CASES]))
        if self._shown:
            print(f"The best outputs are in {store}")

    def _line(self, name: object, *cells: object) -> None:
        line = "{:<{width}}  {:>5}  {:>5}  {:>9}  {:<13}  {:>7}  {:>5}  {:>10}  {}"
        print(line.format(name, *cells, width=self._name_width).rstrip(), flush=True)


def summary(origin: str, outcomes: list[Outcome]) -> str:
    """One file's outcomes in a few lines, however many boards it holds."""
    results = [outcome.result for outcome in outcomes]
    if len(results) == 1:
        return printable(repr(results[0]))
    unsolved = [result for result in results if not result.solved]
    headline = f"{origin}: {len(results) - len(unsolved):,} of {len(results):,} boards completed"
    if impossible := sum(result.impossible for result in unsolved):
        headline += f", {impossible:,} proved to have no completion,"
    lines = [f"{headline} in {sum(result.seconds for result in results):.2f} s"]
    lines += [f"  {result!r}" for result in unsolved[:_UNSOLVED_SHOWN]]
    if len(unsolved) > _UNSOLVED_SHOWN:
        lines.append(f"  and {len(unsolved) - _UNSOLVED_SHOWN:,} more with cells left empty")
    return "\n".join(map(printable, lines))


def _total(title: str, outcomes: list[Outcome]) -> str:
    run = format_score(sum(outcome.result.score for outcome in outcomes), out_of=100)
    best = format_score(sum(outcome.best.score for outcome in outcomes if outcome.best), out_of=100)
    return f"Total for {title}: {run} of 100 in this run, {best} for the best outputs"
