"""The annealer's settings, fitted to the side of a board and to its degree: the options of an empty cell, on average.

The constants were fitted on scrambled boards of orders 6 to 20.
"""

from dataclasses import dataclass

import numpy as np

_FINAL_HEAT = 0.06
_SMALL = 81  # the largest side at which a board of the hard band is sometimes completed
_DENSE = 7.3  # below this degree a board has few completions, and a warm walk can fall into one


@dataclass(frozen=True)
class Schedule:
    degree: float
    heat: float  # at the start
    hold: float  # the share of the budget that passes before cooling starts
    bias: float
    tilt: float
    merging: bool  # whether threads pool their gains; where a completion is in reach, each takes its own chance

    def heat_at(self, spent: float) -> float:
        """The heat when this share of the budget is `spent`."""
        cooled = (spent - self.hold) / (1 - self.hold) if spent > self.hold else 0.0
        return float(self.heat ** (1 - cooled) * min(self.heat, _FINAL_HEAT) ** cooled)

    def uphill(self, heat: float) -> float:
        """A stuck need's chance to take each option that evicts two."""
        return float(heat * self.degree**-1.3)


COLD = Schedule(degree=1, heat=0, hold=0, bias=0, tilt=0, merging=False)


def fit_schedule(side: int, degree: float) -> Schedule:
    """Start at the melting point, above which empty cells multiply and well below which they hardly move.

    A small board with options to spare is held there, where it has the best chance of being completed. Any other
    ends fuller if it cools all along. A dense one is first held well above, for its chance of falling into place.
    """
    melting_point = 0.3 + 0.55 * (64 / side) ** 2.3
    if degree < _DENSE:
        hold = float(np.interp(side, (36, 64), (0.9, 0.35)))
        return Schedule(degree, melting_point + 0.8, hold, bias=1.0, tilt=0, merging=False)
    hold = float(np.interp(side, (81, 210), (0.9, 0)) * np.interp(degree / side, (0.08, 0.15), (0, 1)))
    tilt = float(np.interp(degree, (8, 28), (0, 4)))
    return Schedule(degree, melting_point, hold, bias=0.85, tilt=tilt, merging=side > _SMALL)
