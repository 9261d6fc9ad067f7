"""Boards × strategies × seeds: run what is missing, and save each run as it ends."""

import time
from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from puzzlekit._core.budget import Budget
from puzzlekit._core.checks import require_extra, whole_number
from puzzlekit._core.machine import cores
from puzzlekit._errors import Interrupted
from puzzlekit._io.files import plain_name
from puzzlekit._io.progress import notify, progress_bar
from puzzlekit.lab._boards import Sources
from puzzlekit.lab._experiments import cache, tables
from puzzlekit.lab._experiments.experiment import POINT_COLUMNS, RUN_COLUMNS, Experiment
from puzzlekit.lab._experiments.fingerprint import short_hash
from puzzlekit.lab._experiments.job import Job, Outcome
from puzzlekit.lab._experiments.local import run_locally
from puzzlekit.lab._experiments.plan import Plan, Strategies, make_plan
from puzzlekit.lab._store import Store

DEFAULT_STRATEGIES = ("search", "auto")

_SAVE_EVERY = 30.0  # seconds between two writings of the tables; each run goes to the cache at once


def compare(
    boards: Sources | None = None,
    strategies: Strategies = DEFAULT_STRATEGIES,
    *,
    seconds: float | None = None,
    steps: int | None = None,
    seeds: int | Iterable[int] = 3,
    threads: int = 1,
    jobs: int | None = None,
    name: str | None = None,
    force: bool = False,
    scheduler: Any = None,
    results: str | Path | None = None,
    progress: bool = True,
) -> Experiment:
    """Run each of `strategies` on each of `boards` with each seed, for `seconds` (10 by default) or `steps`.

    `boards` are boards, arrays or paths; by default the ten testcases. A strategy is whatever `pk.sudoku.solve` takes,
    or a `pk.lab.grid`. `seeds` is a count or a list. `jobs` runs go at once, by default as many as the cores have room
    for: on this machine, or on the Dask cluster of `scheduler`, an address or a client.

    A run that has been done before with the same code is not done again, unless `force` is set. One that fails scores
    0, with its reason in `runs["error"]`. The experiment is saved in `results` as `name`, and better outputs go to the
    store. Ctrl-C raises `Interrupted`, whose `result` is the experiment so far.
    """
    budget = Budget(seconds, steps, threads)
    jobs = None if jobs is None else whole_number("jobs", jobs, 1)
    if scheduler is not None:
        require_extra("cluster", "distributed", "running on a Dask cluster")
    plan = make_plan(boards, strategies, seeds, budget)
    record = _Record(plan, tables.folder_of(_default_name(plan) if name is None else name, results))
    try:
        missing = plan.jobs if force else record.recall()
        if missing:
            record.store._require_writable()
            _run(record, _start(missing, jobs, scheduler), progress)
        return record.save()
    except KeyboardInterrupt:
        raise Interrupted(record.save()) from None
    except ConnectionError:
        record.save()
        raise


def _default_name(plan: Plan) -> str:
    """The same for the same runs, whatever their order."""
    names = sorted({job.labels["strategy"].partition(":")[0] for job in plan.jobs})
    return f"{plain_name('+'.join(names)[:32])}-{short_hash(*sorted(job.key for job in plan.jobs))[:8]}"


def _start(jobs: list[Job], at_once: int | None, scheduler: Any) -> Generator[list[tuple[Job, Outcome]], None, None]:
    if scheduler is not None:
        from puzzlekit.lab._experiments.cluster import run_on_cluster

        return run_on_cluster(jobs, at_once, scheduler)
    threads = jobs[0].threads
    at_once = min(at_once or max(1, cores() // threads), len(jobs))
    if at_once * threads > cores():
        notify(f"jobs × threads is {at_once * threads}, more than the {cores()} cores: the timing will not be fair.")
    return run_locally(jobs, at_once)


def _run(record: "_Record", batches: Generator[list[tuple[Job, Outcome]], None, None], progress: bool) -> None:
    next_save, total = time.monotonic() + _SAVE_EVERY, len(record.plan.jobs)
    with closing(batches), progress_bar("compare", progress) as bar:
        for ended in batches:
            record.add(ended)
            bar.show(len(record.outcomes) / total, f"{len(record.outcomes)} of {total} runs")
            if ended and time.monotonic() > next_save:
                record.save()
                next_save = time.monotonic() + _SAVE_EVERY


class _Record:
    """The runs of a plan that have ended, in memory and on disk."""

    def __init__(self, plan: Plan, folder: Path) -> None:
        tables.require_savable(folder)
        self.plan, self.folder = plan, folder
        self.outcomes: dict[str, Outcome] = {}
        self.store = Store(folder.parents[1])
        self._unsaved: list[tuple[Job, Outcome]] = []  # so that Ctrl-C in the middle of a write loses nothing
        self._other_sources: set[str] = set()

    def recall(self) -> list[Job]:
        """Take in the runs that have been done before, and give the other jobs."""
        for job in self.plan.jobs:
            if outcome := cache.recall(self.folder.parent, job):
                self.outcomes[job.key] = outcome
        return [job for job in self.plan.jobs if job.key not in self.outcomes]

    def add(self, ended: list[tuple[Job, Outcome]]) -> None:
        """Take in runs that have just ended."""
        self._unsaved += ended
        while self._unsaved:
            job, outcome = self._unsaved[-1]
            if outcome.result is not None:
                self.store.add(replace(outcome.result, clues=job.board))
                self._remember(job, outcome)
            self.outcomes[job.key] = outcome._replace(result=None)
            self._unsaved.pop()

    def _remember(self, job: Job, outcome: Outcome) -> None:
        source = outcome.facts["source"]
        if source == self.plan.source:
            cache.remember(self.folder.parent, job, outcome)
        elif source not in self._other_sources:
            self._other_sources.add(source)
            notify("A worker's puzzlekit differs from this one, so its runs are not cached: update and restart it.")

    def save(self) -> Experiment:
        """Write the tables, and give them."""
        self.add([])
        ended = [(job, self.outcomes[job.key]) for job in self.plan.jobs if job.key in self.outcomes]
        runs = _table([job.labels | outcome.facts for job, outcome in ended], RUN_COLUMNS)
        points = _table([(job.key, *point) for job, outcome in ended for point in outcome.trace], POINT_COLUMNS)
        experiment = Experiment(self.folder.name, runs, points)
        if ended:
            tables.save(experiment, self.folder, {job.key for job in self.plan.jobs})
        return experiment


def _table(rows: list[Any], kinds: dict[str, str]) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=list(kinds), dtype=object).astype(kinds)
    return table.fillna({column: "" for column, kind in kinds.items() if kind == "str"})
