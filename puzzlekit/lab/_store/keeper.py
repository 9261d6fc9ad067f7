"""All the folders of a store, and which of them an answer belongs in."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from puzzlekit._core.problem import Problem, problem_of, problems
from puzzlekit._core.solver import identity_of, label_of
from puzzlekit._core.strategy import Strategy, StrategyLike
from puzzlekit._errors import InputError, StoreError
from puzzlekit._io.files import locked, read_if_there, reporting, write_atomically
from puzzlekit._io.names import plain_name, safe_name, short_hash
from puzzlekit._io.progress import notify
from puzzlekit._version import __version__
from puzzlekit.lab._inputs.folders import results_folder
from puzzlekit.lab._inputs.testcases import GET_THEM, OFFICIAL, identified, official_folder, testcases
from puzzlekit.lab._store.folder import STRATEGIES, Entry, OutputFolder, entry_for
from puzzlekit.lab._store.scoreboard import FORMAT, Origin, refuse_newer
from puzzlekit.lab._store.without_inputs import vouched_for

_IDENTITY = "identity.txt"


class Owner(NamedTuple):
    """Whose own best an answer is. The first strategy of a name gets the folder of that name, and others NAME@HASH."""

    label: str  # whose parameters do not count
    identity: str = ""  # if it is known


def origin_of_run(method: str, strategy: str, seed: int, seconds: float, steps: int, threads: int) -> Origin:
    return Origin(method, strategy, seed, round(seconds, 3), steps, threads, __version__)


class Keeper:
    """What `Store`, the commands and the experiments do with the store at `results`."""

    def __init__(self, results: str | Path | None) -> None:
        self.root = results_folder(results)
        self._marker = self.root / "format.txt"
        self._check_format()

    def offer(
        self, instance: Any, answer: Any, origin: Origin, owner: Owner | None = None, proved: bool = False
    ) -> bool:
        """Judge `answer`, store it where it is better, and tell whether it is the new best of all."""
        instance = identified(instance)
        folder = self.folder_for(instance)
        entry = entry_for(folder.problem, instance, answer, origin, proved=proved)
        try:
            with self._writing():
                is_best = folder.offer(instance, entry)
                if owner and folder.problem.graded:
                    own = self.folder_for(instance, owner)
                    if owner.identity and not (own.path.parent / _IDENTITY).exists():
                        write_atomically(own.path.parent / _IDENTITY, owner.identity)
                    own.offer(instance, entry)
                return not self._restore(instance, folder) and is_best
        except StoreError as error:
            raise StoreError(f"{error}. {_rescue(entry)}") from error

    def best(self, instance: Any, strategy: StrategyLike | None = None) -> Entry | None:
        """The best output, or `strategy`'s own. Where the former is lost, the best of the own bests stands in."""
        instance = identified(instance)
        folder = self.folder_for(instance, _owner(problem_of(instance), strategy))
        entry = folder.read(instance)
        return entry if strategy else self._better_own(instance, folder, entry) or entry

    def entries(self, suite: str, strategy: StrategyLike | None = None) -> list[Entry]:
        """The stored outputs of a suite, or of a problem's other instances, judged as far as their inputs are here."""
        places = {name: problem for problem in problems() for name in (*problem.suites, problem.folder)}
        if suite not in places:
            raise InputError(f"there is no suite {suite!r}: choose from {', '.join(places)}")
        folder = OutputFolder(self.root, places[suite], suite, self._folder_name(_owner(places[suite], strategy)))
        if strategy and (others := sorted(path.name for path in folder.path.parents[1].glob(f"{folder.strategy}@*"))):
            notify(f"Other strategies of this name have their own bests as {', '.join(others)}.")
        if folder.cases and (suite != OFFICIAL or official_folder()):
            return [entry for case in testcases(suite) if (entry := self.best(case, strategy))]
        entries = vouched_for(folder)
        if entries and suite == OFFICIAL:
            notify(
                "The outputs are valid boards and match their scoreboard. Whether they keep the clues could not be "
                f"checked, as the official inputs are not here: {GET_THEM}."
            )
        return entries

    def restore(self, entries: list[Entry], suite: str) -> None:
        """Write back those of the `entries` of a suite that came from an own best, if the store can be written."""
        for entry, case in ((e, c) for c in testcases(suite) for e in entries if e.row.board == c.name):
            folder = self.folder_for(case)
            if read_if_there(folder.file(case.name, case.digest)) != entry.text.encode():
                with suppress(StoreError), self._writing():
                    folder.mend(case)
                    self._restore(case, folder)

    def folder_for(self, instance: Any, owner: Owner | None = None) -> OutputFolder:
        """Where the output for an `identified` instance goes."""
        problem = problem_of(instance)
        is_case = instance.suite in problem.suites and instance.name in problem.suites[instance.suite].cases
        return OutputFolder(self.root, problem, instance.suite if is_case else problem.folder, self._folder_name(owner))

    def require_writable(self) -> None:
        """Fail now, rather than after the work, if nothing can be stored."""
        with self._writing(), tempfile.TemporaryFile(dir=self.root, buffering=0) as probe:
            probe.write(b"\n")

    def _folder_name(self, owner: Owner | None) -> str | None:
        if owner is None:
            return None
        name, folders = owner.label.partition(":")[0], self.root / STRATEGIES
        if not owner.identity:
            return name if any(folder.name == name for folder in folders.glob("*@*")) else safe_name(name)
        is_ours = read_if_there(folders / safe_name(name) / _IDENTITY) in (None, owner.identity.encode())
        return safe_name(name) + ("" if is_ours else f"@{short_hash(owner.identity)[:8]}")

    def _better_own(self, instance: Any, folder: OutputFolder, entry: Entry | None) -> Entry | None:
        """The best of the strategies' own bests, if it beats `entry`. It can only if a best output was lost."""
        best = entry
        for path in sorted((self.root / STRATEGIES).glob("*/")):
            own = OutputFolder(self.root, folder.problem, folder.suite, path.name)
            gap = best.row.empty if best else float("inf")
            if own.claimed_gap(instance) < gap and (found := own.read(instance)) and found.row.empty < gap:
                best = found
        return None if best is entry else best

    def _restore(self, instance: Any, folder: OutputFolder) -> bool:
        row = folder.scoreboard().rows.get(instance.digest)
        if entry := self._better_own(instance, folder, row and Entry(None, "", row)):
            folder.offer(instance, entry)
            notify(f"The best output for {instance.name} was restored from a strategy's own best.")
        return entry is not None

    @contextmanager
    def _writing(self) -> Iterator[None]:
        self._check_format()
        with locked(self.root), reporting("write in", self.root):
            if read_if_there(self._marker) is None:
                write_atomically(self._marker, f"{FORMAT}\n")
            yield

    def _check_format(self) -> None:
        refuse_newer((read_if_there(self._marker) or b"").decode(errors="replace").strip(), self._marker)
        problem = next(problems())
        OutputFolder(self.root, problem, OFFICIAL).scoreboard()  # a clone has this scoreboard but no marker


def _owner(problem: Problem, strategy: StrategyLike | None) -> Owner | None:
    """A name need not be that of a strategy that can run here: a program's will do."""
    if strategy is None or isinstance(strategy, str):
        return None if strategy is None else Owner(strategy)
    return Owner(label_of(problem, Strategy(strategy)), identity_of(Strategy(strategy)))


def _rescue(entry: Entry) -> str:
    """Put an answer that the store could not take in the system's temporary folder, and say how that went."""
    try:
        path = (
            Path(tempfile.gettempdir()) / f"puzzlekit-{plain_name(entry.row.board)}-{entry.row.output_sha256[:12]}.txt"
        )
        write_atomically(path, entry.text)
    except OSError:
        return "The new answer could not be saved in the temporary folder either."
    return f"The new answer is in {path}, for `puzzlekit add`."
