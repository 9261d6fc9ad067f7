"""Lewis's annealer (2007), on public names only: every box holds every value, and a step swaps two of them."""

import numpy as np

from puzzlekit.sudoku import kernels


@kernels.kernel
def swap(cells, counts, a, b):
    """Swap the values of two cells, and return how many clashes that adds in their rows and columns."""
    added = 0
    for (row, column), old, new in ((a, cells[a], cells[b]), (b, cells[b], cells[a])):
        cells[row, column] = new
        for line in (counts[0, row], counts[1, column]):
            line[old] -= 1
            added += int(line[new] > 0) - int(line[old] > 0)
            line[new] += 1
    return added


@kernels.kernel
def wander(cells, counts, free, mates, random, steps, temperature):
    for _ in range(steps):
        first = kernels.below(random, len(free))
        second = mates[first, 0] + kernels.below(random, mates[first, 1])
        a, b = (free[first, 0], free[first, 1]), (free[second, 0], free[second, 1])
        if first != second and kernels.uniform(random) >= np.exp(-swap(cells, counts, a, b) / temperature):
            swap(cells, counts, a, b)


def lewis(clues, rng, budget, *, temperature=0.35):
    side, order, cells, free, mates = len(clues), round(len(clues) ** 0.5), clues.copy(), [], []
    for top, left in order * np.argwhere(np.ones((order, order))):
        box = cells[top : top + order, left : left + order]
        empty = np.argwhere(box == 0)
        box[box == 0] = rng.permutation(np.setdiff1d(np.arange(1, side + 1), box))
        mates += [(len(free), len(empty))] * len(empty)  # where the free cells of this box start, and how many
        free += list(empty + np.array([top, left]))
    counts = np.array([[np.bincount(line, minlength=side + 1) for line in lines] for lines in (cells, cells.T)])
    free, mates, random = np.array(free), np.array(mates), kernels.new_random(rng)
    for steps in budget.slices(20_000):
        wander(cells, counts, free, mates, random, steps, temperature)
        budget.record(clashes=np.sum(counts[..., 1:] == 0))
        yield kernels.without_clashes(cells, clues)
