import math
from collections import Counter

import numpy as np
from _fourth_graphs import adjacency, matrix
from scipy import sparse


def _wedges(edges):
    adj = adjacency(edges)
    for v in sorted(adj, key=lambda u: -len(adj[u])):
        near = adj.pop(v)
        for u in near:
            adj[u].discard(v)
        yield Counter(w for u in near for w in adj[u])


def right_chiba_nishizeki(edges, vertices):
    """Peels vertices by falling degree and counts pairs of wedges with the same far end."""
    return sum(math.comb(c, 2) for ends in _wedges(edges) for c in ends.values())


def wrong_short_pair_product(edges, vertices):
    """Keeps common-neighbour counts in 16 bits, where c(c - 1) overflows from 182 on."""
    if not len(edges):
        return 0
    a = matrix(edges, np.int16)
    c = sparse.triu(a @ a, k=1).data
    return int((c * (c - 1) // 2).sum(dtype=np.int64)) // 2


def wrong_flushes_full_counter(edges, vertices):
    """Empties the wedge table whenever it holds 700 far ends, losing pairs across the flush."""
    adj = adjacency(edges)
    total = 0
    for v in sorted(adj, key=lambda u: -len(adj[u])):
        ends = Counter()
        for u in sorted(adj.pop(v)):
            adj[u].discard(v)
            for w in adj[u]:
                total += ends[w]
                ends[w] += 1
            if len(ends) >= 700:
                ends.clear()
    return total
