import math

import numpy as np
from _fourth_graphs import forward, matrix
from numba import njit
from scipy import sparse


@njit
def _count(start, index):
    total = 0
    for a in range(len(start) - 1):
        near = index[start[a] : start[a + 1]]
        for b in near:
            common = np.intersect1d(near, index[start[b] : start[b + 1]])
            for c in common:
                for d in index[start[c] : start[c + 1]]:
                    at = np.searchsorted(common, d)
                    if at < len(common) and common[at] == d:
                        total += 1
    return total


def right_compiled_lists(edges, vertices):
    """Intersects lists of higher neighbours in compiled code, after ordering by degree."""
    if not len(edges):
        return 0
    a = matrix(edges, np.int64)
    order = np.argsort(np.diff(a.indptr))
    upper = sparse.triu(a[order][:, order], format="csr")
    return int(_count(upper.indptr.astype(np.int64), upper.indices.astype(np.int64)))


def wrong_one_word_masks(edges, vertices):
    """Holds each forward neighbourhood in one 64-bit word, whose bits alias in dense cores."""
    out = forward(edges)
    total = 0
    for near in out.values():
        bit = {v: 1 << (i & 63) for i, v in enumerate(near)}
        mask = {v: sum({bit[u] for u in out[v] & near}) for v in near}
        total += sum((mask[b] & mask[c]).bit_count() for b in near for c in out[b] & near)
    return total


def wrong_nearly_complete_shortcut(edges, vertices):
    """Takes a forward neighbourhood for a clique when its density is 0.998 or more."""
    out = forward(edges)
    total = 0
    for near in out.values():
        inner = {v: out[v] & near for v in near}
        if sum(map(len, inner.values())) >= 0.998 * math.comb(len(near), 2):
            total += math.comb(len(near), 3)
        else:
            total += sum(len(inner[b] & inner[c]) for b in near for c in inner[b])
    return total
