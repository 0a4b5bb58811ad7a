import numpy as np
from _sixth_points import all_weights, as_points, grow_set, heaviest, in_turns, nearest_sums, shards
from scipy.spatial import cKDTree


def right_nodes_in_turn(points, n, k, m, nodes):
    """Nodes propose candidates in turn, m to a round, and bounds are renewed after 1, 2, 4, ... rounds."""
    points = as_points(points)
    rows, weights = heaviest(all_weights(points, k), n)
    order = in_turns(shards(len(points), nodes))
    return rows, weights, grow_set(points, k, rows, weights[-1], order, m)


def wrong_lone_row_in_last_tile(points, n, k, m, nodes):
    """A node's loop over tiles of 256 rows ends one short, so a last tile of one row is never weighed."""
    points = as_points(points)
    parts = shards(len(points), nodes)
    tiles = [part[start : start + 256] for part in parts for start in range(0, max(len(part) - 1, 1), 256)]
    visited = np.concatenate(tiles)
    weights = np.zeros(len(points))
    weights[visited] = nearest_sums(points, points[visited], k + 1)
    rows, weights = heaviest(weights, n)
    return rows, weights, grow_set(points, k, rows, weights[-1], in_turns(parts), m)


def wrong_share_of_neighbours(points, n, k, m, nodes):
    """A node sends twice its share of neighbours plus 16, too few if k is large and they sit together."""
    points = as_points(points)
    parts = shards(len(points), nodes)
    quota = 2 * (k // len(parts)) + 16
    if quota > k:
        weights = all_weights(points, k)
    else:
        sent = [cKDTree(points[part]).query(points, k=range(1, min(quota, len(part)) + 1)) for part in parts]
        merged = np.sort(np.hstack([distances for distances, _ in sent]), axis=1)
        weights = merged[:, : k + 1].sum(axis=1)
    rows, weights = heaviest(weights, n)
    return rows, weights, grow_set(points, k, rows, weights[-1], in_turns(parts), m)


def wrong_busy_nodes_in_one_word(points, n, k, m, nodes):
    """Busy nodes are bits of one word, so nodes past the 64th never offer rows to the solving set."""
    points = as_points(points)
    parts = shards(len(points), nodes)
    bits = np.uint64(1) << np.arange(len(parts), dtype=np.uint64)
    busy = np.bitwise_or.reduce(bits)
    polled = [part for part, bit in zip(parts, bits, strict=True) if busy & bit]
    rows, weights = heaviest(all_weights(points, k), n)
    return rows, weights, grow_set(points, k, rows, weights[-1], in_turns(polled), m)
