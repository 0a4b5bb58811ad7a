"""Candidates for solving-set."""

import numpy as np
from _fresh_points import _top, _weights


def _solve(points, n, k, start=(), short_sums=False):
    rows, weights = _top(_weights(points, k), n)
    chosen = np.union1d(rows, np.asarray(start, dtype=np.int64))
    bound = _weights(points, min(k, len(chosen)) if short_sums else k, chosen)
    return rows, weights, np.union1d(chosen, np.flatnonzero(bound > weights[-1] * (1 - 1e-12)))


def _spread(points):
    return np.arange(0, len(points), 4)


def right_random_net_then_patch(points, n, k, seed=0):
    """Starts from a random third of the rows, adds all it fails to bound, and returns the set unsorted."""
    rng = np.random.default_rng(seed)
    rows, weights, chosen = _solve(points, n, k, np.flatnonzero(rng.random(len(points)) < 1 / 3))
    return rows, weights, rng.permutation(chosen)


def wrong_short_set_bounds(points, n, k):
    """Sums what neighbours there are when the starting set has fewer than k rows."""
    return _solve(points, n, k, _spread(points), short_sums=True)


def wrong_redundant_rows_dropped_together(points, n, k):
    """Drops at once every member that the rest of the set bounds, though they bound each other."""
    rows, weights, chosen = _solve(points, n, k, _spread(points))
    needed = chosen[_weights(points, k, chosen)[chosen] > weights[-1]]
    return rows, weights, np.union1d(rows, needed)


def wrong_weights_against_the_set(points, n, k):
    """Reports each outlier's upper bound from the set in place of its exact weight."""
    rows, _, chosen = _solve(points, n, k, _spread(points))
    order, weights = _top(_weights(points, k, chosen)[rows], n)
    return rows[order], weights, chosen
