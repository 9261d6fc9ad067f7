"""Workers on a Dask cluster."""

import threading
import time
import uuid
from collections import defaultdict, deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any, NamedTuple

from distributed import Client, KilledWorker, get_worker

from puzzlekit._errors import InputError
from puzzlekit._progress import notify
from puzzlekit.lab._experiments.job import Job, Outcome, failure, perform

_POLL = 0.05  # seconds
_CONNECT = 10  # seconds
_NOTICE_AFTER = 5  # seconds without a worker

# Runs in one process would share the GIL, and stop each other's clock while they compile.
_one_run_at_a_time = threading.Lock()


class _Sent(NamedTuple):
    job: Job
    worker: str


def run_on_cluster(
    jobs: Sequence[Job], at_once: int | None, scheduler: Any
) -> Generator[list[tuple[Job, Outcome]], None, None]:
    """Yield the runs that have ended, several times a second. Closing the generator cancels the others.

    When a worker is lost, the scheduler gives its run to another one, and the run's future still ends only once.
    """
    waiting = deque(jobs)
    sent: dict[Any, _Sent] = {}
    with _connected(scheduler) as client:
        try:
            while waiting or sent:
                places = _places(_workers(client), jobs[0].threads)[:at_once]
                free = [worker for worker in places if all(worker != run.worker for run in sent.values())]
                while waiting and free and len(sent) < len(places):
                    run = _Sent(waiting.popleft(), free.pop())
                    sent[_submit(client, run)] = run
                time.sleep(_POLL)
                ended = {future: sent.pop(future).job for future in list(sent) if future.done()}
                yield [(job, _outcome(job, future)) for future, job in ended.items()]
        finally:
            if client.status == "running":
                client.cancel(list(sent))


@contextmanager
def _connected(scheduler: Any) -> Iterator[Any]:
    """The caller's client, which stays open, or one of our own for an address."""
    if isinstance(scheduler, Client):
        yield scheduler
        return
    if not isinstance(scheduler, str) or not scheduler:
        raise InputError(f"scheduler must be an address such as tcp://127.0.0.1:8786 or a Client, not {scheduler!r}")
    try:
        client = Client(scheduler, timeout=_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Dask scheduler answers at {scheduler} ({error}): check the address, or start one with `dask scheduler`"
        ) from None
    with client:
        yield client


def _workers(client: Any) -> dict[str, int]:
    """The threads of each worker, by its address. Waits until there is one."""
    notice_at: float | None = time.monotonic() + _NOTICE_AFTER
    while True:
        try:
            workers: dict[str, int] = client.nthreads()
        except (OSError, AttributeError, RuntimeError) as error:  # the last two come from a client that has closed
            raise ConnectionError("the Dask scheduler is gone: the finished runs are saved, so run again") from error
        if workers:
            return workers
        if notice_at and time.monotonic() > notice_at:
            notify("The scheduler has no workers. Waiting for one: start it with `dask worker ADDRESS`.")
            notice_at = None
        time.sleep(_POLL)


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


def _submit(client: Any, run: _Sent) -> Any:
    task = f"puzzlekit-{uuid.uuid4().hex}"
    return client.submit(_perform_alone, run.job, task, key=task, workers=[run.worker], allow_other_workers=True)


def _outcome(job: Job, future: Any) -> Outcome:
    try:
        outcome: Outcome = future.result()
    except KilledWorker:
        return failure(job, "every worker that tried it died")
    except Exception as error:
        return failure(job, f"the cluster could not run it: {type(error).__name__}: {error}")
    return outcome


def _perform_alone(job: Job, task: str) -> Outcome:
    def stop_if_cancelled(*_: object) -> None:
        if get_worker().state.tasks[task].state == "cancelled":
            raise CancelledError

    with _one_run_at_a_time:
        stop_if_cancelled()
        return perform(job, stop_if_cancelled)
