"""Confidence intervals for a ratio of empty cells, from few seeds."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Estimate(NamedTuple):
    """A mean of logarithms of ratios, and how uncertain it is."""

    mean: float
    variance: float  # of the mean
    freedom: float  # degrees of it; 0 if there is nothing to measure the variance by

    def as_ratios(self, confidence: float) -> tuple[float, float, float]:
        """The ratio, and the ends of Student's interval for it."""
        reach = _student(confidence, self.freedom) * math.sqrt(self.variance) if self.freedom else math.inf
        with np.errstate(over="ignore"):
            ratio, low, high = np.exp([self.mean, self.mean - reach, self.mean + reach]).tolist()
        return ratio, low, high


def on_one_board(first: NDArray[np.int64], second: NDArray[np.int64]) -> Estimate:
    """(first + 1) / (second + 1), from the empty cells that two strategies left with the same seeds.

    A few seeds may agree by luck, so the variance is never taken as less than if one of them had been a cell off.
    """
    logs = np.log1p(first) - np.log1p(second)
    one_cell = math.log1p(1 / (1 + (first.mean() + second.mean()) / 2))
    return _of_sample(logs, least_variance=one_cell**2 / len(logs))


def on_these_boards(boards: Sequence[Estimate]) -> Estimate:
    """The geometric mean of the boards' ratios, where only the seeds are chance: Welch and Satterthwaite's rule."""
    means, variances, freedoms = np.array(boards).T
    freedom = variances.sum() ** 2 / (variances**2 / freedoms).sum() if freedoms.all() else 0
    return Estimate(means.mean(), variances.sum() / len(boards) ** 2, freedom)


def on_boards_like_these(boards: Sequence[Estimate]) -> Estimate:
    """The same mean, where the boards too are a sample. It is never surer than the mean on just these boards."""
    means, fixed = np.array([board.mean for board in boards]), on_these_boards(boards)
    sample = _of_sample(means, least_variance=len(boards) * fixed.variance)
    return sample._replace(freedom=min(sample.freedom, fixed.freedom or math.inf))


def _of_sample(values: NDArray[np.float64], least_variance: float) -> Estimate:
    variance = float(values.var(ddof=1)) if len(values) > 1 else 0.0
    return Estimate(float(values.mean()), max(variance, least_variance) / len(values), len(values) - 1)


def _student(confidence: float, freedom: float) -> float:
    """The t within ± which Student's distribution has `confidence`. With t = √freedom · tan(angle), its density is
    a power of cos(angle)."""
    angles = np.linspace(0, math.pi / 2, 20_001)
    mass = np.cumsum(np.cos((angles[:-1] + angles[1:]) / 2) ** (freedom - 1))
    return math.sqrt(freedom) * math.tan(np.interp(confidence * mass[-1], mass, angles[1:]))
