"""Counts 4-cliques as the triangles within each vertex's list (kClist, by Danisch, Balalau and Sozio 2018).

The lists of an `OrientedGraph` are short, so the subgraph within one fits in a small bit matrix, where AND
and popcount try 64 fourth vertices at once.
"""

from functools import partial

import numpy as np

from twinbench.core.arrays import Words
from twinbench.impl.graphs.counting.orientation import OrientedGraph
from twinbench.impl.graphs.indices import Ids
from twinbench.impl.jit.bits import lowest_bit, popcount
from twinbench.impl.jit.decorators import force_inlined, py_callable
from twinbench.impl.jit.interrupts import checkpoint
from twinbench.impl.jit.partition import WorkPartition


def count_cliques(graph: OrientedGraph, partition: WorkPartition) -> int:
    return partition.total(partial(_cliques_from, graph), partition.cuts(graph.bounds["start"]))


def _cliques_from(graph: OrientedGraph, first: int, last: int) -> int:
    longest = int(graph.lengths[first:last].max(initial=0))
    rows = np.zeros(longest * (longest // 64 + 1), np.uint64)
    return _count(graph, first, last, np.zeros(last, np.uint32), rows)


@py_callable
def _count(graph: OrientedGraph, first: int, last: int, slots: Ids, rows: Words) -> int:
    """``slots[v]`` is the bit of v in `rows`: one more than its place in the list of u, or else 0."""
    bounds, targets = graph
    found = 0
    for u in range(first, last):
        listed = targets[bounds[u].start : bounds[u].stop]
        if len(listed) < 3:
            continue
        words = len(listed) // 64 + 1
        for i in range(len(listed)):
            slots[listed[i]] = i + 1
        for i in range(len(listed)):
            row = np.uint64(i * words)
            for word in range(words):
                rows[i * words + word] = 0
            for place in range(bounds[listed[i]].start, bounds[listed[i]].stop):
                slot = np.uint64(slots[targets[place]])
                rows[row + (slot >> np.uint64(6))] |= np.uint64(slot != 0) << (slot & np.uint64(63))
        for i in range(len(listed)):
            slots[listed[i]] = 0
        found += triangles_in_matrix(rows, len(listed))
    return found


@force_inlined
def triangles_in_matrix(rows: Words, size: int) -> int:
    """The matrix has each edge once. Its rows have ``size // 64 + 1`` words, and bit j + 1 is vertex j."""
    words, found = size // 64 + 1, 0
    for i in range(size):
        if not i % 64:
            checkpoint()
        for word in range(words):
            rest = rows[i * words + word]
            while rest:
                j = 64 * word + lowest_bit(rest) - 1
                rest &= rest - np.uint64(1)
                for other in range(words):
                    found += popcount(rows[np.uint64(i * words + other)] & rows[np.uint64(j * words + other)])
    return found
