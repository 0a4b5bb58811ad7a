"""Carries the modelled times on to more ranks than there was time to host."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import nnls

from twinbench.benchmarks.scaling.records import Point, Split
from twinbench.core.arrays import Floats

FEWEST_POINTS = 4
"""One for each of the three terms of a fit, and one more to try it on."""


def extrapolate(points: Sequence[Point], ranks: int) -> Split:
    """Fit work, waiting and messages apart, each as ``a f(P) + b + c P`` with no negative term.

    b is what every rank repeats, and c what each spends on every other. f is 1 / P for the work and waiting
    that ranks share, and log P for the trees that messages follow.
    """
    counts = np.array([*(point.ranks for point in points), ranks], float)
    seconds, slowest, work = np.array([point.median for point in points]).T

    def fit(times: Floats, f: Callable[[Floats], Floats]) -> float:
        terms = np.column_stack([f(counts), np.ones_like(counts), counts])
        weights, _ = nnls(terms[:-1] / seconds[:, None], times / seconds)
        return float(terms[-1] @ weights)

    computing, waiting = fit(work, np.reciprocal), fit(slowest - work, np.reciprocal)
    return Split(computing + waiting + fit(seconds - slowest, np.log), computing + waiting, computing)


def trend_error(points: Sequence[Point]) -> float:
    """The relative error of extrapolating to the last of `points` from the others."""
    *earlier, last = points
    return extrapolate(earlier, last.ranks).seconds / last.median.seconds - 1
