"""Candidates for top-outliers."""

import numpy as np
from _fresh_points import _nearest, _top, _weights
from scipy.spatial.distance import cdist


def right_shuffled_rows(points, n, k, seed=0):
    """Scores the rows in a random order, so ties fall differently for each seed, and returns lists."""
    order = np.random.default_rng(seed).permutation(len(points))
    rows, weights = _top(_weights(points[order], k), n)
    return order[rows].tolist(), weights.tolist()


def wrong_shortlist_by_kth_distance(points, n, k):
    """Ranks only the 2n + 2 rows whose k-th neighbour is farthest."""
    near = np.concatenate(list(_nearest(points, k)))
    shortlist = np.argsort(-near.max(axis=1), kind="stable")[: 2 * n + 2]
    rows, weights = _top(near[shortlist].sum(axis=1), n)
    return shortlist[rows], weights


def wrong_centred_on_the_mean(points, n, k):
    """Centres a copy first, which rounds away a tight cluster when one row is very far."""
    return _top(_weights(points - points.mean(axis=0), k), n)


def wrong_unrolled_dimensions(points, n, k):
    """Takes wide points eight coordinates at a time and forgets the remainder."""
    width = points.shape[1]
    used = width if width < 16 else width - width % 8
    return _top(_weights(points, k, distance=lambda a, b: cdist(a[:, :used], b[:, :used])), n)
