"""The store, as users see it."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from puzzlekit._core.problem import problem_of
from puzzlekit._core.reports import Impossible
from puzzlekit._core.strategy import StrategyLike
from puzzlekit._errors import InputError
from puzzlekit.lab._inputs.testcases import default_suite
from puzzlekit.lab._store.keeper import Keeper, Owner, origin_of_run
from puzzlekit.lab._store.scoreboard import COLUMNS

if TYPE_CHECKING:
    import pandas as pd

    from puzzlekit.sudoku import Result

_NUMBER_TYPES = {"score": float, "empty": int, "seconds": float, "steps": "Int64", "threads": "Int64"}


class Store:
    """The best output for each board or puzzle, and each strategy's own best, in `folder`: `results/` by default.

    An output is judged when it goes in and when it is read back, and only a strictly better one replaces it.
    Any number of processes may share a store. Trouble with the folder raises `StoreError`.

    Examples
    --------
    >>> store, board = pk.lab.Store(), pk.sudoku.generate(3)
    >>> store.add(pk.sudoku.solve(board)), store.best(board).empty
    (True, 0)
    """

    def __init__(self, folder: str | Path | None = None) -> None:
        self._keeper = Keeper(folder)
        self.folder = self._keeper.root

    def add(self, result: Result) -> bool:
        """Offer a run's board, and tell whether it is the new best.

        It also counts for its strategy's own best, unless the run was given a board to start from.
        """
        if not hasattr(result, "clues"):
            raise InputError("Store.add takes what pk.sudoku.solve returns; for any other answer there is pk.lab.add")
        return offer_result(self._keeper, result, own=result.trace["empty"][0] == result.clues.empty)

    def best(self, board: Any, strategy: StrategyLike | None = None) -> Any:
        """The best stored `Board`, or the best that `strategy` has found with any parameters; None if there is none.

        For a Trapezi puzzle it is a `Tiling`, or the text "nemoguce".
        """
        entry = self._keeper.best(problem_of(board).instance(board), strategy)
        return entry and (entry.text.strip() if isinstance(entry.answer, Impossible) else entry.answer)

    def scoreboard(self, suite: str | None = None, strategy: StrategyLike | None = None) -> pd.DataFrame:
        """A row for each stored output of one suite, by default that of `testcases()`, or of "boards" for the rest."""
        import pandas as pd

        rows = [entry.row.record() for entry in self._keeper.entries(suite or default_suite(), strategy)]
        return pd.DataFrame(rows, columns=list(COLUMNS)).astype(_NUMBER_TYPES)

    def __repr__(self) -> str:
        return f"<Store {self.folder}>"


def offer_result(keeper: Keeper, result: Result, *, own: bool) -> bool:
    origin = origin_of_run(result.method, result.strategy, result.seed, result.seconds, result.steps, result.threads)
    return keeper.offer(result.clues, result.board, origin, Owner(result.strategy, result.identity) if own else None)
