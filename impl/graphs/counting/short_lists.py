"""Counts the triangles whose highest vertex u has a short list, by SIMD set intersection.

This is the edge-iterator algorithm: each edge (u, v) adds the number of vertices that both ends list. One
vector of the list of v at a time is compared with the whole list of u, all lanes against all. So the lists
need not be sorted, and there is no table to miss the cache in. If v is a hub and the hubs' lists are long,
each entry of the list of u is looked up in the hub's row of bits instead.

Nested loops over lists of varying lengths would mispredict a branch at each edge, and then wait for one cache
miss at a time. So edges pass through a queue, which flat loops fill and drain while they prefetch, and
lists of similar lengths are queued together.
"""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Words
from twinbench.impl.graphs.counting.bit_matrix import row_start
from twinbench.impl.graphs.counting.hub_matrix import HubMatrix
from twinbench.impl.graphs.counting.orientation import BOUNDS, LINE, Bounds, OrientedGraph
from twinbench.impl.graphs.counting.thresholds import Thresholds
from twinbench.impl.graphs.indices import PREFETCH_DISTANCE, Ids, signed, unsigned
from twinbench.impl.jit.alignment import aligned
from twinbench.impl.jit.bits import lowest_bit, popcount
from twinbench.impl.jit.decorators import force_inlined, jit_only, jitable, py_callable
from twinbench.impl.jit.hints import ZERO, no_unroll, prefetch
from twinbench.impl.jit.intersections import PROBES, SET_LANES, is_among
from twinbench.impl.jit.vectors import lane_numbers, least_across, load_at, splat, store_at, to_bits, where

BLOCK_VERTICES = 256
"""The edges of this many vertices are queued at a time. They are many more than are prefetched, and still few
for the cache."""

_LENGTH_CLASSES = 6
"""Lists are grouped by length: under 2, up to 8, 16, 24 and 32, and the rest."""

_LISTS_AHEAD = PREFETCH_DISTANCE // 2
"""A vector of a list may straddle two cache lines."""

_LOOK_UPS_PER_STEP = 8
"""Most short lists take one step of this many look-ups, so its branch is predictable. It divides `PROBES`."""

NO_VERTEX = 2**32 - 1
"""Lists are padded with this."""


class Queue(NamedTuple):
    """Edges (u, v) whose two lists are yet to be intersected."""

    vertices: Ids
    """A row for each class of length, with the vertices u of the block that are in it."""
    class_sizes: Ids
    probes: Ids
    """The lists of those u, each padded to a multiple of `PROBES`."""
    sources: Ids
    """For each edge, where the list of u starts in `probes`, and from bit 16 up where it stops."""
    targets: Ids
    """For each edge, v."""
    unread: Bounds
    """For each edge, the part of the list of v that is yet to be compared."""
    hub_edges: Ids
    """Rows (source, target) of the edges that are set aside because v is a hub."""


@jitable
def empty_queue(limits: Thresholds) -> Queue:
    """Make room for `BLOCK_VERTICES` short lists."""
    room = BLOCK_VERTICES * (limits.max_short_list + LINE - 1 & -LINE) + PREFETCH_DISTANCE
    assert room < 1 << 16, "places in the probes must fit in 16 bits"
    return Queue(
        np.empty((_LENGTH_CLASSES, BLOCK_VERTICES), np.uint32),
        np.empty(_LENGTH_CLASSES, np.uint32),
        aligned(np.empty(room // 2, np.uint64)).view(np.uint32),
        np.empty(room, np.uint32),
        np.empty(room, np.uint32),
        np.empty(room, BOUNDS),
        np.empty((room, 2), np.uint32),
    )


@jitable
def count_at_short_lists(
    graph: OrientedGraph, hubs: HubMatrix, limits: Thresholds, first: int, last: int
) -> tuple[int, Words]:
    """Count the triangles at the vertices in ``range(first, last)`` that have short lists and are no hubs.

    Also return the other vertices, for `long_lists`. Each is the lower half of a word. The upper half is its
    lowest neighbour, or 0 for a hub, so that sorting the words brings together vertices with similar lists.
    """
    skipped = np.empty(last - first, np.uint64)
    found, skips = _count(graph, hubs, limits, first, last, empty_queue(limits), skipped)
    return found, skipped[:skips]


@py_callable
def _count(
    graph: OrientedGraph,
    hubs: HubMatrix,
    limits: Thresholds,
    first: int,
    last: int,
    queue: Queue,
    skipped: Words,
) -> tuple[int, int]:
    bounds, targets = graph
    looks_up_hubs = hubs.size > 0 and bounds[hubs.size - 1].stop > limits.max_scanned_hub_list * hubs.size
    found = skips = 0
    for hub in range(first, min(hubs.size, last)):
        no_unroll()
        skipped[skips] = hub
        skips += 1
    for block in range(first + skips, last, BLOCK_VERTICES):
        _group_by_length(graph, block, min(block + BLOCK_VERTICES, last), queue)
        edges = probe = ZERO
        for length_class in range(1, _LENGTH_CLASSES):
            for i in range(queue.class_sizes[length_class]):
                u = queue.vertices[unsigned(length_class), unsigned(i)]
                start, length = signed(bounds[u].start), signed(bounds[u].stop) - signed(bounds[u].start)
                if length > limits.max_short_list:
                    skipped[unsigned(skips)] = _lowest(targets, start, length) << 32 | u
                    skips += 1
                else:
                    edges += _enqueue(queue, targets, start, length, probe, edges)
                    probe += length + PROBES - 1 & -PROBES
        if looks_up_hubs:
            hub_edges = _set_aside_hub_edges(queue, edges, hubs.size)
            found += _look_up_in_hub_rows(queue, hub_edges, hubs.rows)
            edges -= hub_edges
        found += _intersect(graph, queue, edges)
    return found, skips


@force_inlined
def _group_by_length(graph: OrientedGraph, first: int, last: int, queue: Queue) -> None:
    """Loops over lists of one class take the same number of steps. Class 0 has no triangles."""
    bounds, targets = graph
    for length_class in range(_LENGTH_CLASSES):
        queue.class_sizes[length_class] = 0
    for u in range(unsigned(first), unsigned(last)):
        no_unroll()
        length = signed(bounds[u].stop) - signed(bounds[u].start)
        prefetch(targets, bounds[u].start)
        row = unsigned(min(length + 7 >> 3, _LENGTH_CLASSES - 1) - (length == 1))
        place = queue.class_sizes[row]
        queue.vertices[row, place], queue.class_sizes[row] = u, place + 1


@force_inlined
def _lowest(targets: Ids, start: int, length: int) -> int:
    lowest = targets[unsigned(start)]
    for place in range(unsigned(start), unsigned(start + length)):
        lowest = min(lowest, targets[place])
    return int(signed(lowest))


@force_inlined
def _enqueue(queue: Queue, targets: Ids, start: int, length: int, probe: int, edge: int) -> int:
    """Queue the edges of one list, and return their number. The next list overwrites the padding."""
    for done in range(0, length, LINE):
        no_unroll()
        entries = where(lane_numbers(np.int32) < length - done, load_at(targets, start + done), NO_VERTEX)
        store_at(queue.probes, probe + done, entries)
        store_at(queue.targets, edge + done, entries)
        store_at(queue.sources, edge + done, splat(np.uint32(probe + length << 16 | probe)))
    if length > LINE:
        return length
    # The lowest entry lists none of the others, so the final entry takes its place in the queue.
    lowest = lowest_bit(to_bits(entries == least_across(entries)))
    queue.targets[unsigned(edge + lowest)] = targets[unsigned(start + length - 1)]
    return length - 1


@force_inlined
def _set_aside_hub_edges(queue: Queue, edges: int, hubs: int) -> int:
    """Move the edges that lead to hubs out of the queue, and return their number.

    Each edge is written to both places, and only one of them advances, so there is no branch.
    """
    moved = 0
    for edge in range(edges):
        no_unroll()
        source, v = queue.sources[edge], queue.targets[edge]
        queue.hub_edges[unsigned(moved), 0] = queue.sources[unsigned(edge - moved)] = source
        queue.hub_edges[unsigned(moved), 1] = queue.targets[unsigned(edge - moved)] = v
        moved += v < hubs
    return moved


@force_inlined
def _look_up_in_hub_rows(queue: Queue, edges: int, rows: Words) -> int:
    """An entry above the hub v is looked up as v itself, whose bit is never set in its own row."""
    found = 0
    for edge in range(edges):
        source, v = signed(queue.hub_edges[edge, 0]), unsigned(queue.hub_edges[edge, 1])
        probe, row = source & 0xFFFF, unsigned(row_start(signed(v)))
        while probe < source >> 16:
            no_unroll()
            for step in range(_LOOK_UPS_PER_STEP):
                w = min(unsigned(queue.probes[unsigned(probe + step)]), v)
                found += signed(rows[row + (w >> unsigned(6))] >> (w & unsigned(63)) & unsigned(1))
            probe += _LOOK_UPS_PER_STEP
    return found


@force_inlined
def _prefetch_vector(targets: Ids, start: int) -> None:
    prefetch(targets, start)
    prefetch(targets, start + SET_LANES - 1)


@jit_only
def _intersect(graph: OrientedGraph, queue: Queue, edges: int) -> int:
    queued = queue.targets
    for edge in range(edges, edges + PREFETCH_DISTANCE):
        queued[edge] = 0  # Prefetching reads these.
    for edge in range(edges):
        prefetch(graph.bounds, queued[unsigned(edge + PREFETCH_DISTANCE)])
        queue.unread[edge] = graph.bounds[queued[edge]]
    return compare_unread(graph.targets, queue, edges)


@force_inlined
def compare_unread(targets: Ids, queue: Queue, edges: int) -> int:
    """Each round compares one more vector of every list, and keeps in the queue the lists that have more."""
    probes, sources, unread = queue.probes, queue.sources, queue.unread
    for edge in range(edges, edges + _LISTS_AHEAD):
        unread[edge].start = 0  # Prefetching reads these.
    found = 0
    while edges:
        for edge in range(min(edges, _LISTS_AHEAD)):
            no_unroll()
            _prefetch_vector(targets, unread[edge].start)
        kept = unsigned(0)
        for edge in range(edges):
            _prefetch_vector(targets, unread[unsigned(edge + _LISTS_AHEAD)].start)
            start, stop, source = signed(unread[edge].start), signed(unread[edge].stop), signed(sources[edge])
            entries, probe = load_at(targets, start, SET_LANES), source & 0xFFFF
            hits = to_bits(is_among(entries, probes, probe))
            while probe + PROBES < source >> 16:
                no_unroll()
                probe += PROBES
                hits |= to_bits(is_among(entries, probes, probe))
            found += popcount(signed(hits) & (1 << min(stop - start, SET_LANES)) - 1)
            unread[kept].start, unread[kept].stop, sources[kept] = start + SET_LANES, stop, source
            kept += unsigned(start + SET_LANES < stop)
        edges = signed(kept)
    return found
