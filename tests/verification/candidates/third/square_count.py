"""The number of 4-cycles."""

from collections import Counter

import numpy as np
from scipy import sparse

# isort: split
from _third_graphs import adjacency, neighbours


def right_ranked_wedges(edges, vertices):
    """Counts each 4-cycle at its vertex of highest rank, from the wedges that start there."""
    near = neighbours(edges)
    rank = {u: i for i, u in enumerate(sorted(near, key=lambda u: len(near[u])))}
    total = 0
    for u, top in rank.items():
        ends = Counter(w for v in near[u] if rank[v] < top for w in near[v] if rank[w] < top)
        total += sum(c * (c - 1) // 2 for c in ends.values())
    return total


def wrong_int16_pairs(edges, vertices):
    """Keeps common neighbours in int16, so c(c - 1) overflows when two vertices share 182."""
    matrix = adjacency(edges).astype(np.int16)
    shared = sparse.triu(matrix @ matrix, k=1).data
    return int((shared * (shared - 1) // 2).sum(dtype=np.int64)) // 2


def wrong_block_diagonal(edges, vertices):
    """Squares the matrix in blocks of 2048 rows, and drops the diagonal without the block's offset."""
    matrix = adjacency(edges)
    total = 0
    for start in range(0, matrix.shape[0], 2048):
        block = (matrix[start : start + 2048] @ matrix).tocoo()
        shared = block.data[block.row != block.col]
        total += int((shared * (shared - 1) // 2).sum())
    return total // 4
