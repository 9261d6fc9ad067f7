"""One run, from the job that a worker gets to the result that it sends back."""

import faulthandler
import functools
import hashlib
import inspect
import math
import os
import platform
import random
import re
import site
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from puzzlekit._core.budget import Budget, Record
from puzzlekit._core.driver import Driver, Point, Run
from puzzlekit._core.machine import cores
from puzzlekit._core.pickling import Survey, reseed, unpack
from puzzlekit._core.problem import PROBLEMS, Instance, points, problem_named
from puzzlekit._io.names import one_line, short_hash
from puzzlekit._jit import clock
from puzzlekit._jit.mistakes import describe
from puzzlekit._version import __version__
from puzzlekit.lab._experiments.cache import WORKER_VARIABLES, Reads, state_of, watching

Terms: TypeAlias = tuple[float | None, int | None, int]  # the seconds, steps and threads that were asked for

_KIT = Path(__file__).parents[2]
_WARM_UP_SECONDS = 0.02
_WHOLE_TRACE = 100  # points; a longer trace is thinned
_POINTS_PER_DECADE = 50

_running: dict[str, Driver] = {}  # by its job's key
_read_by: dict[str, Reads] = {}  # each strategy's runs on this worker
_warm: set[tuple[str, str, int]] = set()


class Job(NamedTuple):
    """All that a worker needs for one run, so that it shares no disk with its caller."""

    key: str  # a hash of the rest
    labels: dict[str, Any]  # the columns of the run's row that are known beforehand
    problem: tuple[str, str]  # its name, and where it is
    instance: Instance
    strategy: bytes  # pickled
    is_kits_own: bool  # whether the strategy runs no code but the kit's
    seed: int
    terms: Terms


class Machine(NamedTuple):
    """Where runs are done."""

    columns: dict[str, str]  # of their rows: the versions, the `processor`, and as `source` a hash of the solvers
    cores: int
    libraries: str  # a hash of all that is installed
    settings: str  # a hash of numba's, which say whether and how kernels are compiled

    def conditions(self, job: Job, crowding: float) -> str:
        """A hash of all that could make `job` come out otherwise here. `crowding` is the threads for each core."""
        (seconds, _, threads), software = job.terms, [self.columns[n] for n in ("source", "python", "numpy", "numba")]
        speed = seconds is None or (self.columns["processor"], crowding)
        return short_hash(software, self.settings, job.is_kits_own or self.libraries, min(threads, self.cores), speed)


class JobResult(NamedTuple):
    """What became of a job. A run that failed has no `conditions`, and only one that has just ended has a `run`."""

    facts: dict[str, Any]  # the other columns of its row
    trace: Sequence[Point]
    records: Sequence[Record]
    reads: Reads
    conditions: str
    run: Run | None


def perform(job: Job, crowding: float, patience: float | None, after_slice: Callable[[], object] = tuple) -> JobResult:
    """Do the run, on a worker. Whatever goes wrong becomes the result.

    A run that does not yield for twice its seconds and `patience` more ends this process, even if it holds the GIL.
    A budget in steps says nothing of time, so such a run is never taken to be stuck.
    """
    machine, problem, seconds = this_worker(*job.problem), problem_named(job.problem[0]), job.terms[0]
    seeds = np.random.SeedSequence(job.seed, spawn_key=[2**31])  # a key that the run's own `rng` never spawns

    @functools.lru_cache(1)  # so at most once a second
    def restart_the_watchdog(_second: int) -> None:
        if patience and seconds is not None:
            faulthandler.dump_traceback_later(min(patience + 2 * seconds, 1e9), file=2, exit=True)

    def seed_module(module: object) -> None:
        with clock.stopped():
            _seed_global_generators(seeds)  # again, as the module may have seeded them
            reseed(Survey(module).generators, seeds)

    try:
        restart_the_watchdog(0)
        if not job.is_kits_own:
            _seed_global_generators(seeds)
        with watching(seed_module) as reads:
            strategy = unpack(job.strategy, seeds)  # afresh, so that no run sees what another did to its globals
            # The first run is milliseconds slower. A user's function gets no extra one, as it may have side effects.
            if job.is_kits_own and (kind := (problem.name, strategy.name, problem.size(job.instance))) not in _warm:
                _warm.add(kind)
                Driver(problem, job.instance, strategy, Budget(_WARM_UP_SECONDS), 0).run()
            driver = _running[job.key] = Driver(problem, job.instance, strategy, Budget(*job.terms), job.seed)
            run = driver.run(lambda: (restart_the_watchdog(int(time.monotonic())), after_slice())).result(Run)
    except BaseException as error:
        return failure(job, describe(error), **machine.columns)
    finally:
        _running.clear()
        faulthandler.cancel_dump_traceback_later()
    trace, conditions = thinned(run.points, seconds or math.inf), machine.conditions(job, crowding)
    reads = {} if job.is_kits_own else reads
    facts = {
        "run": short_hash(job.key, conditions, sorted(reads.items())),
        "outcome": run.outcome,
        "score": points(job.labels["empty_before"], trace[-1].gap) if problem.graded else None,
        "empty": trace[-1].gap,
        "seconds": trace[-1].seconds,
        "steps": run.steps,
        "threads": run.threads,
        "decided": None if run.decided is None else round(run.decided, 6),
        "late": run.late,
        "method": one_line(run.method) if run.answer is not None else "",
        "impossible": run.proof is not None,
        "answer_hash": hashlib.sha256(str(run.answer).encode()).hexdigest() if run.answer is not None else "",
        "records": len(run.recorded),
        "finished": _timestamp(),
    }
    sent = hashlib.sha256(job.strategy).hexdigest()
    _read_by[sent] = reads = _read_by.get(sent, {}) | reads  # a library may have cached what an earlier run read
    return JobResult(facts | machine.columns, trace, run.recorded, reads, conditions, run)


def _seed_global_generators(seeds: np.random.SeedSequence) -> None:
    from puzzlekit._jit.internals import seed_compiled_code

    python, numpy, *compiled = seeds.spawn(1)[0].generate_state(4).tolist()
    random.seed(python)
    np.random.seed(numpy)
    seed_compiled_code(*compiled)


def best_so_far(key: str) -> Run | None:
    """What a worker answers, from another thread, about the job that it is doing."""
    return _running[key].result(Run) if key in _running else None


def failure(job: Job, reason: str, **facts: Any) -> JobResult:
    """The result of a run that gave no valid answer."""
    gap, score = job.labels["empty_before"], 0.0 if problem_named(job.problem[0]).graded else None
    facts |= {"run": job.key, "outcome": "failed", "error": one_line(reason[:500]), "score": score, "empty": gap}
    facts |= {"impossible": False, "late": False, "records": 0, "finished": _timestamp()}
    return JobResult(facts | {"threads": min(job.terms[2], cores())}, [Point(0.0, gap, 0)], [], {}, "", None)


def thinned(trace: Sequence[Point], budget: float) -> list[Point]:
    """`trace` to the microsecond. Of a long one, the last point of every 5% of time, and of the `budget`."""
    rounded = [point._replace(seconds=round(point.seconds, 6)) for point in trace]
    spans = {
        (math.floor(_POINTS_PER_DECADE * math.log10(max(point.seconds, 1e-6))), point.seconds <= budget): point
        for point in rounded[1:-1]
    }
    return rounded if len(rounded) <= _WHOLE_TRACE else [rounded[0], *spans.values(), rounded[-1]]


def this_machine(problem: str, where: str) -> Machine:
    """As a worker that started now would find it."""
    PROBLEMS.setdefault(problem, where)
    folders = [*site.getsitepackages(), site.getusersitepackages()]
    installed = [record.read_bytes() for folder in folders for record in sorted(Path(folder).glob("*-info/RECORD"))]
    names = {name for name in os.environ if name.startswith("NUMBA_")} - {*WORKER_VARIABLES, "NUMBA_CACHE_DIR"}
    columns = {
        "source": _solver_source(Path(inspect.getfile(type(problem_named(problem))))),
        "puzzlekit": __version__,
        "python": platform.python_version(),
        "numpy": np.__version__,
        "numba": version("numba"),
        "processor": _processor(),
    }
    settings = short_hash([(name, os.environ[name]) for name in sorted(names)])
    return Machine(columns, cores(), hashlib.sha256(b"".join(installed)).hexdigest(), settings)


@functools.cache
def this_worker(problem: str, where: str) -> Machine:
    """As it was at the first call, since a worker goes on running the code that it has loaded."""
    return this_machine(problem, where)


def _solver_source(home: Path) -> str:
    """A hash of all the kit's code, as it is on disk now, that runs the `Problem` in the file `home`."""
    folders = [_KIT / "_core", _KIT / "_jit", _KIT / "_cover", *([home.parent] if home.parent.parent == _KIT else [])]
    files = {home, Path(__file__), *(file for folder in folders for file in folder.rglob("*.py"))}
    solvers = (file for file in sorted(files) if {"_formats", "_picture.py", "_draw.py"}.isdisjoint(file.parts))
    return short_hash(*(state_of(f"file {file}") for file in solvers))


def _timestamp() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _processor() -> str:
    with suppress(OSError, IndexError):
        return str(re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0])
    return platform.processor() or platform.machine()
