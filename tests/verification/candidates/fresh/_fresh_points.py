"""Distance sums shared by the outlier candidates."""

import numpy as np
from scipy.spatial.distance import cdist


def _nearest(points, k, among=None, distance=cdist):
    """Yield, a block of rows at a time, the k least distances to the other rows in `among`."""
    among = np.arange(len(points)) if among is None else np.asarray(among)
    pool, step = points[among], max(1, 2**20 // len(among))
    for start in range(0, len(points), step):
        block = distance(points[start : start + step], pool)
        own = np.flatnonzero((among >= start) & (among < start + step))
        block[among[own] - start, own] = np.inf
        if k > len(among):
            block = np.pad(block, ((0, 0), (0, k - len(among))), constant_values=np.inf)
        yield np.partition(block, k - 1, axis=1)[:, :k]


def _weights(points, k, among=None, distance=cdist):
    return np.concatenate([block.sum(axis=1) for block in _nearest(points, k, among, distance)])


def _top(weights, n):
    rows = np.argsort(-weights, kind="stable")[:n]
    return rows, weights[rows]
