"""Candidates for `top-outliers`, written from the contract alone."""

import math

import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

_CACHE = {}


def _smallest(distances, k):
    return np.sort(np.partition(distances, k - 1, axis=1)[:, :k], axis=1)


def _nearest(points, k, metric=cdist):
    """Each row's k smallest distances to other rows, ascending."""
    blocks = []
    for start in range(0, len(points), 256):
        distances = metric(points[start : start + 256], points)
        np.fill_diagonal(distances[:, start:], np.inf)
        blocks.append(_smallest(distances, k))
    return np.concatenate(blocks)


def _weights(points, k, metric=cdist):
    return _nearest(points, k, metric).sum(axis=1)


def _top(weights, n):
    rows = np.argsort(-weights, kind="stable")[:n]
    return rows, weights[rows]


def _tree_weights(points, k, eps=0.0):
    return cKDTree(points).query(points, k + 1, eps=eps)[0].sum(axis=1)


def _pruned(points, n, k, sample, slack):
    """Weigh rows in the order of an upper bound from `sample`, until none can enter the top."""
    bounds = _smallest(cdist(points, points[sample]), k + 1).sum(axis=1)
    weights = np.full(len(points), -np.inf)
    cutoff = -np.inf
    for row in np.argsort(-bounds):
        if bounds[row] < cutoff * slack:
            break
        weights[row] = _smallest(cdist(points[[row]], points), k + 1).sum()
        cutoff = np.partition(weights, -n)[-n]
    return _top(weights, n)


def right_ties_to_the_higher_row(points, n, k):
    """Break ties by the higher row and add the farthest neighbour first."""
    weights = _nearest(points, k)[:, ::-1].cumsum(axis=1)[:, -1]
    rows = np.argsort(weights, kind="stable")[::-1][:n]
    return rows.astype(np.uint32), weights[rows]


def right_pure_python(points, n, k):
    """Compare every pair in slow Python and return lists."""
    table = points.tolist()
    weights = [math.fsum(sorted(math.dist(a, b) for b in table)[: k + 1]) for a in table]
    rows = sorted(range(len(table)), key=lambda row: -weights[row])[:n]
    return rows, [weights[row] for row in rows]


def right_tree_in_few_dimensions(points, n, k):
    """Use a k-d tree, and decline more than eight dimensions."""
    if points.shape[1] > 8:
        raise NotImplementedError("at most eight dimensions")
    return _top(_tree_weights(points, k), n)


def right_random_pruning(points, n, k, seed=0):
    """Prune by bounds from a random sample, which leaves the answer exact."""
    sample = np.random.default_rng(seed).permutation(len(points))[: k + 64]
    return _pruned(points, n, k, sample, 1.0)


def wrong_own_neighbour(points, n, k):
    """Count a row as one of its own k neighbours."""
    return _top(_nearest(points, k)[:, :-1].sum(axis=1), n)


def wrong_squared_distances(points, n, k):
    """Never take the square root."""
    return _top((_nearest(points, k) ** 2).sum(axis=1), n)


def wrong_lightest_first(points, n, k):
    """Return the right rows in ascending order of weight."""
    rows, weights = _top(_weights(points, k), n)
    return rows[::-1], weights[::-1]


def wrong_gram_cancellation(points, n, k):
    """Expand the squared distance into dot products, which cancel far from the origin."""

    def metric(a, b):
        return np.sqrt(np.maximum((a * a).sum(axis=1)[:, None] + (b * b).sum(axis=1) - 2 * a @ b.T, 0))

    return _top(_weights(points, k, metric), n)


def wrong_float32_points(points, n, k):
    """Store the centred points in single precision."""
    return _top(_weights((points - points.mean(axis=0)).astype(np.float32), k), n)


def wrong_duplicates_are_not_neighbours(points, n, k):
    """Leave a row itself out by masking every zero distance."""

    def metric(a, b):
        distances = cdist(a, b)
        return np.where(distances > 0, distances, np.inf)

    return _top(_weights(points, k, metric), n)


def wrong_tail_block_unscored(points, n, k):
    """Past 1,024 rows, score only the full blocks."""
    weights = _weights(points, k)
    if len(points) > 1024:
        weights[len(points) // 1024 * 1024 :] = 0
    return _top(weights, n)


def wrong_approximate_when_large(points, n, k):
    """Switch to an approximate tree search past 2,000 rows."""
    return _top(_tree_weights(points, k, eps=1.0 if len(points) > 2000 else 0.0), n)


def wrong_eager_pruning(points, n, k):
    """Stop once the next upper bound is less than 2% above the cutoff."""
    return _pruned(points, n, k, np.arange(len(points))[: k + 64], 1.02)


def wrong_tied_rows_repeat(points, n, k):
    """Find each row by looking its weight up, so that equal weights name one row."""
    weights = _weights(points, k).tolist()
    heaviest = sorted(weights, reverse=True)[:n]
    return [weights.index(weight) for weight in heaviest], heaviest


def wrong_moves_the_points(points, n, k):
    """Move the first row to the origin in the caller's array."""
    points -= points[0].copy()
    return _top(_weights(points, k), n)


def wrong_cache_ignores_k(points, n, k):
    """Remember the weights by the points alone."""
    key = (points.shape, hash(points.tobytes()))
    if key not in _CACHE:
        _CACHE[key] = _weights(points, k)
    return _top(_CACHE[key], n)
