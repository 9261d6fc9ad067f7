"""Threads that run one kernel side by side, each on a state of its own."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Any, TypeAlias

from puzzlekit.sudoku._strategies.protocol import Report, Run

Crew: TypeAlias = Callable[..., list[Any]]


@contextmanager
def crew_of(states: Sequence[Any]) -> Iterator[Crew]:
    """A function that calls `kernel(state, *arguments)` for every state at once, and lists the answers.

    The first state runs in the caller's thread, so a crew of one starts none.
    """
    with ThreadPoolExecutor(len(states)) as pool:

        def run(kernel: Callable[..., Any], *arguments: Any) -> list[Any]:
            others = [pool.submit(kernel, state, *arguments) for state in states[1:]]
            return [kernel(states[0], *arguments), *(other.result() for other in others)]

        yield run


def side_by_side(runs: Sequence[Iterator[Report]]) -> Run:
    """Advance each run in a thread of its own, and pass on its reports. A run rests while its report is read."""
    if len(runs) == 1:
        yield from runs[0]
        return
    with ThreadPoolExecutor(len(runs)) as pool:
        working = {pool.submit(next, run): run for run in runs}
        while working:
            for ended in wait(working, return_when=FIRST_COMPLETED).done:
                run = working.pop(ended)
                if not isinstance(ended.exception(), StopIteration):
                    yield ended.result()
                    working[pool.submit(next, run)] = run
