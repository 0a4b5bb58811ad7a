"""The order of outliers: by falling weight, with ties to the lower row."""

import numpy as np

from twinbench.core.arrays import Bools, Floats, Ints


def heaviest(count: int, rows: Ints, weights: Floats) -> Ints:
    """The places of the first `count` rows in that order."""
    places = np.arange(len(rows))
    if 0 < count < len(rows):
        places = np.flatnonzero(weights >= np.partition(weights, -count)[-count])
    return places[np.lexsort((rows[places], -weights[places]))[:count]]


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
        """Take in new `rows`. Weights under the cutoff need not be exact."""
        rows, weights = np.concatenate([self.rows, rows]), np.concatenate([self.weights, weights])
        kept = heaviest(self.n, rows, weights)
        self.rows, self.weights = rows[kept], weights[kept]
        if len(kept) == self.n:
            self.cutoff, self.last = float(self.weights[-1]), int(self.rows[-1])

    def yield_to(self, rows: Ints, weights: Floats) -> Bools:
        """Which of `rows` would enter, if they had these weights."""
        return (weights > self.cutoff) | ((weights == self.cutoff) & (rows < self.last))
