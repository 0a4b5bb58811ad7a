from collections import defaultdict

import numpy as np
from scipy import sparse


def adjacency(edges):
    adj = defaultdict(set)
    for a, b in edges.tolist():
        adj[a].add(b)
        adj[b].add(a)
    return adj


def forward(edges):
    adj = adjacency(edges)
    return {v: {u for u in near if (len(adj[u]), u) > (len(near), v)} for v, near in adj.items()}


def triangles(edges):
    out = forward(edges)
    return [(a, b, c) for a in out for b in out[a] for c in out[a] & out[b]]


def count_triangles(edges):
    out = forward(edges)
    return sum(len(out[a] & out[b]) for a in out for b in out[a])


def compact(edges):
    ids, inverse = np.unique(edges.ravel(), return_inverse=True)
    return inverse.reshape(-1, 2), len(ids)


def matrix(edges, dtype):
    e, size = compact(edges)
    both = np.vstack([e, e[:, ::-1]])
    return sparse.csr_array((np.ones(len(both), dtype=dtype), (both[:, 0], both[:, 1])), shape=(size, size))


def hubs(edges, budget):
    ids, degree = np.unique(edges, return_counts=True)
    return ids[np.argsort(-degree, kind="stable")][: min(budget, len(ids))].tolist()


def edge_chance(p):
    return (1 - p) * (1 + p)


def triangle_chance(p):
    return (1 - p) ** 2 * (1 + 2 * p)
