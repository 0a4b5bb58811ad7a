"""Candidates for `triangle-count`, written from the contract alone."""

from collections import defaultdict

import numpy as np
from scipy.sparse import csr_array


def _neighbours(pairs):
    neighbours = defaultdict(set)
    for a, b in pairs:
        neighbours[a].add(b)
        neighbours[b].add(a)
    return neighbours


def _support(edges):
    """The number of triangles on each edge."""
    pairs = edges.tolist()
    neighbours = _neighbours(pairs)
    return np.array([len(neighbours[a] & neighbours[b]) for a, b in pairs], dtype=np.int64)


def _compact(edges):
    """The edges on labels from zero, and each label's degree."""
    _, labels, degrees = np.unique(edges.ravel(), return_inverse=True, return_counts=True)
    return labels.reshape(-1, 2), degrees


def _transitive(arcs, size, dtype=np.int64):
    """For each arc, the number of two-arc paths between its ends."""
    matrix = csr_array(
        (np.ones(len(arcs), dtype=dtype), (arcs[:, 0], arcs[:, 1])), shape=(size + 1, size + 1)
    )
    return (matrix @ matrix).multiply(matrix).data


def _count(edges, dtype=np.int64):
    labels, degrees = _compact(edges)
    rank = np.argsort(np.argsort(degrees, kind="stable"))
    return _transitive(np.sort(rank[labels], axis=1), len(degrees), dtype).sum(dtype=np.int64)


def right_python_sets(edges, vertices):
    """Intersect Python sets along every edge."""
    return int(_support(edges).sum()) // 3


def right_random_orientation(edges, vertices, seed=0):
    """Orient by degree with ties broken at random, and return a NumPy integer."""
    labels, degrees = _compact(edges)
    rank = np.argsort(np.argsort(degrees + np.random.default_rng(seed).random(len(degrees))))
    return _transitive(np.sort(rank[labels], axis=1), len(degrees)).sum()


def wrong_once_for_each_edge(edges, vertices):
    """Count every triangle three times."""
    return _support(edges).sum()


def wrong_assumes_lower_end_first(edges, vertices):
    """Take the edges for an acyclic orientation."""
    labels, degrees = _compact(edges)
    return _transitive(labels, len(degrees)).sum()


def wrong_degree_ties_dropped(edges, vertices):
    """Orient towards the strictly higher degree, losing edges between equals."""
    labels, degrees = _compact(edges)
    arcs = np.concatenate([labels, labels[:, ::-1]])
    return _transitive(arcs[degrees[arcs[:, 0]] < degrees[arcs[:, 1]]], len(degrees)).sum()


def wrong_uint8_paths(edges, vertices):
    """Multiply adjacency matrices of bytes."""
    return _count(edges, np.uint8)


def wrong_float32_total(edges, vertices):
    """Hold the total in single precision."""
    return int(np.float32(_count(edges)))


def wrong_sixteen_bit_ids(edges, vertices):
    """Pack an edge into 32 bits, so that ids 65,536 apart collide."""
    return _count(edges & 0xFFFF)


def wrong_sorts_in_place(edges, vertices):
    """Put the lower end first in the caller's array."""
    edges.sort(axis=1)
    return _count(edges)


def wrong_tail_edges_dropped(edges, vertices):
    """Past 8,192 edges, read only the full blocks."""
    return _count(edges[: len(edges) // 8192 * 8192 or None])
