import numpy as np
from _fourth_points import heaviest, nearest
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

_WEIGHTS = {}


def right_kd_tree(points, n, k):
    """Asks a k-d tree for k + 1 neighbours, one of which is at distance zero."""
    return heaviest(KDTree(points).query(points, k + 1)[0].sum(axis=1), n)


def wrong_gram_when_wide(points, n, k):
    """Uses centred dot products from 24 columns on, which cancel when tight clusters lie far apart."""
    if points.shape[1] < 24:
        return heaviest(nearest(points, k)[1], n)
    x = points - points.mean(axis=0)
    norm = (x * x).sum(axis=1)
    d = np.sqrt(np.maximum(norm[:, None] + norm - 2 * x @ x.T, 0))
    np.fill_diagonal(d, np.inf)
    return heaviest(np.sort(d, axis=1)[:, :k].sum(axis=1), n)


def wrong_short_last_tile(points, n, k):
    """Skips a last tile of reference rows if it is too short to partition."""
    best = np.full((len(points), k), np.inf)
    step = max(384, k + 1)
    for lo in range(0, len(points), step):
        d = cdist(points, points[lo : lo + step])
        if d.shape[1] <= k:
            break
        own = np.arange(d.shape[1])
        d[lo + own, own] = np.inf
        best = np.partition(np.hstack([best, d]), k, axis=1)[:, :k]
    return heaviest(best.sum(axis=1), n)


def wrong_byte_multiplicity(points, n, k):
    """Merges duplicate rows and keeps the number of spare copies in a byte, which wraps."""
    unique, inverse, copies = np.unique(points, axis=0, return_inverse=True, return_counts=True)
    spare = (copies - 1).astype(np.uint8).astype(np.int64)
    weight = np.array(
        [np.sort(np.repeat(cdist(row[None], unique)[0], spare + 1))[1 : k + 1].sum() for row in unique]
    )
    return heaviest(weight[inverse.ravel()], n)


def wrong_cache_by_strided_rows(points, n, k):
    """Caches weights under a fingerprint of about 64 rows, and so misses a change to the others."""
    key = (points.shape, k, points[:: max(1, len(points) // 64)].tobytes())
    if key not in _WEIGHTS:
        _WEIGHTS[key] = nearest(points, k)[1]
    return heaviest(_WEIGHTS[key], n)
