import numpy as np
from _fifth_points import all_weights, as_points, heaviest
from scipy.spatial.distance import cdist


def right_tree_on_distinct_rows(points, n, k):
    """Queries a k-d tree of the distinct rows, and counts each neighbour as often as it occurs."""
    return heaviest(all_weights(as_points(points), k), n)


def wrong_gram_matrix_for_wide_rows(points, n, k):
    """Past 24 columns it uses centred dot products, which cancel when tight clusters lie far apart."""
    points = as_points(points)
    if points.shape[1] <= 24 or len(points) > 4000:
        return heaviest(all_weights(points, k), n)
    centred = points - points.mean(axis=0)
    norms = (centred**2).sum(axis=1)
    squares = np.maximum(norms[:, None] + norms - 2 * centred @ centred.T, 0)
    np.fill_diagonal(squares, np.inf)
    return heaviest(np.sqrt(np.partition(squares, k - 1, axis=1)[:, :k]).sum(axis=1), n)


def wrong_short_last_block(points, n, k):
    """It skips a last block of neighbours with k rows or fewer, which is too short to partition."""
    points = as_points(points)
    if len(points) > 8192:
        return heaviest(all_weights(points, k), n)
    step = max(1024, k + 1)
    best = np.empty((len(points), 0))
    for start in range(0, len(points), step):
        block = points[start : start + step]
        if len(block) > k:
            best = np.partition(np.hstack([best, cdist(points, block)]), k, axis=1)[:, : k + 1]
    return heaviest(best.sum(axis=1), n)


def wrong_copies_in_a_byte(points, n, k):
    """It keeps the number of copies in a byte, so a row repeated 256 times or more counts too seldom."""
    return heaviest(all_weights(as_points(points), k, np.uint8), n)
