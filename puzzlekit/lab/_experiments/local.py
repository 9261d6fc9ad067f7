"""Workers on this machine."""

import math
import multiprocessing.resource_tracker
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager, suppress

import loky
import psutil

from puzzlekit.lab._experiments.job import Job, Outcome, failure, perform

_POLL = 0.1  # seconds
_PATIENCE = 300.0  # seconds beyond twice its budget that a run gets, to start and compile, before it counts as stuck
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")


def run_locally(jobs: Sequence[Job], at_once: int) -> Generator[list[tuple[Job, Outcome]], None, None]:
    """Yield the runs that have ended, several times a second. Closing the generator ends the workers."""
    waiting, workers = deque(jobs), [_Worker() for _ in jobs[:at_once]]
    try:
        while waiting or any(worker.job for worker in workers):
            for worker in workers:
                if waiting and not worker.job:
                    worker.start(waiting.popleft())
            wait([worker.future for worker in workers if worker.job], _POLL, FIRST_COMPLETED)
            yield [ended for worker in workers if (ended := worker.collect())]
    finally:
        for worker in workers:
            worker.end()


class _Worker:
    """One process in a pool of its own, because a crash breaks a whole pool."""

    def __init__(self) -> None:
        self.job: Job | None = None
        self.future: Future[Outcome] = Future()
        self._pool: loky.ProcessPoolExecutor | None = None
        self._deadline = math.inf

    def start(self, job: Job) -> None:
        if self._pool is None:
            limits = dict.fromkeys(_THREAD_LIMITS, str(job.threads))
            self._pool = loky.ProcessPoolExecutor(1, initializer=_follow, initargs=(os.getpid(),), env=limits)
        self._deadline = math.inf if job.seconds is None else time.monotonic() + 2 * job.seconds + _PATIENCE
        with _interrupts_held():
            self.job, self.future = job, self._pool.submit(perform, job)

    def collect(self) -> tuple[Job, Outcome] | None:
        """The job with its outcome, once it has ended."""
        if self.job is None or not (self.future.done() or time.monotonic() > self._deadline):
            return None
        job, self.job = self.job, None
        try:
            return job, self.future.result(timeout=0)
        except TimeoutError:
            reason = "it ran far past its budget and was ended: a strategy must yield after each slice"
        except loky.BrokenProcessPool:
            reason = "its worker process died, as one does on an index out of bounds in jitted code or out of memory"
        self.end()
        return job, failure(job, reason)

    def end(self) -> None:
        """Kill the process, and all that it has started."""
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)
            self._pool = None


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Hold back Ctrl-C, which a process started meanwhile then never sees, even while Python is starting in it."""
    if sys.platform == "win32":
        yield
        return
    multiprocessing.resource_tracker.ensure_running()  # starting it would lift the hold
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _follow(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                child.kill()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
