"""The number of 4-cliques."""

import numpy as np

# isort: split
from _third_graphs import forward


def _count(edges):
    later = forward(edges)
    total = 0
    for mine in later.values():
        for v in mine:
            common = mine & later[v]
            total += sum(len(common & later[w]) for w in common)
    return total


def right_nested_sets(edges, vertices):
    """Intersects sets of higher-ranked neighbours three deep."""
    return _count(edges)


def wrong_one_word_masks(edges, vertices):
    """Holds each forward neighbourhood in one 64-bit word, and loses those past the 64th."""
    later = forward(edges)
    total = 0
    for mine in later.values():
        slot = {v: i for i, v in enumerate(mine)}
        masks = {v: sum(1 << slot[w] for w in mine & later[v]) & 0xFFFFFFFFFFFFFFFF for v in mine}
        total += sum((masks[v] & masks[w]).bit_count() for v in mine for w in mine & later[v])
    return total


def wrong_packed_edges(edges, vertices):
    """Sorts edges as keys with 24 bits for each end, which garbles ids from 2^24 on."""
    keys = np.unique((edges.min(axis=1) << 24) | edges.max(axis=1))
    return _count(np.column_stack([keys >> 24, keys & 0xFFFFFF]))
