"""The store in `results/`: which folder an output belongs in, and when it replaces the one that is there."""

from __future__ import annotations

import math
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from puzzlekit._core.driver import Run
from puzzlekit._core.problem import Answer, Impossible, Instance, Problem, problem_of, problems
from puzzlekit._core.strategy import Strategy, StrategyLike, identity_of, label_of
from puzzlekit._errors import InputError, StoreError
from puzzlekit._io.files import locked, read_if_there, write_atomically
from puzzlekit._io.names import plain_name, safe_name, short_hash
from puzzlekit._io.progress import notify
from puzzlekit._version import __version__
from puzzlekit.lab._folder import FORMAT, Entry, Folder, Row, folder_at, judged, refuse_newer
from puzzlekit.lab._testcases import (
    GET_THEM,
    OFFICIAL,
    default_suite,
    identified,
    official_folder,
    results_folder,
    suite_named,
    testcases,
)

if TYPE_CHECKING:
    import pandas as pd

_OF_ALL = Path()  # as `own`, the bests of all; a strategy's own are under strategies/NAME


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
        self.folder = results_folder(folder)
        self._check_format()

    def __repr__(self) -> str:
        return f"<Store {self.folder}>"

    def add(self, result: Run) -> bool:
        """Offer a run's board, and tell whether it is the new best.

        It also counts for its strategy's own best, unless the run was given a board to start from.
        """
        if not isinstance(result, Run):
            raise InputError("Store.add takes the result of a run; for any other answer there is pk.lab.add")
        is_own = result.points[0].gap == problem_of(result.instance).gap(result.instance)
        return self._add_run(result, result.strategy if is_own else None)

    def best(self, board: object, strategy: StrategyLike | None = None) -> Answer:
        """The best stored `Board`, or the best that `strategy` has found with any parameters; None if there is none.

        For a Trapezi puzzle it is a `Tiling`, or the text "nemoguce".
        """
        instance = identified(problem_of(board).instance(board))
        entry = self._best(instance, self._folder_for(instance, self._own(problem_of(board), strategy)))
        return entry and (entry.text.strip() if isinstance(entry.answer, Impossible) else entry.answer)

    def scoreboard(self, suite: str | None = None, strategy: StrategyLike | None = None) -> pd.DataFrame:
        """A row for each stored output of one suite, by default that of `testcases()`, or of "boards" for the rest."""
        import pandas as pd

        rows = [entry.row for entry in self._entries(suite or default_suite(), strategy)]
        numbers = {"score": float, "empty": int, "seconds": float, "steps": "Int64", "threads": "Int64"}
        return pd.DataFrame(rows, columns=Row._fields).astype(numbers).sort_values("board", ignore_index=True)

    def history(self, suite: str | None = None, strategy: StrategyLike | None = None) -> pd.DataFrame:
        """A row for each gain of a suite's stored bests, or of `strategy`'s own, oldest first.

        Returns
        -------
        DataFrame
            When it was `finished`, in UTC; the `board`, `strategy`, `method`, `score` and `empty` cells; the suite's
            `total` after it; and the `seconds_spent` on the suite until then, runs without a gain included.
        """
        problem = _problem_with(suite := suite or default_suite())
        return folder_at(self.folder, self._own(problem, strategy) / suite, problem).gains()

    # Writing

    def _require_writable(self) -> None:
        """Fail now, rather than after the work, if nothing can be stored."""
        with locked(self.folder), tempfile.TemporaryFile(dir=self.folder, buffering=0) as probe:
            probe.write(b"\n")

    def _add_run(self, run: Run, label: str | None, spent: float | None = None) -> bool:
        """Offer a run's answer, or else its proof where that is an answer."""
        answer, method = (run.proof, run.strategy) if run.answer is None else (run.answer, run.method)
        if run.answer is None and not (run.proof and problem_of(run.instance).impossible_text):
            return False
        how = Row(
            method=method,
            strategy=run.strategy,
            seed=run.seed,
            seconds=round(run.seconds, 3),
            steps=run.steps,
            threads=run.threads,
            version=__version__,
        )
        return self._offer(run.instance, judged(run.instance, answer, how, proved=True), label, run.identity, spent)

    def _offer(
        self, instance: Instance, entry: Entry, label: str | None, identity: str, spent: float | None = None
    ) -> bool:
        """Store `entry` where it is better, and tell whether it is the new best of all.

        It also counts for the own best of any `label`. A run that has `spent` seconds since it was last offered goes
        into the history even without a gain.
        """
        instance = identified(instance)
        try:
            with locked(self.folder):
                self._check_format()
                self._mark(Path("format.txt"), f"{FORMAT}\n")
                is_best = self._keep(instance, entry, _OF_ALL, spent)
                if label and problem_of(instance).graded:
                    self._mark((own := self._own_named(label, identity)) / "identity.txt", identity)
                    self._keep(instance, entry, own, spent)
        except StoreError as error:
            raise StoreError(f"{error}. {_rescue(entry)}") from error
        return is_best

    def _keep(self, instance: Instance, entry: Entry, own: Path, spent: float | None) -> bool:
        folder = self._folder_for(instance, own)
        if is_gain := _gap(entry) < _gap(self._best(instance, folder, repair=True)):
            folder.put(instance, entry)
        if is_gain or spent:
            folder.note(instance.name, entry.row, (entry.row.seconds if spent is None else spent) or 0.0, is_gain)
        return is_gain

    def _mark(self, place: Path, text: str) -> None:
        if text and not (self.folder / place).exists():
            write_atomically(self.folder / place, text)

    def _check_format(self) -> None:
        marker = self.folder / "format.txt"
        refuse_newer((read_if_there(marker) or b"").decode(errors="replace").strip(), marker)
        folder_at(self.folder, Path(OFFICIAL), next(problems()))  # a clone has this scoreboard but no marker

    # Reading. Whoever asks for `repair` holds the lock.

    def _best(self, instance: Instance, folder: Folder, *, repair: bool = False) -> Entry | None:
        """The output in `folder`. Where the best of all was lost, the best of the own bests stands in."""
        best = stored = folder.read(instance, repair=repair)
        for path in () if folder.is_own else sorted(self.folder.glob("strategies/*/")):
            other = self._folder_for(instance, path.relative_to(self.folder))
            if (row := other.rows.get(instance.digest)) and row.empty < _gap(best):
                best = min(best, other.read(instance, repair=repair), key=_gap)
        if repair and best is not stored:
            folder.put(instance, best)
            notify(f"The best output for {instance.name} was restored from a strategy's own best.")
        return best

    def _entries(self, suite: str, strategy: StrategyLike | None, *, repair: bool = False) -> list[Entry]:
        """The stored outputs of a suite, or of a problem's other instances, judged as far as their inputs are here."""
        own = self._own(problem := _problem_with(suite), strategy)
        if others := sorted(path.name for path in self.folder.glob(f"{own}@*")):
            notify(f"Other strategies of this name have their own bests as {', '.join(others)}.")
        folder = folder_at(self.folder, own / suite, problem)
        if suite != problem.folder and (suite != OFFICIAL or official_folder()):
            return [entry for case in testcases(suite) if (entry := self._best(case, folder, repair=repair))]
        if (entries := list(folder.without_inputs())) and suite == OFFICIAL:
            notify(
                "The outputs are valid boards and match their scoreboard. Whether they keep the clues could not be "
                f"checked, as the official inputs are not here: {GET_THEM}."
            )
        return entries

    # Where things are

    def _folder_for(self, instance: Instance, own: Path = _OF_ALL) -> Folder:
        problem = problem_of(instance)
        is_case = instance.suite in problem.suites and instance.name in problem.suites[instance.suite].cases
        return folder_at(self.folder, own / (instance.suite if is_case else problem.folder), problem)

    def _own(self, problem: Problem, strategy: StrategyLike | None) -> Path:
        """A name need not be that of a strategy that can run here: a program's or a label will do."""
        if strategy is None or isinstance(strategy, str):
            return _OF_ALL if strategy is None else self._own_named(strategy, "")
        return self._own_named(label_of(problem, Strategy(strategy)), identity_of(Strategy(strategy)))

    def _own_named(self, label: str, identity: str) -> Path:
        """Parameters do not count. The first strategy of a name gets the folder of that name, and others NAME@HASH."""
        name = label.partition(":")[0]
        if not identity and name in {path.name for path in self.folder.glob("strategies/*@*")}:
            return Path("strategies", name)
        first = Path("strategies", safe_name(name))
        is_first = not identity or read_if_there(self.folder / first / "identity.txt") in (None, identity.encode())
        return first if is_first else Path(f"{first}@{short_hash(identity)[:8]}")


def _problem_with(suite: str) -> Problem:
    """The problem that has this suite, or keeps its other instances under this name."""
    return next((problem for problem in problems() if problem.folder == suite), None) or suite_named(suite)[0]


def _rescue(entry: Entry) -> str:
    """Put an answer that the store could not take in the system's temporary folder, and say how that went."""
    with suppress(OSError):
        path = Path(
            tempfile.gettempdir(), f"puzzlekit-{plain_name(entry.row.board)}-{entry.row.output_sha256[:12]}.txt"
        )
        write_atomically(path, entry.text)
        return f"The new answer is in {path}, for `puzzlekit add`."
    return "The new answer could not be saved in the temporary folder either."


def _gap(entry: Entry | None) -> float:
    return entry.row.empty if entry else math.inf
