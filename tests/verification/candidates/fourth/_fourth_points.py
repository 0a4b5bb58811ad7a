import math

import numpy as np
from scipy.spatial.distance import cdist


def nearest(points, k):
    index = np.empty((len(points), k), dtype=np.int64)
    weight = np.empty(len(points))
    for lo in range(0, len(points), 256):
        d = cdist(points[lo : lo + 256], points)
        d[np.arange(len(d)), lo + np.arange(len(d))] = np.inf
        near = np.argpartition(d, k - 1, axis=1)[:, :k]
        index[lo : lo + 256] = near
        weight[lo : lo + 256] = np.take_along_axis(d, near, axis=1).sum(axis=1)
    return index, weight


def heaviest(weight, n):
    rows = np.argsort(-weight, kind="stable")[:n]
    return rows, weight[rows]


def rounds(points, n, k, m, shards, limit=math.inf, slack=0.0):
    size = len(points)
    best = np.full((size, k), np.inf)
    exact = np.full(size, -np.inf)
    done = np.zeros(size, dtype=bool)
    batch = np.arange(min(m, size))
    count = 0
    while len(batch) and count < limit:
        count += 1
        for c in batch:
            replies = []
            for shard in shards:
                d = cdist(points[c : c + 1], points[shard])[0]
                d[shard == c] = np.inf
                replies.append(np.sort(d)[:k])
                best[shard] = np.sort(np.column_stack([best[shard], d]), axis=1)[:, :k]
            exact[c] = np.sort(np.concatenate(replies))[:k].sum()
        done[batch] = True
        bound = best.sum(axis=1)
        active = np.flatnonzero(~done & (bound > np.sort(exact)[-n] * (1 + slack)))
        batch = active[np.argsort(-bound[active], kind="stable")[:m]]
    return *heaviest(exact, n), np.flatnonzero(done)
