"""Triangle counts and query bookkeeping shared by the graph candidates."""

from itertools import product

import numpy as np
from scipy.sparse import csr_array


def _pairs(edges):
    return np.asarray(edges, dtype=np.int64).reshape(-1, 2)


def _compact(edges):
    """Renumber the vertices that have an edge from 0, and give their degrees."""
    _, ends, degrees = np.unique(_pairs(edges).ravel(), return_inverse=True, return_counts=True)
    return ends.reshape(-1, 2), degrees


def _upward(edges, seed=0):
    """Point each edge at its end of higher degree, with ties broken at random."""
    ends, degrees = _compact(edges)
    rank = np.argsort(np.lexsort((np.random.default_rng(seed).random(len(degrees)), degrees)))
    return np.sort(rank[ends], axis=1), max(1, len(degrees))


def _matrix(arcs, size):
    return csr_array((np.ones(len(arcs), dtype=np.int64), (arcs[:, 0], arcs[:, 1])), shape=(size, size))


def _triangles(edges, seed=0):
    up = _matrix(*_upward(edges, seed))
    return int((up @ up).multiply(up).sum())


def _by_degree(edges, budget):
    ids, degrees = np.unique(edges, return_counts=True)
    return ids[np.argsort(-degrees, kind="stable")[:budget]].tolist()


def _edge_set(edges):
    return {(min(u, v), max(u, v)) for u, v in _pairs(edges).tolist()}


def _ask(query, chosen):
    return _edge_set([(v, u) for v in chosen for u in query(v)])


def _edge_estimate(known, sample, p):
    return len(known) + len(_edge_set(sample) - known) / ((1 - p) * (1 + p))


def _chances(p):
    """The chance that 0, 1, 2 or 3 given edges of a triangle are all visible."""
    q = 1 - p
    return [1.0, q * (1 + p), q + p * q * q, q * q * (1 + 2 * p)]


def _triangle_estimate(known, sample, chances):
    arcs, size = _upward([*known, *(_edge_set(sample) - known)])
    parts = _matrix(arcs[: len(known)], size), _matrix(arcs[len(known) :], size)
    total = 0.0
    for a, b in product(range(2), repeat=2):
        paths = parts[a] @ parts[b]
        total += sum(paths.multiply(parts[c]).sum() / chances[a + b + c] for c in range(2))
    return float(total)
