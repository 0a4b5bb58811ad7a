import numpy as np
from _sixth_points import all_weights, as_points, heaviest, nearest_sums
from scipy.spatial import cKDTree


def right_tree_of_distinct_rows(points, n, k):
    """Weigh every row with a k-d tree of the distinct rows and their numbers of copies."""
    return heaviest(all_weights(as_points(points), k), n)


def wrong_gram_matrix_when_wide(points, n, k):
    """Wide tables use a centred Gram matrix, which cancels when tight clusters lie far apart."""
    points = as_points(points)
    if points.shape[1] < 24 or not 64 <= len(points) <= 4096:
        return heaviest(all_weights(points, k), n)
    centred = points - points[0]
    centred -= centred.mean(axis=0)
    norms = (centred**2).sum(axis=1)
    squares = norms[:, None] + norms - 2 * centred @ centred.T
    np.fill_diagonal(squares, np.inf)
    nearest = np.argpartition(squares, k - 1, axis=1)[:, :k]
    weights = [np.linalg.norm(points[near] - points[row], axis=1).sum() for row, near in enumerate(nearest)]
    return heaviest(np.array(weights), n)


def wrong_shortlist_by_radius(points, n, k):
    """Large tables weigh only a shortlist by k-th distance, which small tight clumps can fill."""
    points = as_points(points)
    if len(points) <= 2000:
        return heaviest(all_weights(points, k), n)
    radius = cKDTree(points).query(points, k=[k + 1])[0][:, 0]
    shortlist = heaviest(radius, 8 * n + 64)[0]
    best, weights = heaviest(nearest_sums(points, points[shortlist], k + 1), n)
    return shortlist[best], weights


def wrong_copies_in_a_byte(points, n, k):
    """A row's number of copies is kept in a byte, so 256 copies or a few more look like almost none."""
    points = as_points(points)
    return heaviest(nearest_sums(points, points, k + 1, copies_type=np.uint8), n)
