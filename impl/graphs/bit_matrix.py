"""Counts the triangles of a small or dense graph in its matrix of bits, with no lists to build."""

import numpy as np

from twinbench.core.arrays import Ints, Words
from twinbench.impl.bits import lowest_bit
from twinbench.impl.graphs import lanes
from twinbench.impl.graphs.orient import Raw
from twinbench.impl.kernels import kernel

MOST_VERTICES = 8192
"""Longer rows take more time to AND than ordering the vertices by degree would save."""

CELLS_PER_EDGE = 256
"""Clearing and scanning this many bits costs about as much as sorting one edge into a list."""


def suits(raw: Raw) -> bool:
    return raw.span <= lanes.BITS or (
        raw.span <= MOST_VERTICES and raw.span**2 <= CELLS_PER_EDGE * len(raw.edges)
    )


def empty(size: int) -> Words:
    """Rows of an odd number of cache lines, which spreads them over the cache's sets."""
    stride = -(-size // lanes.BITS) * lanes.WORDS | lanes.WORDS
    return lanes.aligned(size * stride).reshape(size, stride)


def fill(raw: Raw) -> Words:
    """Row u has a bit for each neighbour below u."""
    rows = empty(raw.span)
    _fill(raw.edges, raw.lowest, rows)
    return rows


@kernel
def _fill(edges: Ints, lowest: int, rows: Words) -> None:
    for i in range(len(edges)):
        u = np.uint64(max(edges[i, 0], edges[i, 1]) - lowest)
        v = np.uint64(min(edges[i, 0], edges[i, 1]) - lowest)
        rows[u, v >> np.uint64(6)] |= np.uint64(u != v) << (v & np.uint64(63))


@kernel
def triangles_from(rows: Words, first: int, last: int) -> int:
    """The triangles whose last vertex is in ``range(first, last)``."""
    stride, shared = rows.shape[1], lanes.zeros()
    for u in range(first, last):
        for word in range((u >> 6) + 1):
            rest = rows[u, word]
            while rest:
                v = 64 * word + lowest_bit(rest)
                rest &= rest - np.uint64(1)
                for at in range(0, word + 1, lanes.WORDS):
                    shared += lanes.popcounts(
                        lanes.load(rows, u * stride + at) & lanes.load(rows, v * stride + at)
                    )
    return lanes.total(shared)
