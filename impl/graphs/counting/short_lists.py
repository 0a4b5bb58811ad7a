"""Counts the triangles whose highest vertex u has a short list, by SIMD set intersection.

This is the edge-iterator algorithm: each edge (u, v) adds the number of vertices that both ends list. One
vector of the list of v at a time is compared with the whole list of u, all lanes against all. So the lists
need not be sorted, and there is no table to miss the cache in. If v is a hub with a long list, each entry of
the list of u is looked up in the hub's row of bits instead.

Nested loops over lists of varying lengths would mispredict a branch at each edge, and then wait for one cache
miss at a time. So edges pass through a queue, which flat loops fill and drain while they prefetch.
"""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Words
from twinbench.impl.graphs.counting.bit_matrix import row_start
from twinbench.impl.graphs.counting.hub_matrix import HubMatrix
from twinbench.impl.graphs.counting.orientation import BOUNDS, LINE, Bounds, OrientedGraph, load_padded
from twinbench.impl.graphs.counting.thresholds import Thresholds
from twinbench.impl.graphs.indices import PREFETCH_DISTANCE, Ids, signed, unsigned
from twinbench.impl.jit.alignment import aligned
from twinbench.impl.jit.bits import lowest_bit, popcount
from twinbench.impl.jit.decorators import force_inlined, jit_only, jitable, py_callable
from twinbench.impl.jit.hints import no_unroll, prefetch
from twinbench.impl.jit.intersections import PROBES, SET_LANES, is_among
from twinbench.impl.jit.vectors import Vector, least_across, load_at, splat, store_at, to_bits

_QUEUED_EDGES = 1024
"""This is many more than are prefetched, and still few for the cache. Places in `probes` fit in 16 bits."""

_LISTS_AHEAD = PREFETCH_DISTANCE // 2
"""A vector of a list may straddle two cache lines."""

_LOOK_UPS_PER_STEP = 8
"""Most short lists take one step of this many look-ups, so its branch is predictable. It divides `PROBES`."""


class _Queue(NamedTuple):
    """Edges (u, v) whose two lists are yet to be intersected."""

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
def count_at_short_lists(
    graph: OrientedGraph, hubs: HubMatrix, limits: Thresholds, first: int, last: int
) -> tuple[int, Words]:
    """Count the triangles at the vertices in ``range(first, last)`` that have short lists and are no hubs.

    Also return the other vertices, for `long_lists`. Each is the lower half of a word. The upper half is its
    lowest neighbour, or 0 for a hub, so that sorting the words brings together vertices with similar lists.
    """
    room = _QUEUED_EDGES + limits.max_short_list + LINE + PREFETCH_DISTANCE
    queue = _Queue(
        aligned(np.empty(room * LINE // 2, np.uint64)).view(np.uint32),
        np.empty(room, np.uint32),
        np.zeros(room, np.uint32),
        np.zeros(room, BOUNDS),
        np.empty((room, 2), np.uint32),
    )
    skipped = np.empty(last - first, np.uint64)
    found, skips = _count(graph, hubs, limits, first, last, queue, skipped)
    return found, skipped[:skips]


@py_callable
def _count(
    graph: OrientedGraph,
    hubs: HubMatrix,
    limits: Thresholds,
    u: int,
    last: int,
    queue: _Queue,
    skipped: Words,
) -> tuple[int, int]:
    bounds, targets = graph
    looks_up_hubs = hubs.size > 0 and bounds[hubs.size - 1].stop > limits.max_scanned_hub_list * hubs.size
    found = skips = 0
    while u < min(hubs.size, last):
        no_unroll()
        skipped[skips] = u
        u, skips = u + 1, skips + 1
    while u < last:
        edges = probe = 0
        while u < last and edges < _QUEUED_EDGES:
            start = signed(bounds[unsigned(u)].start)
            length = signed(bounds[unsigned(u)].stop) - start
            source, next_probe = probe + length << 16 | probe, probe + (length + PROBES - 1 & -PROBES)
            if length > limits.max_short_list:
                skipped[unsigned(skips)] = _lowest(targets, start, length) << 32 | u
                skips += 1
            elif length <= LINE:
                entries, final = load_padded(targets, start, length), max(length - 1, 0)
                _enqueue(queue, entries, probe, edges, source)
                # The lowest entry lists none of the others, so the final entry takes its place in the queue.
                lowest = lowest_bit(to_bits(entries == least_across(entries)))
                queue.targets[unsigned(edges + lowest)] = targets[unsigned(start + final)]
                edges, probe = edges + final, next_probe if final else probe
            else:
                for done in range(0, length, LINE):
                    no_unroll()
                    entries = load_padded(targets, start + done, length - done)
                    _enqueue(queue, entries, probe + done, edges + done, source)
                edges, probe = edges + length, next_probe
            u += 1
        if looks_up_hubs:
            hub_edges = _set_aside_hub_edges(queue, edges, hubs.size)
            found += _look_up_in_hub_rows(queue, hub_edges, hubs.rows)
            edges -= hub_edges
        found += _intersect(graph, queue, edges)
    return found, skips


@force_inlined
def _lowest(targets: Ids, start: int, length: int) -> int:
    lowest = targets[unsigned(start)]
    for place in range(unsigned(start), unsigned(start + length)):
        lowest = min(lowest, targets[place])
    return int(signed(lowest))


@force_inlined
def _enqueue(queue: _Queue, entries: Vector, probe: int, edge: int, source: int) -> None:
    """Queue a whole vector of edges. The next call overwrites those in the padding."""
    store_at(queue.probes, probe, entries)
    store_at(queue.targets, edge, entries)
    store_at(queue.sources, edge, splat(np.uint32(source)))


@force_inlined
def _set_aside_hub_edges(queue: _Queue, edges: int, hubs: int) -> int:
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
def _look_up_in_hub_rows(queue: _Queue, edges: int, rows: Words) -> int:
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


@jit_only
def _intersect(graph: OrientedGraph, queue: _Queue, edges: int) -> int:
    """Each round compares one more vector of every list, and keeps in the queue the lists that have more."""
    bounds, targets = graph
    probes, sources, queued, unread, _ = queue
    for edge in range(edges):
        prefetch(bounds, queued[unsigned(edge + PREFETCH_DISTANCE)])
        unread[edge] = bounds[queued[edge]]
    found = 0
    while edges:
        for edge in range(min(edges, _LISTS_AHEAD)):
            no_unroll()
            prefetch(targets, unread[edge].start)
        kept = unsigned(0)
        for edge in range(edges):
            soon = signed(unread[unsigned(edge + _LISTS_AHEAD)].start)
            prefetch(targets, soon)
            prefetch(targets, soon + SET_LANES - 1)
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
