"""Carries the modelled times on to more ranks than there was time to host."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import nnls

from twinbench.benchmarks.scaling.records import Point, Split
from twinbench.core.arrays import Floats

FEWEST_POINTS = 4
"""One for each of the three terms of a fit, and one more to try it on."""


def extrapolate(points: Sequence[Point], ranks: int) -> Split:
    """Fit work, waiting and messages apart, each by terms that none can take away from.

    Work and waiting have a part that ranks share, one that each repeats, and one that each spends on every
    other. Messages have a fixed part, one for each level of a tree, and one for each rank.
    """
    known = np.array([point.ranks for point in points], float)
    seconds, slowest, work = np.array([point.median for point in points]).T

    def fit(times: Floats, terms: str) -> float:
        weights, _ = nnls(_terms(known, terms) / seconds[:, None], times / seconds)
        return float(_terms([ranks], terms)[0] @ weights)

    computing = fit(work, "work")
    waiting, messages = fit(slowest - work, "work"), fit(seconds - slowest, "messages")
    return Split(computing + waiting + messages, computing + waiting, computing)


def _terms(ranks: ArrayLike, kind: str) -> Floats:
    p = np.asarray(ranks, float)
    return np.column_stack([1 / p if kind == "work" else np.log(p), np.ones_like(p), p])


def trend_error(points: Sequence[Point]) -> float:
    """The relative error of extrapolating to the last of `points` from the others."""
    *earlier, last = points
    return extrapolate(earlier, last.ranks).seconds / last.median.seconds - 1
