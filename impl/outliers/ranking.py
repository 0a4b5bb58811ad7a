"""The order of outliers: by falling weight, with ties to the lower row."""

import math

import numpy as np

from twinbench.core.arrays import Bools, Floats, Ints


def heaviest(count: int, rows: Ints | Floats, weights: Floats) -> Ints:
    """The places of the first `count` rows in that order, leaving out any of negative weight."""
    places = _finalists(count, weights)
    return places[np.lexsort((rows[places], -weights[places]))[:count]]


def greatest(count: int, weights: Floats) -> Ints:
    """The same in rising order of place, with ties broken anyhow, which spares sorting by weight."""
    places = _finalists(count, weights)
    if len(places) <= count:
        return places
    return np.sort(places[np.argpartition(-weights[places], count)[:count]])


def _finalists(count: int, weights: Floats) -> Ints:
    """The count-th of a sample is no heavier than that of all, so few rows need a closer look."""
    if not count:
        return np.empty(0, np.int64)
    sample = weights[:: math.isqrt(len(weights) // count) or 1]
    floor = np.partition(sample, -count)[-count] if len(sample) > count else 0.0
    return (weights >= max(floor, 0.0)).nonzero()[0]


def total(lists: Floats) -> Floats:
    """The sum of each row of rising distances, in the order in which the kernels add."""
    return np.cumsum(lists, axis=1)[:, -1]


class Leaders:
    """The n heaviest rows whose weights are known so far."""

    def __init__(self, n: int) -> None:
        self.n = n
        self.rows: Ints = np.empty(0, np.int64)
        self.weights: Floats = np.empty(0)
        self.cutoff, self.last = 0.0, np.iinfo(np.int64).max
        """The weight and the row of the n-th, once there are n."""

    def add(self, rows: Ints, weights: Floats) -> None:
        """Take in `rows`, which may have been seen before. Weights under the cutoff need not be exact."""
        entering = self.yield_to(rows, weights)
        if not entering.any():
            return
        rows, first = np.unique(np.concatenate([self.rows, rows[entering]]), return_index=True)
        weights = np.concatenate([self.weights, weights[entering]])[first]
        kept = heaviest(self.n, rows, weights)
        self.rows, self.weights = rows[kept], weights[kept]
        if len(kept) == self.n:
            self.cutoff, self.last = float(self.weights[-1]), int(self.rows[-1])

    def yield_to(self, rows: Ints | Floats, weights: Floats) -> Bools:
        """Which of `rows` would enter, if they had these weights."""
        return np.where(rows < self.last, weights >= self.cutoff, weights > self.cutoff)
