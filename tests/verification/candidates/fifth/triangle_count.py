import numpy as np
from _fifth_graphs import as_edges, dense, relabel, triangles


def right_oriented_product(edges, vertices):
    """Orients the edges by degree and sums a masked sparse product, in blocks of rows."""
    return triangles(edges)


def wrong_single_precision_when_dense(edges, vertices):
    """On a dense graph it sums a float32 product, which cannot hold every count past 2^24."""
    pairs, size = relabel(edges)
    if 8 * len(pairs) <= size**2:
        return triangles(pairs)
    up = dense(pairs, size, np.float32)
    return int((up @ up * up).sum())


def wrong_paths_in_a_byte(edges, vertices):
    """Its sparse product is in bytes, which wrap when 256 upward paths join the ends of one edge."""
    return triangles(edges, np.uint8)


def wrong_ends_packed_in_24_bits(edges, vertices):
    """It sorts edges as keys with 24 bits for the higher end, so ids from 2^24 spill into the other end."""
    ends = np.sort(as_edges(edges), axis=1)
    keys = np.unique((ends[:, 0] << 24) + ends[:, 1])
    return triangles(np.column_stack([keys >> 24, keys & (2**24 - 1)]))
