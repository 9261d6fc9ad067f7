"""The store of best outputs."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from puzzlekit._errors import InputError, StoreError
from puzzlekit._io.files import locked, plain_name, reporting, safe_name, write_atomically
from puzzlekit._io.progress import notify
from puzzlekit._version import __version__
from puzzlekit.lab._boards import Listed
from puzzlekit.lab._folders import results_folder
from puzzlekit.lab._scoreboard import COLUMNS, FORMAT, Origin, Row, refuse_newer
from puzzlekit.lab._shelf import OTHER_BOARDS, STRATEGIES, Entry, Shelf, judged, read_if_there
from puzzlekit.lab._suites import OFFICIAL, SUITES, as_testcase
from puzzlekit.lab._testcases import GET_THEM, default_suite, official_folder, testcases
from puzzlekit.lab._without_inputs import vouched_for
from puzzlekit.sudoku._board import Board, BoardLike, as_board

if TYPE_CHECKING:
    import pandas as pd

    from puzzlekit.sudoku._result import Result
    from puzzlekit.sudoku._strategy import StrategyLike

_NUMBER_TYPES = {"score": float, "empty": int, "seconds": float, "steps": "Int64", "threads": "Int64"}


class Store:
    """The best output for each board, and each strategy's own best, in `folder`: `results/` by default.

    An output is judged when it goes in and when it is read back, and only a strictly better one replaces it.
    Any number of processes may share a store. Trouble with the folder raises `StoreError`.
    """

    def __init__(self, folder: str | Path | None = None) -> None:
        self.folder = results_folder(folder)
        self._check_format()

    def add(self, result: Result) -> bool:
        """Offer a run's board, and tell whether it is the new best.

        It also counts for its strategy's own best, unless the run was given a board to start from.
        """
        from_the_clues = not result._history or result._history[0][1] == result.clues.empty
        return self._add(result, own=from_the_clues)

    def best(self, board: BoardLike, strategy: StrategyLike | None = None) -> Board | None:
        """The best stored output for `board`, or the best that `strategy` has found, whatever its options."""
        clues, suite = _place(as_board(board))
        entry = self._shelf(suite, strategy).read(clues)
        return entry.board if entry else None

    def scoreboard(self, suite: str | None = None, strategy: StrategyLike | None = None) -> pd.DataFrame:
        """A row for each stored output of one suite, by default that of `testcases()`, or of "boards" for the rest."""
        import pandas as pd

        rows = [entry.row.record() for entry in self._entries(suite or default_suite(), strategy)]
        return pd.DataFrame(rows, columns=list(COLUMNS)).astype(_NUMBER_TYPES)

    def __repr__(self) -> str:
        return f"<Store {self.folder}>"

    def _add(self, result: Result, *, own: bool) -> bool:
        if isinstance(result.clues, Listed):
            return False
        effort = round(result.seconds, 3), result.steps, result.threads
        origin = Origin(result.method, result.strategy, result.seed, *effort, __version__)
        return self._keep(result.clues, result.board, origin, result.strategy if own else None)

    def _keep(self, board: Board, answer: Board, origin: Origin, strategy: str | None = None) -> bool:
        clues, suite = _place(board)
        entry, shelf = judged(clues, answer, origin), self._shelf(suite)
        try:
            with self._writing():
                is_best = shelf.offer(clues, entry)
                if strategy:
                    self._shelf(suite, strategy).offer(clues, entry)
                return not self._restore(clues, shelf) and is_best
        except StoreError as error:
            raise StoreError(f"{error}. {_rescue(entry)}") from error

    def _restore(self, clues: Board, shelf: Shelf) -> bool:
        """Bring back a best output that was lost, if a strategy's own best beats the one now on `shelf`."""
        restored = False
        for folder in sorted((self.folder / STRATEGIES).glob("*/")):
            own = Shelf(self.folder, shelf.suite, folder.name)
            if own.claimed_empty(clues) < shelf.claimed_empty(clues) and (entry := own.read(clues)):
                restored |= shelf.offer(clues, entry)
        if restored:
            notify(f"The best output for {clues.name} was restored from a strategy's own best.")
        return restored

    def _best_row(self, board: Board) -> Row | None:
        """What the scoreboard says of a board that has just been offered, and so judged."""
        clues, suite = _place(board)
        return self._shelf(suite).scoreboard().rows.get(clues.digest)

    def _path(self, board: Board) -> Path:
        clues, suite = _place(board)
        return self._shelf(suite).path(clues.name, clues.digest)

    def _entries(self, suite: str, strategy: StrategyLike | None) -> list[Entry]:
        """The stored outputs of a suite, judged as far as their inputs are at hand."""
        if suite not in (*SUITES, OTHER_BOARDS):
            raise InputError(f"there is no suite {suite!r}: choose from {', '.join(SUITES)}, {OTHER_BOARDS}")
        shelf = self._shelf(suite, strategy)
        if suite != OTHER_BOARDS and (suite != OFFICIAL or official_folder()):
            return [entry for clues in testcases(suite) if (entry := shelf.read(clues))]
        entries = vouched_for(shelf)
        if entries and suite == OFFICIAL:
            notify(
                "The outputs are valid boards and match their scoreboard. Whether they keep the clues could not be "
                f"checked, as the official inputs are not here: {GET_THEM}."
            )
        return entries

    def _shelf(self, suite: str, strategy: StrategyLike | None = None) -> Shelf:
        return Shelf(self.folder, suite, None if strategy is None else safe_name(_name_of(strategy)))

    @contextmanager
    def _writing(self) -> Iterator[None]:
        self._check_format()
        with locked(self.folder), reporting("write in", self.folder):
            if read_if_there(self._marker) is None:
                write_atomically(self._marker, f"{FORMAT}\n")
            yield

    def _require_writable(self) -> None:
        """Fail now, rather than after the work, if nothing can be stored."""
        with self._writing(), tempfile.TemporaryFile(dir=self.folder, buffering=0) as probe:
            probe.write(b"\n")

    @property
    def _marker(self) -> Path:
        return self.folder / "format.txt"

    def _check_format(self) -> None:
        refuse_newer((read_if_there(self._marker) or b"").decode(errors="replace").strip(), self._marker)
        for suite in (*SUITES, OTHER_BOARDS):  # a clone has a scoreboard but no marker
            self._shelf(suite).scoreboard()


def _place(board: Board) -> tuple[Board, str]:
    """`board` under the name that the store knows it by, and its suite."""
    testcase = as_testcase(board)
    return (testcase, testcase.suite) if testcase else (board, OTHER_BOARDS)


def _name_of(strategy: StrategyLike) -> str:
    """A strategy's name without its options. It need not be one that can run here: a program's name will do."""
    if not isinstance(strategy, str):
        from puzzlekit.sudoku._strategy import Strategy  # loads numba, which reading a store does without

        strategy = Strategy(strategy).name
    return strategy.partition(":")[0]


def _rescue(entry: Entry) -> str:
    """Put an answer that the store could not take in the system's temporary folder, and say how that went."""
    name = f"puzzlekit-{plain_name(entry.row.board)}-{entry.row.output_sha256[:12]}.txt"
    try:
        path = Path(tempfile.gettempdir()) / name
        write_atomically(path, str(entry.board))
    except OSError:
        return "The new answer could not be saved in the temporary folder either."
    return f"The new answer is in {path}, for `puzzlekit add`."
