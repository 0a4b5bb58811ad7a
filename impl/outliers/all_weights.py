"""The weight of every row, by one k-nearest-neighbour query for each. Nothing can be pruned here.

A row is its own nearest neighbour, at distance 0, so each query keeps k + 1 distances.
"""

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.impl.outliers.dispatch import MIN_QUANTIZED_COLUMNS_FOR_ALL_ROWS, index_for

DUPLICATE_SAMPLE_ROWS = 256
"""Duplicates are sought only if a sample of about this size has a pair. Rarer ones cost less than a sort."""


def weights(points: Floats, k: int) -> Floats:
    """Every row's weight among the other rows."""
    rows, found = without_surplus_duplicates(points, k + 1), np.zeros(len(points))
    index = index_for(points[rows], all_rows=True)
    weighed = np.empty(len(index.rows))
    weighed[index.rows] = index.query_rows(np.arange(len(weighed)), k + 1, 0.0).weights
    found[rows] = weighed
    return found


def weights_among(points: Floats, others: Floats, k: int) -> Floats:
    """Every row's weight with neighbours from `others`, less one that equals it."""
    index = index_for(others[without_surplus_duplicates(others, k + 1)], all_rows=True)
    return index.weights_of(points, k + 1)


def without_surplus_duplicates(points: Floats, keep: int) -> Ints | slice:
    """The rows, less the copies of a row past its first `keep`, which weigh 0 and change no other weight.

    The quantized index cannot break ties, so each query near the copies would compute the exact distance to
    every one of them. Sorting by a fixed projection brings equal rows together.
    """
    if points.shape[1] < MIN_QUANTIZED_COLUMNS_FOR_ALL_ROWS:
        return slice(None)
    direction = np.sin(np.arange(points.shape[1]) + 1)
    sample = np.vecdot(points[:: len(points) // DUPLICATE_SAMPLE_ROWS + 1], direction)
    if np.diff(np.sort(sample)).all():
        return slice(None)
    order = np.argsort(np.vecdot(points, direction))
    ranked = points[order]
    runs = np.cumsum(np.append(True, (ranked[1:] != ranked[:-1]).any(axis=1)))
    return np.delete(np.arange(len(points)), order[keep:][runs[keep:] == runs[:-keep]])
