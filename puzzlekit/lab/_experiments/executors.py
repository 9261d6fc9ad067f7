"""Handing jobs to workers, which are processes on this machine or the workers of a Dask cluster."""

import multiprocessing.resource_tracker
import signal
import sys
import threading
from abc import ABC, abstractmethod
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, cast

import cloudpickle
import loky.backend

from puzzlekit._core.checks import require_extra
from puzzlekit._core.driver import Run
from puzzlekit._core.guard import guarded
from puzzlekit._core.machine import cores
from puzzlekit._core.signals import STOP_SIGNALS
from puzzlekit._errors import InputError
from puzzlekit._io.progress import notify
from puzzlekit._jit import compiler
from puzzlekit.lab._experiments.cache import WORKER_VARIABLES
from puzzlekit.lab._experiments.worker import Job, JobResult, Machine, best_so_far, failure, perform, this_worker

_POLL = 0.05  # seconds
_PATIENCE = 300.0  # seconds without a yield, beyond twice the budget. They also cover compiling
_ANSWER_SECONDS = 2.0  # for workers to hand in their best so far
_CONNECT_SECONDS = 10.0
_DIED = "its worker process died: it crashed, ran out of memory, or went minutes past its budget without yielding"

# Runs in one process would share the GIL, and stop each other's clock while they compile.
_one_run_at_a_time = threading.Lock()


class Executor(ABC):
    """Workers, by name. `closing` ends their runs."""

    tries = 1  # for a run whose worker dies

    def __init__(self, machine: Machine) -> None:
        self.machine, self.threads, self.closing = machine, ThreadPoolExecutor(sys.maxsize), ExitStack()
        self.closing.callback(self.threads.shutdown, wait=False)

    @abstractmethod
    def idle(self, busy: set[str]) -> list[str]:
        """The workers that may get a job now."""

    @abstractmethod
    def submit(self, worker: str, job: Job) -> Future[JobResult]:
        """Start the job. The future fails if the worker is seen to die."""

    @abstractmethod
    def ask(self, worker: str, function: Callable[..., Any], *arguments: object) -> Any:
        """Call a function on a worker, beside its run. That takes as long as the run holds the GIL."""

    @abstractmethod
    def machines(self) -> list[tuple[Machine, float]]:
        """Where a run might go, each with its crowding: the threads for each core, if those are more."""

    def is_lost(self, worker: str) -> bool:
        """Whether the worker's future will never end."""
        return False

    def run(
        self, jobs: Sequence[Job], cut_short: dict[str, Run | None]
    ) -> Generator[list[tuple[Job, JobResult]], None, None]:
        """Yield the runs that have ended, several times a second. If closed early, add the others to `cut_short`."""
        waiting, losses = deque(jobs), Counter[str]()
        running: dict[str, tuple[Job, Future[JobResult]]] = {}
        try:
            while waiting or running:
                for worker in self.idle(set(running))[: len(waiting)]:
                    running[worker] = waiting[0], self.submit(worker, waiting.popleft())
                wait([future for _, future in running.values()] or [Future()], _POLL, FIRST_COMPLETED)
                over = [worker for worker, (_, future) in running.items() if future.done() or self.is_lost(worker)]
                ended = []
                for job, future in map(running.pop, over):
                    error = _DIED if future.cancel() else future.exception()
                    losses[job.key] += bool(error)
                    if error and losses[job.key] < self.tries:
                        waiting.appendleft(job)
                    else:
                        ended.append((job, failure(job, str(error)) if error else future.result()))
                yield ended
        finally:
            asked = {self.threads.submit(self.ask, one, best_so_far, job.key): job for one, (job, _) in running.items()}
            answers = wait(asked, _ANSWER_SECONDS).done
            cut_short |= {asked[answer].key: answer.result() for answer in answers if not answer.exception()}
            for _, future in running.values():
                future.cancel()


class LocalExecutor(Executor):
    """Processes that do one job at a time. After a crash, a new one takes its place."""

    def __init__(self, machine: Machine, jobs: Sequence[Job], at_once: int | None) -> None:
        super().__init__(machine)
        threads, room = min(max(job.terms[2] for job in jobs), machine.cores), cores(hyperthreads=False)
        self._names = [str(number) for number in range(min(at_once or max(1, room // threads), len(jobs)))]
        self._variables = dict.fromkeys(WORKER_VARIABLES, str(threads)) | {"PYTHONHASHSEED": "0"}
        self._processes: dict[str, _Process] = {}
        self.crowding = max(1.0, len(self._names) * threads / room)
        if len(self._names) > 1 and self.crowding > 1:
            used = len(self._names) * threads
            notify(f"jobs × threads is {used}, more than the {room} cores: the timing will not be fair.")

    def machines(self) -> list[tuple[Machine, float]]:
        return [(self.machine, self.crowding)]

    def idle(self, busy: set[str]) -> list[str]:
        return [name for name in self._names if name not in busy]

    def submit(self, worker: str, job: Job) -> Future[JobResult]:
        if worker not in self._processes or self._processes[worker].has_ended:
            self._processes[worker] = _Process(self._variables, self.closing.enter_context(ExitStack()))
        process = self._processes[worker]
        return self.threads.submit(process.call, process.work, perform, job, self.crowding, _PATIENCE)

    def ask(self, worker: str, function: Callable[..., Any], *arguments: object) -> Any:
        return self._processes[worker].call(self._processes[worker].questions, function, *arguments)


class _Process:
    """A worker, with one pipe for its runs and one for questions about them."""

    def __init__(self, variables: dict[str, str], ending: ExitStack) -> None:
        context, self._ending, self.has_ended = loky.backend.get_context("loky"), ending, False
        (self.work, their_work), (self.questions, their_questions) = context.Pipe(), context.Pipe()
        self._process = context.Process(target=_serve, args=(their_work, their_questions), env=variables)
        with _signals_held(), their_work, their_questions:
            self._process.start()
            ending.callback(self._process.join)
            ending.enter_context(guarded(self._process.pid))

    def call(self, pipe: Connection, function: Callable[..., Any], *arguments: object) -> Any:
        with suppress(EOFError, OSError):
            pipe.send_bytes(cloudpickle.dumps(partial(function, *arguments)))  # a puzzle may be of a notebook's class
            while self._process.is_alive():  # a child that it has forked may keep the pipe open
                if pipe.poll(_POLL):
                    if (answer := pipe.recv()) != "compiling":
                        return answer
                    compiler.note_compiling()
        self.has_ended = True
        self._ending.close()
        raise ChildProcessError(_DIED)


@contextmanager
def _signals_held() -> Iterator[None]:
    """Hold back Ctrl-C, so that a process started meanwhile does not see it while Python is starting in it."""
    with ExitStack() as stack:
        if sys.platform != "win32":
            multiprocessing.resource_tracker.ensure_running()  # starting it would lift the hold
            before = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield


def _serve(work: Connection, questions: Connection) -> None:
    """A worker's life. It leaves signals to its caller, which first asks for the best so far and then kills it."""
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: None)  # unlike SIG_IGN, this is not passed on to external programs
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    compiler.note_compiling = partial(work.send, "compiling")  # so that the wait is explained once for all workers

    def answer(pipe: Connection) -> None:
        with suppress(EOFError, OSError):
            while True:
                pipe.send_bytes(cloudpickle.dumps(pipe.recv()()))

    threading.Thread(target=answer, args=[questions], daemon=True).start()
    answer(work)


class ClusterExecutor(Executor):
    """Ties each run to one idle worker. The scheduler would send it to a busy one, whose run a crash would take too."""

    tries = 3

    def __init__(self, machine: Machine, jobs: Sequence[Job], at_once: int | None, scheduler: Any) -> None:
        super().__init__(machine)
        self._job, self._at_once, self._idle_polls = jobs[0], at_once or len(jobs), 0
        self._workers: dict[str, Any] = {}  # what the scheduler says of each
        self._places: dict[str, float] = {}  # the workers to use, and the crowding of their hosts
        self._machines: dict[str, Future[Machine]] = {}
        require_extra("cluster", "distributed", "running on a Dask cluster")
        from distributed import Client

        if not (scheduler and isinstance(scheduler, str | Client)):
            raise InputError(f"scheduler must be an address like tcp://127.0.0.1:8786 or a Client, not {scheduler!r}")
        try:  # the caller's own client stays open
            self._client = (
                self.closing.enter_context(Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False))
                if isinstance(scheduler, str)
                else scheduler
            )
        except (OSError, ValueError) as error:
            raise InputError(
                f"no Dask scheduler answers at {scheduler} ({error}): check the address, or start one with "
                "`dask scheduler`"
            ) from None

    def machines(self) -> list[tuple[Machine, float]]:
        self._usable()
        wait(self._machines.values(), 6 * _CONNECT_SECONDS)
        self.idle(set())
        return [(self._machines[worker].result(), crowding) for worker, crowding in self._places.items()]

    def idle(self, busy: set[str]) -> list[str]:
        usable, threads, places = self._usable(), self._job.terms[2], dict[str, float]()
        for host in {self._workers[worker]["host"] for worker in usable}:
            there = [worker for worker in usable if self._workers[worker]["host"] == host]
            there = there[: max(1, sum(self._workers[worker]["nthreads"] for worker in there) // threads)]
            cores = self._machines[there[0]].result().cores
            places |= dict.fromkeys(there, max(1.0, min(len(there), self._at_once) * min(threads, cores) / cores))
        self._places = places
        self._idle_polls = 0 if busy or places else self._idle_polls + 1
        if self._idle_polls == round(_CONNECT_SECONDS / 2 / _POLL):
            notify("No worker is there, or has memory to spare. Waiting for one: start it with `dask worker ADDRESS`.")
        room = min(self._at_once - len(busy), len(places) - len(busy.intersection(usable)))
        return [worker for worker in places if worker not in busy][: max(0, room)]

    def submit(self, worker: str, job: Job) -> Future[JobResult]:
        patience = _PATIENCE if self._workers[worker]["nanny"] else None  # only a nanny would start it again
        executor = self._client.get_executor(workers=[worker], pure=False)
        return cast(Future[JobResult], executor.submit(_perform_alone, job, self._places[worker], patience))

    def ask(self, worker: str, function: Callable[..., Any], *arguments: object) -> Any:
        return self._client.run(function, *arguments, workers=[worker], callback_timeout=_PATIENCE)[worker]

    def is_lost(self, worker: str) -> bool:
        """It is gone, or has paused for lack of memory before it started its run."""
        state = self._workers.get(worker)
        return not state or (state["status"] == "paused" and not state["metrics"]["task_counts"].get("executing"))

    def _usable(self) -> list[str]:
        """The workers that take work, and have this Python and these solvers."""
        try:
            identity = self._client.scheduler.identity
            self._workers = self._client.sync(identity, callback_timeout=6 * _CONNECT_SECONDS)["workers"]
        except (OSError, AttributeError):  # a client that has closed has no scheduler
            raise ConnectionError(
                "the Dask scheduler is gone: the finished runs are kept, and the same call does the rest"
            ) from None
        for worker in self._workers.keys() - self._machines.keys():
            self._machines[worker] = self.threads.submit(self._examine, worker)
        faults = {one: self._machines[one].exception() for one in sorted(self._workers) if self._machines[one].done()}
        if faults and len(faults) == len(self._workers) and all(faults.values()):
            raise InputError("no worker of the cluster has this Python and this puzzlekit: update and restart them")
        return [one for one, fault in faults.items() if not fault and self._workers[one]["status"] == "running"]

    def _examine(self, worker: str) -> Machine:
        try:
            theirs: Machine = self.ask(worker, this_worker, *self._job.problem)
            python, ours = theirs.columns["python"], self.machine.columns
            if python.split(".")[:2] != ours["python"].split(".")[:2]:
                raise InputError(f"it has Python {python}, not {ours['python']}")
            if theirs.columns["source"] != ours["source"]:
                raise InputError("its puzzlekit has other solver source")
        except Exception as error:
            notify(f"The worker {worker} gets no runs: {error}. Update and restart it.")
            raise
        return theirs


def _perform_alone(job: Job, crowding: float, patience: float | None) -> JobResult:
    from distributed import get_worker

    def stop_if_cancelled() -> None:
        if get_worker().state.tasks[get_worker().get_current_task()].state == "cancelled":
            raise CancelledError

    with _one_run_at_a_time:
        return perform(job, crowding, patience, stop_if_cancelled)
