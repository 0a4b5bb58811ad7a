"""Candidates for `solving-set`, written from the contract alone."""

import numpy as np
from scipy.spatial.distance import cdist
from top_outliers import _smallest, _top, _weights


def _grow(points, n, k, batch=8, slack=1.0, margin=0.0, rounds=None, seed=0):
    """Add the rows of highest bound until every row left out is bounded by the n-th weight."""
    size = len(points)
    nearest = np.full((size, k), np.inf)
    weights = np.full(size, -np.inf)
    fresh = np.random.default_rng(seed).permutation(size)[:batch]
    done = 0
    while len(fresh) and done != rounds:
        distances = cdist(points[fresh], points)
        distances[np.arange(len(fresh)), fresh] = np.inf
        weights[fresh] = _smallest(distances, k).sum(axis=1)
        nearest = _smallest(np.hstack([nearest, distances.T]), k)
        bounds = nearest.sum(axis=1)
        cutoff = np.partition(weights, -n)[-n]
        active = np.flatnonzero((weights < 0) & (bounds > cutoff * slack + margin))
        fresh = active[np.argsort(-bounds[active], kind="stable")[:batch]]
        done += 1
    return *_top(weights, n), np.flatnonzero(weights >= 0)


def right_every_row(points, n, k):
    """Offer the whole data set, last row first, as the solving set."""
    rows, weights = _top(_weights(points, k), n)
    return rows.tolist(), weights.tolist(), list(range(len(points)))[::-1]


def right_random_rounds(points, n, k, seed=0):
    """Grow the set in rounds of five from a random start, and print its size."""
    rows, weights, solving = _grow(points, n, k, batch=5, seed=seed)
    print(f"kept {len(solving)} of {len(points)} rows")
    return rows, weights, solving


def wrong_only_the_outliers(points, n, k):
    """Offer the outliers themselves as the solving set."""
    rows, weights = _top(_weights(points, k), n)
    return rows, weights, rows


def wrong_outliers_left_out(points, n, k):
    """Leave the reported rows out of the set."""
    rows, weights, solving = _grow(points, n, k)
    return rows, weights, np.setdiff1d(solving, rows)


def wrong_eager_cutoff(points, n, k):
    """Report exact outliers, but retire a row whose bound is up to 1% above the cutoff."""
    rows, weights = _top(_weights(points, k), n)
    return rows, weights, np.union1d(rows, _grow(points, n, k, slack=1.01)[2])


def wrong_absolute_tolerance(points, n, k):
    """Compare bounds with a fixed tolerance of 1e-9, whatever the scale of the data."""
    return _grow(points, n, k, margin=1e-9)


def wrong_capped_rounds(points, n, k):
    """Give up 32 rounds after there are enough rows to report."""
    return _grow(points, n, k, rounds=n // 8 + 33)


def wrong_duplicates_removed_from_the_set(points, n, k):
    """Keep one copy of each repeated point in the set."""
    rows, weights, solving = _grow(points, n, k)
    distinct = np.unique(points[solving], axis=0, return_index=True)[1]
    return rows, weights, np.union1d(rows, solving[distinct])
