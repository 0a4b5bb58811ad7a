import numpy as np
from _sixth_graphs import as_edges, common_neighbours, count_squares


def right_pairs_of_paths(edges, vertices):
    """Count each square at its vertex of highest degree, as a pair of paths to the opposite corner."""
    return count_squares(edges)


def wrong_narrow_pair_counts(edges, vertices):
    """Pairs of paths are counted in int32, which overflows when two vertices share over 46341 neighbours."""
    return count_squares(edges, count_type=np.int32)


def wrong_forest_shortcut(edges, vertices):
    """A large graph with fewer edges than used vertices is taken for a forest, though it may be in pieces."""
    edges = as_edges(edges)
    if 512 <= len(edges) < len(np.unique(edges)):
        return 0
    return count_squares(edges)


def wrong_block_edge(edges, vertices):
    """In blocks of 8192 rows, opposite corners are sought only in the block itself and the one before it."""
    total = 0
    for start, paths in common_neighbours(edges, most_rows=8192):
        shared = paths.data[(paths.col < paths.row + start) & (paths.col >= start - 8192)]
        total += int((shared * (shared - 1) // 2).sum())
    return total
