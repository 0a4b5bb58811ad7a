"""The order of outliers, which is by falling weight with ties to the lower row, and the running top n."""

import math

import numpy as np

from twinbench.core.arrays import Bools, Floats, Ints


def heaviest(count: int, rows: Ints | Floats, weights: Floats) -> Ints:
    """The indices of the first `count` rows in that order, leaving out any of negative weight."""
    indices = _preselect(count, weights)
    return indices[np.lexsort((rows[indices], -weights[indices]))[:count]]


def greatest(count: int, weights: Floats) -> Ints:
    """The same in rising order of index and with ties broken anyhow, which spares the sort by weight."""
    indices = _preselect(count, weights)
    if len(indices) <= count:
        return indices
    return np.sort(indices[np.argpartition(-weights[indices], count)[:count]])


def _preselect(count: int, weights: Floats) -> Ints:
    """The indices of the weights that reach a sample's `count`-th greatest. They include the top `count`."""
    if not count:
        return np.empty(0, np.int64)
    sample = weights[:: math.isqrt(len(weights) // count) or 1]
    floor = np.partition(sample, -count)[-count] if len(sample) > count else 0.0
    return (weights >= max(floor, 0.0)).nonzero()[0]


def row_sums(distances: Floats) -> Floats:
    """The sum of each row of rising distances, added in the same order as in the kernels."""
    return np.cumsum(distances, axis=1)[:, -1]


class TopN:
    """The n heaviest of the rows whose weights are known so far."""

    def __init__(self, n: int) -> None:
        self.n = n
        self.rows: Ints = np.empty(0, np.int64)
        self.weights: Floats = np.empty(0)
        self.cutoff, self.cutoff_row = 0.0, np.iinfo(np.int64).max
        """The weight and the row of the n-th. Until there are n, they let every row in."""

    def add(self, rows: Ints, weights: Floats) -> None:
        """Take in `rows`, which may have been added before. Weights under the cutoff need not be exact."""
        entering = self.admits(rows, weights)
        if not entering.any():
            return
        rows, first = np.unique(np.concatenate([self.rows, rows[entering]]), return_index=True)
        weights = np.concatenate([self.weights, weights[entering]])[first]
        kept = heaviest(self.n, rows, weights)
        self.rows, self.weights = rows[kept], weights[kept]
        if len(kept) == self.n:
            self.cutoff, self.cutoff_row = float(self.weights[-1]), int(self.rows[-1])

    def admits(self, rows: Ints | Floats, weights: Floats) -> Bools:
        """Which of `rows` would enter the top n if they had these weights."""
        return np.where(rows < self.cutoff_row, weights >= self.cutoff, weights > self.cutoff)
