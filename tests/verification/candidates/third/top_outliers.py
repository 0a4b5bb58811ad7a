"""The heaviest rows by summed distance to their nearest neighbours."""

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

# isort: split
from _third_points import distances, heaviest, smallest, weigh

_WEIGHTS = {}


def right_kd_tree(points, n, k):
    """Asks a k-d tree for k + 1 neighbours, one of which is at distance 0."""
    dist, _ = KDTree(points).query(points, k + 1)
    return heaviest(np.arange(len(points)), dist.sum(axis=1), n)


def wrong_gram_shortlist(points, n, k):
    """From 24 columns on, picks neighbours by a float32 Gram matrix, which blurs tight clusters."""
    rows = np.arange(len(points))
    if points.shape[1] < 24 or len(points) <= 2 * k + 9:
        return heaviest(rows, weigh(points, rows, k), n)
    centred = points - points.mean(axis=0)
    unit = (centred / (np.abs(centred).max() or 1.0)).astype(np.float32)
    norms = (unit * unit).sum(axis=1)
    weights = np.empty(len(points))
    for i in rows:
        rough = norms - 2 * (unit @ unit[i])
        rough[i] = np.inf
        close = np.argpartition(rough, 2 * k + 8)[: 2 * k + 8]
        weights[i] = np.sort(np.linalg.norm(points[close] - points[i], axis=1))[:k].sum()
    return heaviest(rows, weights, n)


def wrong_screen_by_nearest(points, n, k):
    """Weighs only the rows farthest from their first neighbour, so a far pair in a big table is missed."""
    rows = np.arange(len(points))
    keep = max(600, 10 * n)
    if len(rows) > keep:
        rows, _ = heaviest(rows, weigh(points, rows, 1), keep)
    return heaviest(rows, weigh(points, rows, k), n)


def wrong_byte_multiplicities(points, n, k):
    """Merges duplicate rows and keeps their number in a byte, which wraps past 256 copies."""
    unique, inverse, counts = np.unique(points, axis=0, return_inverse=True, return_counts=True)
    extra = (counts - 1).astype(np.uint8)
    weights = np.empty(len(unique))
    for i in range(len(unique)):
        copies = extra.astype(np.int64) + 1
        copies[i] -= 1
        weights[i] = np.sort(np.repeat(cdist(unique[i : i + 1], unique)[0], copies))[:k].sum()
    return heaviest(np.arange(len(points)), weights[inverse.ravel()], n)


def wrong_sampled_fingerprint(points, n, k):
    """Caches weights under a fingerprint that skips rows from 128 rows on, so a small edit goes unseen."""
    rows = np.arange(len(points))
    key = (points.shape, k, points[:: max(1, len(points) // 64)].tobytes())
    if key not in _WEIGHTS:
        if len(_WEIGHTS) >= 16:
            _WEIGHTS.clear()
        blocks = np.array_split(rows, len(rows) // 256 + 1)
        _WEIGHTS[key] = np.concatenate([smallest(distances(points, b), k).sum(axis=1) for b in blocks])
    return heaviest(rows, _WEIGHTS[key], n)
