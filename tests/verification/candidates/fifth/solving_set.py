import numpy as np
from _fifth_points import all_weights, as_points, grow_set, heaviest


def right_grown_set(points, n, k):
    """Finds the outliers with a k-d tree, then grows the set until it bounds every other row."""
    points = as_points(points)
    rows, weights = heaviest(all_weights(points, k), n)
    return rows, weights, grow_set(points, rows, weights[-1], k)


def wrong_slack_in_pruning(points, n, k):
    """It prunes with a relative slack of 1e-5, so a row just over the n-th weight stays outside the set."""
    points = as_points(points)
    rows, weights = heaviest(all_weights(points, k), n)
    return rows, weights, grow_set(points, rows, weights[-1] * (1 + 1e-5), k)


def wrong_large_set_loses_copies(points, n, k):
    """It shrinks a set of over 200 rows by dropping duplicates, which other rows need as neighbours."""
    points = as_points(points)
    rows, weights = heaviest(all_weights(points, k), n)
    solving = grow_set(points, rows, weights[-1], k)
    if len(solving) > 200:
        _, firsts = np.unique(points[solving], axis=0, return_index=True)
        solving = np.union1d(solving[firsts], rows)
    return rows, weights, solving
