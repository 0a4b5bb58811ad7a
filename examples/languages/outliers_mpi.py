"""The top outliers on ranks: twinbench verify top-outliers --candidate outliers_mpi.py:top"""

import numpy as np
from scipy.spatial import KDTree


def top(points, n, k, comm):
    """Each rank weighs its own rows among all the rows, and the first rank picks the heaviest."""
    return _heaviest(_weights(points, np.concatenate(comm.allgather(points)), k), n, comm)


def wrong(points, n, k, comm):
    """The same, but each rank looks for neighbours among its own rows alone."""
    return _heaviest(_weights(points, points, k), n, comm)


def _weights(points, among, k):
    """A row is its own nearest neighbour, at no distance."""
    return KDTree(among).query(points, k + 1)[0].sum(axis=1)


def _heaviest(weights, n, comm):
    shares = comm.gather(weights)  # Rows are numbered through the ranks in order.
    if comm.Get_rank() == 0:
        weights = np.concatenate(shares)
        rows = np.argsort(-weights)[:n]
        return rows, weights[rows]
    return None
