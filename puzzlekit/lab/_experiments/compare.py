"""Boards × strategies × seeds: run what is missing, and save each run as it ends."""

from __future__ import annotations

import functools
import itertools
import time
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

from puzzlekit._core.checks import whole_number
from puzzlekit._core.driver import Run
from puzzlekit._core.signals import reliable_interrupts
from puzzlekit._errors import Interrupted
from puzzlekit._io.names import count, plain_name, short_hash
from puzzlekit._io.progress import notify, progress_bar
from puzzlekit.lab._experiments import cache, files
from puzzlekit.lab._experiments.columns import (
    MISSING_COLUMNS,
    POINT_COLUMNS,
    RUN_COLUMNS,
    Tables,
    record_table,
    table_of,
)
from puzzlekit.lab._experiments.executors import ClusterExecutor, Executor, LocalExecutor
from puzzlekit.lab._experiments.experiment import Experiment
from puzzlekit.lab._experiments.plan import Plan, Strategies, make_plan
from puzzlekit.lab._experiments.worker import Job, JobResult, this_machine
from puzzlekit.lab._inputs import Sources
from puzzlekit.lab._store import Store

_SAVE_EVERY = 30.0  # seconds between two writings of the tables; each run goes to the cache at once


def compare(
    boards: Sources | None = None,
    strategies: Strategies | None = None,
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
    """Run each strategy on each board or puzzle with each seed. Better answers go to the store.

    Parameters
    ----------
    boards
        Boards or puzzles of one kind, as objects, text, files or folders; by default the ten testcases.
    strategies
        Names, functions, `Strategy` objects and grids; by default search and auto, or for Trapezi auto and plain.
    seconds, steps
        Each run's budget; 10 seconds by default.
    seeds
        A count, or a list.
    threads, jobs
        The threads of each run, and how many runs go at once: by default as many as the cores have room for.
    name, results
        What to save the experiment as, and in which store.
    force
        Also redo the runs that could be reused, to measure them again.
    scheduler
        The address or the client of a Dask cluster to run on.

    Returns
    -------
    Experiment
        Runs that failed or were late are reported on standard error. After Ctrl-C it is in `Interrupted.result`.

    Examples
    --------
    >>> experiment = pk.compare(pk.sudoku.generate(3), ["greedy", "anneal"], steps=10**6, seeds=2)
    >>> len(experiment.runs)
    4
    """
    plan = make_plan(boards, strategies, seeds, (seconds, steps, threads))
    return run_plan(plan, name, jobs=jobs, force=force, scheduler=scheduler, results=results, progress=progress)


def run_plan(
    plan: Plan,
    name: str | None,
    *,
    jobs: int | None,
    force: bool,
    scheduler: Any,
    results: str | Path | None,
    progress: bool,
) -> Experiment:
    machine = this_machine(*plan.jobs[0].problem)
    folder = files.folder_of(_default_name(plan, machine.columns["source"]) if name is None else name, results)
    settings = machine, plan.jobs, None if jobs is None else whole_number("jobs", jobs, 1)
    executor = LocalExecutor(*settings) if scheduler is None else ClusterExecutor(*settings, scheduler)
    with reliable_interrupts(), executor.closing:
        files.require_savable(folder)
        runs = _Runs(plan, folder)
        try:
            with executor.closing:
                if force:
                    runs.forget()
                runs.recall(executor)
                runs.do_the_rest(executor, progress)
            return runs.finish()
        except KeyboardInterrupt:
            raise Interrupted(runs.finish()) from None
        except ConnectionError:
            runs.finish()
            raise


def _default_name(plan: Plan, source: str) -> str:
    """The same for the same jobs, whatever their order."""
    names = sorted({label.partition(":")[0] for label in plan.strategies})
    return f"{plain_name('+'.join(names)[:32])}-{short_hash(source, *sorted(job.key for job in plan.jobs))[:8]}"


class _Runs:
    """The runs of a plan that have ended, in memory and on disk."""

    def __init__(self, plan: Plan, folder: Path) -> None:
        self.plan, self.folder, self.store = plan, folder, Store(folder.parents[1])
        instances = {job.instance.digest: job.instance for job in plan.jobs}
        self._inputs = {digest: instance.as_input() for digest, instance in instances.items()}
        self._results: dict[str, JobResult] = {}  # one that still has its run is not yet in the store and the cache
        self._cut_short: dict[str, Run | None] = {}
        self._hints: dict[str, tuple[str, ...]] = {}  # at most one for each strategy

    def forget(self) -> None:
        """Drop the earlier runs at once, so that none can stand in for a new one that is cut short."""
        for job in self.plan.jobs:
            cache.forget(self.folder.parent, job.key)

    def recall(self, executor: Executor) -> None:
        """Take in the runs that were done as they would be now."""
        machines, state_of = executor.machines(), functools.cache(cache.state_of)
        for job in self.plan.jobs:
            run = (saved := cache.recall(self.folder.parent, job.key)) and JobResult(*saved)
            conditions = (machine.conditions(job, crowding) for machine, crowding in machines)
            if run and run.conditions in conditions and all(state_of(one) == was for one, was in run.reads.items()):
                self._results[job.key] = run
        if reused := len(self._results):
            notify(f"Reused {reused:,} of {count(len(self.plan.jobs), 'run')}, as nothing has changed for them.")

    def do_the_rest(self, executor: Executor, progress: bool) -> None:
        """Do the other jobs, and take in each run as it ends."""
        if jobs := [job for job in self.plan.jobs if job.key not in self._results]:
            self.store._require_writable()
        next_save, total = time.monotonic() + _SAVE_EVERY, len(self.plan.jobs)
        with closing(executor.run(jobs, self._cut_short)) as batches, progress_bar("compare", progress) as bar:
            for ended in batches:
                self._results |= {job.key: result for job, result in ended}  # first, as a signal may come at any time
                self._keep([job for job, _ in ended])
                bar.show(len(self._results) / total, f"{len(self._results)} of {total} runs")
                if ended and time.monotonic() > next_save:
                    files.save(self._tables(), self.folder, self._results)
                    next_save = time.monotonic() + _SAVE_EVERY

    def finish(self) -> Experiment:
        """Save all that there is, and say what the user should know of it."""
        self._keep(self.plan.jobs)
        tables = self._tables()
        if self._results and not files.save(tables, self.folder, self._results):
            notify(f"The saved experiment {self.folder.name} stays as it is, since this one is unfinished.")
        experiment = Experiment(self.folder.name, *tables)
        for line in itertools.chain(experiment._warnings(), *self._hints.values()):
            notify(line)
        return experiment

    def _keep(self, jobs: list[Job]) -> None:
        """Put new answers in the store, and the runs that have ended well in the cache."""
        for job in jobs:
            result, label = self._results.get(job.key), job.labels["strategy"]
            if run := result.run if result else self._cut_short.get(job.key):
                # Functions of one name share an own best. Where this experiment tells them apart, each has another.
                for name in dict.fromkeys([run.strategy, label if run.identity == "function" else run.strategy]):
                    self.store._add_run(run, name, run.seconds * (name == run.strategy))
                self._hints[label] = self._hints.get(label) or run.hints[:1]
                if result:
                    cache.remember(self.folder.parent, job.key, result._replace(run=None))
                    self._results[job.key] = result._replace(run=None)

    def _tables(self) -> Tables:
        ended = [(job.labels, self._results[job.key]) for job in self.plan.jobs if job.key in self._results]
        unfinished, strategies = [job.labels for job in self.plan.jobs if job.key not in self._results], {}
        for label, kept in self.plan.strategies.items():
            own = [run for labels, run in ended if labels["strategy"] == label and run.conditions]
            reads = sorted({read for run in own for read in run.reads.items()})
            named = (read.partition(" ") for read, state in reads if state not in (cache.ABSENT, "folder"))
            needs = {f"{kind} {Path(name).name}" for kind, _, name in named if name and kind != "process"}
            conditions = short_hash(sorted({run.conditions for run in own}), reads)
            strategies[label] = kept._replace(needs=[*kept.needs, *sorted(needs)], conditions=conditions)
        return Tables(
            table_of([labels | run.facts for labels, run in ended], RUN_COLUMNS),
            table_of([(run.facts["run"], *point) for _, run in ended for point in run.trace], POINT_COLUMNS),
            record_table([{"run": run.facts["run"], **row} for _, run in ended for row in run.records]),
            table_of([*unfinished, *self.plan.skipped], MISSING_COLUMNS),
            self._inputs,
            strategies,
        )
