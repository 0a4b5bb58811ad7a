import numpy as np
from _sixth_graphs import count_cliques, sorted_arcs, triangle_arcs


def right_triangles_among_neighbours(edges, vertices):
    """Orient the edges by degree, and count the triangles among each vertex's higher neighbours."""
    return count_cliques(edges)


def wrong_fixed_neighbour_buffer(edges, vertices):
    """The buffer of higher neighbours holds 128, so very dense parts lose cliques."""
    return count_cliques(edges, most_neighbours=128)


def wrong_byte_support_pruning(edges, vertices):
    """Edges in under two triangles are pruned by a byte counter, which also drops those in 256 or 257."""
    low, high, ids = sorted_arcs(edges)
    support = np.zeros(len(low), dtype=np.uint8)
    for arcs in triangle_arcs(low, high, len(ids)):
        support += np.bincount(arcs.ravel(), minlength=len(low)).astype(np.uint8)
    return count_cliques(np.column_stack([low, high])[support >= 2])
