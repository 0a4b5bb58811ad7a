"""Counts the triangles from vertices u with long lists, which lead to hubs or lie in close-knit groups.

The hubs, whose edges are dense among themselves, get a `bit_matrix`, and the list of u a row to AND with
theirs. For other neighbours v, 64 vertices at a time mark their lists in a table, each with a bit of its own.
One reading of the list of v then serves all of the 64 that list v.
"""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Words
from twinbench.impl.graphs import bit_matrix
from twinbench.impl.graphs.indices import Ids, signed, unsigned
from twinbench.impl.graphs.orient import Oriented
from twinbench.impl.graphs.windows import WINDOW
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

SPARSEST_HUBS = 48
"""Rows of bits beat lists while at least one pair of hubs in this many is an edge."""

MOST_HUBS = 1 << 15
"""Their rows take 68 MB."""

_VECTORS_AHEAD, _LISTS_AHEAD = 32, 8
"""How far ahead to fetch. Both are read many times, and so come from a cache, sooner than from memory."""

_NEXT_VECTOR = LANES << 32 | LANES
_RUN = unsigned(8)


class Hubs(NamedTuple):
    """The `bit_matrix` of the first `size` vertices."""

    size: int
    rows: Words


class _Room(NamedTuple):
    row: Words
    """Of one vertex u that is no hub."""
    hubs: Ids
    """Those that it lists."""
    vectors: Words
    """Pairs of vectors to AND, in 32 bits each: a word of the row of u, and below it one of the matrix."""
    marks: Words
    """For each vertex, those of the group that list it."""
    others: Ids
    """The marked vertices that are no hubs."""


@jitable
def hubs_of(graph: Oriented) -> Hubs:
    size = _dense_part(graph)
    hubs = Hubs(size, bit_matrix.empty(size))
    _fill(graph, hubs)
    return hubs


@jitable
def triangles_from_long(graph: Oriented, hubs: Hubs, vertices: Ids, first: int, last: int) -> int:
    """The triangles whose last vertex is in ``vertices[first:last]``, where near ones stand together."""
    listed = signed(vertices[first:last].max()) + 1 if first < last else 0
    room = _Room(
        zeroed_words(hubs.size // 64 + LANES),
        np.empty(hubs.size + 1, np.uint32),
        np.empty(len(hubs.rows) // LANES + _VECTORS_AHEAD, np.uint64),
        np.zeros(listed, np.uint64),
        np.empty(listed, np.uint32),
    )
    return _count(graph, hubs, vertices[first:last], room)


@kernel
def _dense_part(graph: Oriented) -> int:
    best = size = 0
    while size < min(MOST_HUBS, len(graph.bounds)):
        no_unroll()
        size = min(size + BITS, len(graph.bounds))
        if graph.bounds[size - 1].stop * SPARSEST_HUBS >= size * size // 2:
            best = size
    return best


@kernel
def _fill(graph: Oriented, hubs: Hubs) -> None:
    for u in range(hubs.size):
        row = bit_matrix.row_of(u)
        for place in range(graph.bounds[u].start, graph.bounds[u].stop):
            no_unroll()
            bit_matrix.join(hubs.rows, row, signed(graph.targets[place]), True)


@kernel
def _count(graph: Oriented, hubs: Hubs, vertices: Ids, room: _Room) -> int:
    bounds, targets = graph
    found = 0
    for first in range(0, len(vertices), 64):
        checkpoint()
        group, others = vertices[first : first + 64], 0
        for member in range(len(group)):
            u = group[member]
            listed = targets[bounds[u].start : bounds[u].stop]
            if u < hubs.size:
                found += _through_hubs(
                    hubs.rows[bit_matrix.row_of(signed(u)) :], listed, hubs.rows, room.vectors
                )
                continue
            among_hubs = 0
            for v in listed:
                no_unroll()
                room.others[unsigned(others)] = room.hubs[unsigned(among_hubs)] = v
                others += (v >= hubs.size) & (room.marks[v] == 0)
                among_hubs += v < hubs.size
                room.marks[v] |= unsigned(1) << unsigned(member)
            for i in range(among_hubs):
                no_unroll()
                bit_matrix.join(room.row, 0, signed(room.hubs[i]), True)
            found += _through_hubs(room.row, room.hubs[:among_hubs], hubs.rows, room.vectors)
            room.row[:] = 0
        found += _through_marks(graph, room.others[:others], room.marks)
        for u in group:
            for place in range(bounds[u].start, bounds[u].stop if u >= hubs.size else bounds[u].start):
                no_unroll()
                room.marks[targets[place]] = 0
    return found


@kernel
def _through_hubs(row: Words, hubs: Ids, rows: Words, vectors: Words) -> int:
    """The bits that `row` shares with those of `hubs`. Rows differ in length, so their vectors are queued."""
    queued = 0
    for i in range(len(hubs)):
        first, count, done = bit_matrix.row_of(signed(hubs[i])), signed(hubs[i]) // BITS + 1, 0
        while done < count:
            no_unroll()
            store_at(vectors, queued + done, (lane_numbers(np.uint64) + done) * _NEXT_VECTOR + first)
            done += LANES
        queued += count
    shared = splat(np.uint64(0))
    for i in range(queued):
        no_unroll()
        prefetch(rows, np.uint32(vectors[unsigned(i + _VECTORS_AHEAD)]))
        ours, theirs = vectors[i] >> unsigned(32), np.uint32(vectors[i])
        shared += popcounts(load_at(row, ours) & load_at(rows, theirs))
    return int(sum_across(shared))


@kernel
def _through_marks(graph: Oriented, vertices: Ids, marks: Words) -> int:
    """The marks that each of `vertices` shares with those that it lists."""
    bounds, targets = graph
    found = 0
    for i in range(len(vertices)):
        prefetch(bounds, vertices[unsigned(min(i + 2 * _LISTS_AHEAD, len(vertices) - 1))])
        later = bounds[vertices[unsigned(min(i + _LISTS_AHEAD, len(vertices) - 1))]]
        for line in range(6):
            prefetch(targets, min(later.start + line * WINDOW, later.stop))
        v = vertices[i]
        place, stop, ours = unsigned(bounds[v].start), unsigned(bounds[v].stop), marks[v]
        while place + _RUN <= stop:  # LLVM would turn one loop into gathers, which are slower than loads.
            no_unroll()
            for step in range(_RUN):
                found += popcount(ours & marks[targets[place + step]])
            place += _RUN
        for rest in range(place, stop):
            no_unroll()
            found += popcount(ours & marks[targets[rest]])
    return found
