"""One run, from the order that a worker gets to the outcome that it sends back."""

import functools
import math
import pickle
import platform
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import numba
import numpy as np

from puzzlekit._errors import InputError, RuleError, StrategyError
from puzzlekit._version import __version__
from puzzlekit.lab._experiments.fingerprint import is_library, solver_source
from puzzlekit.sudoku._board import Board
from puzzlekit.sudoku._result import Result
from puzzlekit.sudoku._solve import solve

_WHOLE_TRACE = 100  # points; a longer trace is thinned
_POINTS_PER_DECADE = 50
_MAX_REASON = 500  # characters

Point = tuple[float, int]  # seconds, empty


@dataclass(frozen=True)
class Job:
    """All that a worker needs for one run, so that it shares no disk with its caller."""

    key: str  # the same for two jobs only if either may stand for the other
    labels: dict[str, Any]  # the columns of the run's row that are known beforehand
    board: Board
    strategy: bytes  # pickled
    seed: int
    seconds: float | None
    steps: int | None
    threads: int


class Outcome(NamedTuple):
    """What became of a job. Only a run that has just ended well has a `result`."""

    facts: dict[str, Any]  # the other columns of its row
    trace: list[Point]
    result: Result | None = None


def perform(job: Job, checkpoint: Callable[[Result], object] | None = None) -> Outcome:
    """Do the run, on a worker. Whatever goes wrong becomes the outcome."""
    provenance = _provenance()
    np.random.default_rng()  # loads numpy.random, which would cost a worker's first run 4 ms on the clock
    try:
        result = solve(
            job.board,
            pickle.loads(job.strategy),  # afresh, so that no run sees what another did to its globals
            seconds=job.seconds,
            steps=job.steps,
            seed=job.seed,
            threads=job.threads,
            checkpoint=checkpoint,
            progress=False,
        )
    except BaseException as error:
        failed = failure(job, _reason(error))
        return failed._replace(facts=failed.facts | provenance)
    trace = thinned([*result._history, (result.seconds, result.empty)])
    facts = {name: getattr(result, name) for name in ("score", "empty", "steps", "impossible")}
    facts |= {"method": one_line(result.method), "seconds": trace[-1][0], "finished": _timestamp()}
    return Outcome(facts | provenance, trace, result)


def failure(job: Job, reason: str) -> Outcome:
    """The outcome of a run that gave no valid board: it scores 0."""
    reason = one_line(reason[:_MAX_REASON])
    facts = {"score": 0.0, "empty": job.board.empty, "impossible": False, "error": reason, "finished": _timestamp()}
    return Outcome(facts, [(0.0, job.board.empty)])


def one_line(text: str) -> str:
    """`text` with spaces for whatever would break a table's row or steer a terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def thinned(trace: Sequence[Point]) -> list[Point]:
    """`trace` to the microsecond. Of a long one, the last point of every 5% of time, and the last gain."""
    points = [(round(seconds, 6), empty) for seconds, empty in trace]
    if len(points) <= _WHOLE_TRACE:
        return points
    last_of_span = {
        math.floor(_POINTS_PER_DECADE * math.log10(max(seconds, 1e-6))): (seconds, empty)
        for seconds, empty in points[1:-1]
    }
    return [points[0], *last_of_span.values(), points[-1]]


def _reason(error: BaseException) -> str:
    if isinstance(error, InputError | RuleError | StrategyError):
        return str(error)
    own = [frame for frame in traceback.extract_tb(error.__traceback__) if not is_library(frame.filename)]
    place = f" in {own[-1].name}, line {own[-1].lineno}" if own else ""
    return f"{type(error).__name__}{place}: {error}"


def _timestamp() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@functools.cache  # a worker goes on running the source that it first loaded
def _provenance() -> dict[str, str]:
    return {
        "source": solver_source(),
        "puzzlekit": __version__,
        "python": platform.python_version(),
        "numpy": np.__version__,
        "numba": numba.__version__,
        "processor": _processor(),
    }


def _processor() -> str:
    with suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()
