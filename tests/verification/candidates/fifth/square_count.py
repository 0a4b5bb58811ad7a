import numpy as np
from _fifth_graphs import relabel, squares, upward, wedge_counts
from scipy.sparse.csgraph import connected_components


def right_ranked_wedges(edges, vertices):
    """Counts pairs of wedges from each square's corner of highest degree, by sparse products in blocks."""
    return squares(edges)


def wrong_pairs_in_32_bits(edges, vertices):
    """It forms c (c - 1) in int32, which overflows when two vertices share over 46341 neighbours."""
    narrow = (counts.astype(np.int32) for counts in wedge_counts(edges))
    return sum(int((counts * (counts - 1) // 2).sum(dtype=np.int64)) for counts in narrow)


def wrong_sparse_components_dropped(edges, vertices):
    """Past 3000 edges it drops as trees the components with no more edges than vertices, one too many."""
    pairs, size = relabel(edges)
    if len(pairs) > 3000:
        count, labels = connected_components(upward(pairs, size), directed=False)
        cyclic = np.bincount(labels[pairs[:, 0]], minlength=count) > np.bincount(labels)
        pairs = pairs[cyclic[labels[pairs[:, 0]]]]
    return squares(pairs)


def wrong_hubs_counted_apart(edges, vertices):
    """It counts squares through each hub of degree over 500 apart, and so twice if two hubs are adjacent."""
    pairs, size = relabel(edges)
    heavy = np.bincount(pairs.ravel(), minlength=size) > 500
    if not heavy.any():
        return squares(pairs)
    up = upward(pairs, size)
    both = (up + up.T).tocsr()
    total = squares(pairs[~heavy[pairs].any(axis=1)])
    for hub in np.flatnonzero(heavy):
        paths = (both[[hub]] @ both).tocoo()
        counts = paths.data[paths.col < hub]
        total += int((counts * (counts - 1) // 2).sum())
    return total
