import numpy as np
from _fifth_points import all_weights, as_points, grow_set, heaviest
from scipy.spatial import cKDTree


def right_shared_bounds(points, n, k, m, nodes):
    """Grows the set in rounds of m rows, while each node prunes its own share of the other rows."""
    points = as_points(points)
    rows, weights = heaviest(all_weights(points, k), n)
    return rows, weights, grow_set(points, rows, weights[-1], k, m, nodes)


def wrong_nodes_send_a_quota(points, n, k, m, nodes):
    """Each node sends its share of the k neighbours and 16 more, too few if one node holds most of them."""
    points = as_points(points)
    shares = np.array_split(points, min(nodes, len(points)))
    quota = -(-(k + 1) // len(shares)) + 16
    if quota > k or quota >= len(shares[0]):
        totals = all_weights(points, k)
    else:
        sent = np.hstack([cKDTree(share).query(points, quota)[0] for share in shares])
        totals = np.partition(sent, k, axis=1)[:, : k + 1].sum(axis=1)
    rows, weights = heaviest(totals, n)
    return rows, weights, grow_set(points, rows, weights[-1], k, m, nodes)


def wrong_short_local_ids(points, n, k, m, nodes):
    """Nodes report their outliers by 16-bit local ids, which wrap when a node holds over 65536 rows."""
    points = as_points(points)
    totals = all_weights(points, k)
    share = -(-len(points) // nodes)
    reported, values = [], []
    for start in range(0, len(points), share):
        local, local_weights = heaviest(totals[start : start + share], n)
        reported.append(start + local.astype(np.uint16).astype(np.int64))
        values.append(local_weights)
    best, weights = heaviest(np.concatenate(values), n)
    rows = np.concatenate(reported)[best]
    return rows, weights, grow_set(points, rows, weights[-1], k, m, nodes)
