"""Edge lists, triangles and the chances of seeing them."""

import numpy as np
from scipy import sparse


def compact(edges):
    ids, inverse = np.unique(edges.ravel(), return_inverse=True)
    return inverse.reshape(-1, 2), len(ids)


def neighbours(edges):
    near = {}
    for u, v in edges.tolist():
        near.setdefault(u, set()).add(v)
        near.setdefault(v, set()).add(u)
    return near


def adjacency(edges):
    edges, count = compact(edges)
    half = sparse.csr_array((np.ones(len(edges), dtype=np.int64), tuple(edges.T)), shape=(count or 1,) * 2)
    return (half + half.T).tocsr()


def forward(edges):
    """Each vertex's neighbours of higher degree, with ties settled by id."""
    near = neighbours(edges)
    return {u: {v for v in vs if (len(near[v]), v) > (len(vs), u)} for u, vs in near.items()}


def triangles(edges):
    later = forward(edges)
    return sum(len(vs & later[v]) for vs in later.values() for v in vs)


def triangle_list(edges):
    later = forward(edges)
    found = [(u, v, w) for u, vs in later.items() for v in vs for w in vs & later[v]]
    return np.array(found, dtype=np.int64).reshape(-1, 3)


def edge_chance(p):
    return (1 - p) * (1 + p)


def triangle_chance(p):
    return (1 - p) ** 2 * (1 + 2 * p)


def busiest(edges, budget):
    ids, degrees = np.unique(edges, return_counts=True)
    return ids[np.argsort(-degrees, kind="stable")[: min(budget, len(ids))]].tolist()


def avoiding(edges, chosen):
    return edges[~np.isin(edges, np.array(list(chosen), dtype=np.int64)).any(axis=1)]
