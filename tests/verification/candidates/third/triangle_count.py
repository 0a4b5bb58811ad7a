"""The number of triangles."""

import numba
import numpy as np
from scipy import sparse

# isort: split
from _third_graphs import adjacency, avoiding, neighbours, triangles


@numba.njit
def _merge_count(starts, targets):
    total = 0
    for u in range(len(starts) - 1):
        for e in range(starts[u], starts[u + 1]):
            v = targets[e]
            i, j = e + 1, starts[v]
            while i < starts[u + 1] and j < starts[v + 1]:
                a, b = targets[i], targets[j]
                total += a == b
                i += a <= b
                j += b <= a
    return total


def _upper(edges):
    upper = sparse.triu(adjacency(edges), format="csr")
    upper.sort_indices()
    return upper.indptr.astype(np.int64), upper.indices.astype(np.int64)


def right_numba_merge(edges, vertices):
    """Merges sorted lists of higher neighbours in compiled code."""
    return int(_merge_count(*_upper(edges)))


def wrong_float32_total(edges, vertices):
    """Dense graphs go through float32, whose total is rounded once there are millions of triangles."""
    matrix = adjacency(edges)
    if matrix.nnz < 0.2 * matrix.shape[0] ** 2:
        return triangles(edges)
    dense = np.triu(matrix.toarray()).astype(np.float32)
    return int(((dense @ dense) * dense).sum())


def wrong_stamp_wraps(edges, vertices):
    """Marks neighbours with a 16-bit stamp, so old marks come alive after 65535 vertices in use."""
    starts, targets = _upper(edges)
    marks = np.zeros(len(starts), dtype=np.uint16)
    total = 0
    for u in np.flatnonzero(np.diff(starts)).tolist():
        stamp = u % 65535 + 1
        mine = targets[starts[u] : starts[u + 1]]
        marks[mine] = stamp
        for v in mine.tolist():
            total += np.count_nonzero(marks[targets[starts[v] : starts[v + 1]]] == stamp)
    return int(total)


def wrong_three_hubs(edges, vertices):
    """Counts around hubs of degree over 100 apart, and forgets to add back triangles of three hubs."""
    near = neighbours(edges)
    hubs = {u for u, vs in near.items() if len(vs) > 100}
    at_hub = sum(len(near[u] & near[v]) for u in hubs for v in near[u]) // 2
    at_pair = sum(len(near[u] & near[v]) for u in hubs for v in near[u] & hubs) // 2
    return triangles(avoiding(edges, hubs)) + at_hub - at_pair
