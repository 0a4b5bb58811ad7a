"""Distances and the rounds of the solving-set algorithm."""

import numpy as np
from scipy.spatial.distance import cdist


def distances(points, rows):
    dist = cdist(points[rows], points)
    dist[np.arange(len(rows)), rows] = np.inf
    return dist


def smallest(dist, k):
    return dist if dist.shape[1] <= k else np.partition(dist, k - 1, axis=1)[:, :k]


def weigh(points, rows, k):
    parts = [smallest(distances(points, rows[i : i + 256]), k).sum(axis=1) for i in range(0, len(rows), 256)]
    return np.concatenate(parts)


def heaviest(rows, weights, n):
    order = np.argsort(-weights, kind="stable")[:n]
    return rows[order], weights[order]


class Search:
    """Exact weights for the rows chosen so far, and upper bounds for the others."""

    def __init__(self, points, n, k, far=np.inf):
        self.points, self.n, self.k = points, n, k
        self.near = np.full((len(points), k), far)
        self.chosen = np.zeros(len(points), dtype=bool)
        self.rows, self.weights = np.empty(0, dtype=np.int64), np.empty(0)

    def cutoff(self):
        return self.weights[-1] if len(self.rows) == self.n else -np.inf

    def active(self, cutoff=None):
        bounds = self.near.sum(axis=1)
        rows = np.flatnonzero(~self.chosen & (bounds > (self.cutoff() if cutoff is None else cutoff)))
        return rows[np.argsort(-bounds[rows], kind="stable")]

    def add(self, batch, nearest=smallest):
        dist = distances(self.points, batch)
        weights = nearest(dist, self.k).sum(axis=1)
        self.near = smallest(np.hstack([self.near, dist.T]), self.k)
        self.chosen[batch] = True
        self.rows, self.weights = heaviest(np.r_[self.rows, batch], np.r_[self.weights, weights], self.n)

    def answer(self):
        return self.rows, self.weights, np.flatnonzero(self.chosen)
