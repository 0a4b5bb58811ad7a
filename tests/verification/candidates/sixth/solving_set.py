import numpy as np
from _sixth_points import all_weights, as_points, grow_set, heaviest


def right_random_doubling(points, n, k, seed=0):
    """Grow the set from the top rows by doubling random batches of rows not yet proved light."""
    points = as_points(points)
    rows, weights = heaviest(all_weights(points, k), n)
    order = np.random.default_rng(seed).permutation(len(points))
    return rows, weights, grow_set(points, k, rows, weights[-1], order, k)


def wrong_single_precision_bounds(points, n, k):
    """Bounds meet the cutoff in float32, which prunes wrongly at near ties and at extreme scales."""
    points = as_points(points)
    rows, weights = heaviest(all_weights(points, k), n)
    order = np.arange(len(points))
    return rows, weights, grow_set(points, k, rows, weights[-1], order, k, bound_type=np.float32)


def wrong_round_limit(points, n, k, seed=0):
    """Growth stops silently after 40 rounds, too soon when the set needs thousands of rows."""
    points = as_points(points)
    rows, weights = heaviest(all_weights(points, k), n)
    order = np.random.default_rng(seed).permutation(len(points))
    return rows, weights, grow_set(points, k, rows, weights[-1], order, max(k, 64), growth=1, rounds=40)
