from bisect import bisect_left
from collections import defaultdict
from itertools import combinations

import numpy as np
from _fourth_graphs import compact, count_triangles, forward, matrix
from scipy import sparse


def right_sparse_product(edges, vertices):
    """Multiplies the sparse upper triangle by itself, on renumbered vertices."""
    if not len(edges):
        return 0
    upper = sparse.triu(matrix(edges, np.int64), format="csr")
    return int((upper @ upper).multiply(upper).sum())


def wrong_single_precision_dense(edges, vertices):
    """Sums a dense graph's closed walks in single precision, which rounds past 2^24."""
    size = compact(edges)[1]
    if not len(edges) or 8 * len(edges) < size * size:
        return count_triangles(edges)
    a = matrix(edges, np.float32).toarray()
    return int(((a @ a) * a).sum()) // 6


def wrong_twenty_bit_keys(edges, vertices):
    """Packs an edge into a key with 20 bits for its second end, so larger ids collide."""
    keys = {min(a, b) << 20 | max(a, b) for a, b in edges.tolist()}
    return sum(
        (a << 20 | b) in keys for near in forward(edges).values() for a, b in combinations(sorted(near), 2)
    )


def wrong_bisect_misses_last(edges, vertices):
    """Bisects when one list is over 40 times the other, and never looks at the long list's last entry."""
    out = defaultdict(list)
    pairs = sorted(np.sort(edges, axis=1).tolist())
    for a, b in pairs:
        out[a].append(b)
    total = 0
    for a, b in pairs:
        short, long = sorted((out[a], out[b]), key=len)
        if len(long) > 40 * len(short):
            end = len(long) - 1
            for v in short:
                at = bisect_left(long, v, 0, end)
                total += at < end and long[at] == v
        else:
            total += len(set(short).intersection(long))
    return total
