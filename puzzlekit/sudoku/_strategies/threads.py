"""Several runs on one board at once. Kernels release the GIL, so plain threads use the cores."""

from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

from puzzlekit.sudoku._strategies.protocol import Report, Run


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
