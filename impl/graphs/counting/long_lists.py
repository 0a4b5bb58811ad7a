"""Counts the triangles whose highest vertex u is a hub or has a long list.

For a neighbour v that is a hub, the list of u is made a row of bits and ANDed with the row of v. For any
other v this is the forward algorithm with a table of marks (Latapy 2008), made bit-parallel: a group of 64
vertices mark their lists at once, each with its own bit. One pass over the list of v then serves all of the
group that list v. That pays when vertices with similar lists come together, so the caller should sort them
so.
"""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Words
from twinbench.impl.graphs.counting.bit_matrix import row_start, set_bit
from twinbench.impl.graphs.counting.hub_matrix import HubMatrix
from twinbench.impl.graphs.counting.orientation import LINE, OrientedGraph
from twinbench.impl.graphs.indices import Ids, signed, unsigned
from twinbench.impl.jit.bits import popcount
from twinbench.impl.jit.decorators import jitable, kernel
from twinbench.impl.jit.hints import no_unroll, prefetch
from twinbench.impl.jit.interrupts import checkpoint
from twinbench.impl.jit.vectors import (
    BITS,
    LANES,
    lane_numbers,
    load_at,
    popcounts,
    splat,
    store_at,
    sum_across,
    zeroed_words,
)

_VECTORS_AHEAD, _LISTS_AHEAD = 32, 8
"""These prefetch distances are short, since rows and lists are read many times and so come from a cache."""

_NEXT_VECTORS = LANES << 32 | LANES
"""Adding this to an entry of `_Workspace.vector_pairs` moves on by one vector in both rows."""

_UNROLLED = unsigned(8)
"""Marks are looked up this many at a time. The loads overlap, and share one test for the end of the list."""


class _Workspace(NamedTuple):
    row: Words
    """The hubs that one vertex u lists, as bits."""
    hubs: Ids
    """The same hubs, as a list."""
    vector_pairs: Words
    """Vectors to AND. The upper half of an entry is a place in the row of u, the lower one in the matrix."""
    marks: Words
    """For each vertex, a bit for each member of the group that lists it."""
    marked: Ids
    """The marked vertices that are no hubs."""


@jitable
def count_at_long_lists(graph: OrientedGraph, hubs: HubMatrix, vertices: Ids, first: int, last: int) -> int:
    """Count the triangles whose highest vertex is in ``vertices[first:last]``."""
    listed = signed(vertices[first:last].max()) + 1 if first < last else 0
    workspace = _Workspace(
        zeroed_words(hubs.size // 64 + LANES),
        np.empty(hubs.size + 1, np.uint32),
        np.empty(len(hubs.rows) // LANES + _VECTORS_AHEAD, np.uint64),
        np.zeros(listed, np.uint64),
        np.empty(listed, np.uint32),
    )
    return _count(graph, hubs, vertices[first:last], workspace)


@kernel
def _count(graph: OrientedGraph, hubs: HubMatrix, vertices: Ids, workspace: _Workspace) -> int:
    bounds, targets = graph
    row, listed_hubs, vector_pairs, marks, marked = workspace
    found = 0
    for first in range(0, len(vertices), 64):
        checkpoint()
        group, marked_count = vertices[first : first + 64], 0
        for member in range(len(group)):
            u = group[member]
            listed = targets[bounds[u].start : bounds[u].stop]
            if u < hubs.size:
                found += _common_bits(hubs.rows[row_start(signed(u)) :], listed, hubs.rows, vector_pairs)
                continue
            hub_count = 0
            for v in listed:
                no_unroll()
                marked[unsigned(marked_count)] = listed_hubs[unsigned(hub_count)] = v
                marked_count += (v >= hubs.size) & (marks[v] == 0)
                hub_count += v < hubs.size
                marks[v] |= unsigned(1) << unsigned(member)
            for i in range(hub_count):
                no_unroll()
                set_bit(row, 0, signed(listed_hubs[i]), True)
            found += _common_bits(row, listed_hubs[:hub_count], hubs.rows, vector_pairs)
            row[:] = 0
        found += _common_marks(graph, marked[:marked_count], marks)
        for u in group:
            for place in range(bounds[u].start, bounds[u].stop if u >= hubs.size else bounds[u].start):
                no_unroll()
                marks[targets[place]] = 0
    return found


@kernel
def _common_bits(row: Words, hubs: Ids, rows: Words, vector_pairs: Words) -> int:
    """Count the bits that `row` shares with the row of each of `hubs`.

    Rows differ in length, so their vectors are first queued, and then ANDed in one flat loop.
    """
    queued = 0
    for i in range(len(hubs)):
        first, count, done = row_start(signed(hubs[i])), signed(hubs[i]) // BITS + 1, 0
        while done < count:
            no_unroll()
            store_at(vector_pairs, queued + done, (lane_numbers(np.uint64) + done) * _NEXT_VECTORS + first)
            done += LANES
        queued += count
    common = splat(np.uint64(0))
    for i in range(queued):
        no_unroll()
        prefetch(rows, np.uint32(vector_pairs[unsigned(i + _VECTORS_AHEAD)]))
        ours, theirs = vector_pairs[i] >> unsigned(32), np.uint32(vector_pairs[i])
        common += popcounts(load_at(row, ours) & load_at(rows, theirs))
    return int(sum_across(common))


@kernel
def _common_marks(graph: OrientedGraph, vertices: Ids, marks: Words) -> int:
    """Count the marks that each of `vertices` shares with each vertex that it lists."""
    bounds, targets = graph
    found = 0
    for i in range(len(vertices)):
        prefetch(bounds, vertices[unsigned(min(i + 2 * _LISTS_AHEAD, len(vertices) - 1))])
        later = bounds[vertices[unsigned(min(i + _LISTS_AHEAD, len(vertices) - 1))]]
        for line in range(6):
            prefetch(targets, min(later.start + line * LINE, later.stop))
        v = vertices[i]
        place, stop, ours = unsigned(bounds[v].start), unsigned(bounds[v].stop), marks[v]
        while (
            place + _UNROLLED <= stop
        ):  # LLVM would turn one loop into gathers, which are slower than loads.
            no_unroll()
            for step in range(_UNROLLED):
                found += popcount(ours & marks[targets[place + step]])
            place += _UNROLLED
        for rest in range(place, stop):
            no_unroll()
            found += popcount(ours & marks[targets[rest]])
    return found
