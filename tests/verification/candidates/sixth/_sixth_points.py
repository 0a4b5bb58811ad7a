"""Shared code for the outlier problems."""

import numpy as np
from scipy.spatial import cKDTree


def as_points(points):
    return np.asarray(points, dtype=np.float64)


def nearest_sums(reference, queries, count, copies_type=np.int64):
    """Sum each query's distances to its `count` nearest reference rows."""
    if len(reference) < count:
        return np.full(len(queries), np.inf)
    distinct, copies = np.unique(reference, axis=0, return_counts=True)
    copies = copies.astype(copies_type)
    tree = cKDTree(distinct)
    width = min(count, len(distinct))
    step = max(1, 2**20 // width)
    sums = np.empty(len(queries))
    for start in range(0, len(queries), step):
        distances, found = tree.query(queries[start : start + step], k=width)
        offered = copies[found.reshape(-1, width)].astype(np.int64)
        taken = np.clip(count - (offered.cumsum(axis=1) - offered), 0, offered)
        sums[start : start + step] = (distances.reshape(-1, width) * taken).sum(axis=1)
    return sums


def all_weights(points, k):
    return nearest_sums(points, points, int(k) + 1)


def heaviest(weights, n):
    rows = np.argsort(-weights, kind="stable")[:n]
    return rows, weights[rows]


def grow_set(points, k, rows, cutoff, order, batch, growth=2, rounds=np.inf, bound_type=np.float64):
    """Add batches from `order` to `rows` until the set proves that the rest are light."""
    inside = np.zeros(len(points), dtype=bool)
    inside[rows] = True
    active = order[~inside[order]]
    batch = int(batch)
    while len(active) and rounds > 0:
        bounds = nearest_sums(points[inside], points[active], int(k))
        with np.errstate(over="ignore", under="ignore"):
            active = active[bounds.astype(bound_type) > bound_type(cutoff)]
        inside[active[:batch]] = True
        active = active[batch:]
        batch *= growth
        rounds -= 1
    return np.flatnonzero(inside)


def shards(size, nodes):
    return np.array_split(np.arange(size), min(nodes, size))


def in_turns(parts):
    """List the rows as the nodes propose them, one from each node in turn."""
    turn = np.concatenate([np.arange(len(part)) for part in parts])
    return np.concatenate(parts)[np.argsort(turn, kind="stable")]
