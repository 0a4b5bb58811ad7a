"""Shared code for the outlier problems."""

import numpy as np
from scipy.spatial import cKDTree


def as_points(points):
    return np.asarray(points, dtype=np.float64)


class Neighbours:
    """A k-d tree on the distinct rows, with the number of copies of each."""

    def __init__(self, points, count_type=np.int64):
        self.sites, inverse, copies = np.unique(points, axis=0, return_inverse=True, return_counts=True)
        self.site_of = inverse.ravel()
        self.copies = copies.astype(count_type)
        self.tree = cKDTree(self.sites)

    def nearest_sum(self, queries, k):
        width = min(k, len(self.sites))
        step = max(1, 2**20 // width)
        sums = np.empty(len(queries))
        for start in range(0, len(queries), step):
            distances, sites = self.tree.query(queries[start : start + step], width)
            copies = self.copies[sites.reshape(-1, width)].astype(np.int64)
            taken = np.diff(np.minimum(copies.cumsum(axis=1), k), axis=1, prepend=0)
            sums[start : start + step] = (distances.reshape(-1, width) * taken).sum(axis=1)
        return sums


def all_weights(points, k, count_type=np.int64):
    index = Neighbours(points, count_type)
    return index.nearest_sum(index.sites, int(k) + 1)[index.site_of]


def heaviest(weights, n):
    rows = np.argsort(-weights, kind="stable")[:n]
    return rows, weights[rows]


def grow_set(points, rows, cutoff, k, m=4, nodes=1):
    """Add rounds of m rows until none outside outweighs the cutoff, with ever rarer updates of the bounds."""
    k, m = int(k), int(m)
    inside = np.zeros(len(points), dtype=bool)
    inside[rows] = True
    active = np.flatnonzero(~inside)
    while len(active):
        size = int(inside.sum())
        if size >= k:
            index = Neighbours(points[inside])
            shares = np.array_split(active, min(int(nodes), len(active)))
            active = np.concatenate([part[index.nearest_sum(points[part], k) > cutoff] for part in shares])
        take = min(len(active), m * max(1, size // (2 * m)))
        picks = np.arange(take) * len(active) // max(take, 1)
        inside[active[picks]] = True
        active = np.delete(active, picks)
    return np.flatnonzero(inside)
