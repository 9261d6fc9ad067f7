"""Taking clues away while a board keeps a property that more clues cannot spoil: to have one completion, or none."""

from collections.abc import Callable, Generator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from puzzlekit.sudoku._cells import Cells

# Whether the cells have the property, or None if propagation and so many steps of search cannot tell.
Test: TypeAlias = Callable[[Cells, int], Generator[object, None, bool | None]]


def more_steps(steps: int) -> int:
    """The effort of the next attempt. Each is so much greater that the earlier ones cost little."""
    return min(max(250, 4 * steps), 10**12)


def thin(cells: Cells, places: NDArray[np.intp], test: Test, fewest: int = 0) -> Generator[object, None, None]:
    """Empty these `places` of `cells` in turn, where `test` allows it, until `fewest` clues are left or none can go.

    Easy cases go first, so that the cells are a good answer whenever it is stopped. Clues go in batches, which
    double while they can be spared and halve when they cannot.
    """
    steps, size = 0, max(1, len(places) // 4)
    while len(places):
        undecided = []
        while len(places) and (spare := int(np.count_nonzero(cells)) - fewest) > 0:
            batch, trial = places[: min(size, spare)], cells.copy()
            trial.flat[batch] = 0
            if kept := (yield from test(trial, steps)):
                cells[:], places, size = trial, places[len(batch) :], 2 * len(batch)
            elif len(batch) > 1:
                size = len(batch) // 2
            else:
                undecided += [places[0]] * (kept is None)
                places = places[1:]
        places, steps = np.array(undecided, np.intp), more_steps(steps)
