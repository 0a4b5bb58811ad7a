"""Candidates for triangle-count."""

import numpy as np
from _fresh_graphs import _compact, _triangles


def right_random_tie_breaks(edges, vertices, seed=0):
    """Orients edges by degree with random ties, and never allocates by the number of vertices."""
    return np.int64(_triangles(edges, seed))


def wrong_spectrum_rounded_down(edges, vertices):
    """Sums the cubed eigenvalues of a small graph and truncates where it should round."""
    ends, degrees = _compact(edges)
    if not 0 < len(degrees) <= 100:
        return _triangles(edges)
    adjacency = np.zeros((len(degrees), len(degrees)))
    adjacency[ends[:, 0], ends[:, 1]] = 1
    return int(np.sum(np.linalg.eigvalsh(adjacency + adjacency.T) ** 3) / 6)


def wrong_heavy_triangles_forgotten(edges, vertices):
    """Counts from the corners of degree up to 64, and misses triangles that have none."""
    ends, degrees = _compact(edges)
    return _triangles(ends) - _triangles(ends[(degrees[ends] > 64).all(axis=1)])


def wrong_sparse_graph_taken_as_forest(edges, vertices):
    """Returns 0 when there are fewer edges than vertices in use, as if the graph were connected."""
    return 0 if len(edges) < len(np.unique(edges)) else _triangles(edges)
