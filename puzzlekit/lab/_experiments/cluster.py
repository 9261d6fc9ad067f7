"""Workers on a Dask cluster."""

import threading
import time
import uuid
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple, cast

from distributed import Client, get_worker

from puzzlekit._errors import InputError
from puzzlekit._io.progress import notify
from puzzlekit.lab._experiments.job import Job, Outcome, failure, perform

_POLL = 0.05  # seconds
_PATIENCE = 10  # seconds for the scheduler or a worker to answer
_POLLS_BEFORE_NOTICE = 100
_TRIES = 3

# Runs in one process would share the GIL, and stop each other's clock while they compile.
_one_run_at_a_time = threading.Lock()


class _Sent(NamedTuple):
    job: Job
    future: Any


def run_on_cluster(
    jobs: Sequence[Job], at_once: int | None, scheduler: Any
) -> Generator[list[tuple[Job, Outcome]], None, None]:
    """Yield the runs that have ended, several times a second. Closing the generator cancels the others."""
    with _connected(scheduler) as client:
        dealer = _Dealer(client, jobs)
        try:
            while dealer.waiting or dealer.sent:
                dealer.deal(_places(_workers(client), jobs[0].threads), at_once or len(jobs))
                time.sleep(_POLL)
                yield dealer.collect(_threads_by_worker(client))
        finally:
            if client.status == "running":
                client.cancel([run.future for run in dealer.sent.values()])


class _Dealer:
    """Ties each run to one idle worker, and deals it again if that worker is lost.

    Left to the scheduler, the run would go to a busy worker, and if it crashes take that worker's run with it.
    """

    def __init__(self, client: Any, jobs: Sequence[Job]) -> None:
        self.waiting = deque(jobs)
        self.sent: dict[str, _Sent] = {}  # by worker
        self._client = client
        self._losses: Counter[str] = Counter()

    def deal(self, places: list[str], at_once: int) -> None:
        for worker in places:
            if self.waiting and worker not in self.sent and len(self.sent) < min(at_once, len(places)):
                job, task = self.waiting.popleft(), f"puzzlekit-{uuid.uuid4().hex}"
                self.sent[worker] = _Sent(job, self._client.submit(_perform_alone, job, task, key=task, workers=worker))

    def collect(self, alive: Collection[str]) -> list[tuple[Job, Outcome]]:
        ended = []
        for worker, (job, future) in list(self.sent.items()):
            if worker not in alive:
                self.sent.pop(worker).future.cancel()
                self._losses[job.key] += 1
                if self._losses[job.key] < _TRIES:
                    self.waiting.appendleft(job)
                else:
                    ended.append((job, failure(job, f"its worker process died, each of {_TRIES} times")))
            elif future.done() and (outcome := self._fetch(job, future)):
                ended.append((self.sent.pop(worker).job, outcome))
        return ended

    def _fetch(self, job: Job, future: Any) -> Outcome | None:
        """The outcome, unless its worker has stopped answering: `future.result()` would then wait for ever."""

        async def result() -> Any:
            return await future

        try:
            return cast(Outcome, self._client.sync(result, callback_timeout=_PATIENCE))
        except TimeoutError:
            return None
        except Exception as error:
            return failure(job, f"the cluster could not run it: {type(error).__name__}: {error}")


@contextmanager
def _connected(scheduler: Any) -> Iterator[Any]:
    """The caller's client, which stays open, or one of our own for an address."""
    if isinstance(scheduler, Client):
        yield scheduler
        return
    if not isinstance(scheduler, str) or not scheduler:
        raise InputError(f"scheduler must be an address such as tcp://127.0.0.1:8786 or a Client, not {scheduler!r}")
    try:
        client = Client(scheduler, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Dask scheduler answers at {scheduler} ({error}): check the address, or start one with `dask scheduler`"
        ) from None
    with client:
        yield client


def _threads_by_worker(client: Any) -> dict[str, int]:
    with suppress(OSError):
        if client.status == "running":
            return dict(client.nthreads())
    raise ConnectionError("the Dask scheduler is gone: the finished runs are kept, and the same call does the rest")


def _workers(client: Any) -> dict[str, int]:
    """The threads of each worker, by its address, as soon as there is one."""
    polls = 0
    while not (workers := _threads_by_worker(client)):
        polls += 1
        if polls == _POLLS_BEFORE_NOTICE:
            notify("The scheduler has no workers. Waiting for one: start it with `dask worker ADDRESS`.")
        time.sleep(_POLL)
    return workers


def _places(workers: dict[str, int], threads: int) -> list[str]:
    """The workers to use: on each machine, as many as its workers' threads between them have room for."""
    machines = defaultdict(list)
    for address in sorted(workers):
        machines[address.rpartition(":")[0]].append(address)
    return [
        address
        for addresses in machines.values()
        for address in addresses[: max(1, sum(workers[address] for address in addresses) // threads)]
    ]


def _perform_alone(job: Job, task: str) -> Outcome:
    def stop_if_cancelled(*_: object) -> None:
        if get_worker().state.tasks[task].state == "cancelled":
            raise CancelledError

    with _one_run_at_a_time:
        stop_if_cancelled()
        return perform(job, stop_if_cancelled)
