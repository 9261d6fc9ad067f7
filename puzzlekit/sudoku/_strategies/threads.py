"""Several runs on one board at once. Kernels release the GIL, so plain threads use the cores."""

from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

import numpy as np

from puzzlekit._machine import cores
from puzzlekit.sudoku._board import Cells
from puzzlekit.sudoku._budget import Budget
from puzzlekit.sudoku._strategies.protocol import Report, Run

_MOST_CELLS = 16 * 400**2  # in all threads' boards together: sixteen of order 20 take about 150 MB


def side_by_side(
    run: Callable[[np.random.Generator], Iterator[Report]], clues: Cells, rng: np.random.Generator, budget: Budget
) -> Run:
    """Start `run` on each thread that there is a core and room for, and pass on the reports.

    The runs are independent: letting all go on from the best one's board, at any interval, was measured to gain
    nothing. A run rests while its report is read.
    """
    threads = min(budget.threads, cores(), max(2, _MOST_CELLS // clues.size))
    if threads == 1:
        yield from run(rng)
        return
    with ThreadPoolExecutor(threads) as pool:
        working = {pool.submit(next, reports): reports for reports in map(run, rng.spawn(threads))}
        while working:
            for ended in wait(working, return_when=FIRST_COMPLETED).done:
                reports = working.pop(ended)
                if not isinstance(ended.exception(), StopIteration):
                    yield ended.result()
                    working[pool.submit(next, reports)] = reports
