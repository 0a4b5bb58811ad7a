"""Counts triangles: for each edge (u, v), the vertices that both ends list.

A short list of u is compared with each cache line of the list of v, all against all in vector registers, with
no table to miss the cache in. Lengths vary from one list to the next, which would mislead the branch
predictor and leave loads waiting for memory one by one. So edges pass through a queue that flat loops fill
and drain.
"""

from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Words
from twinbench.impl.graphs import windows
from twinbench.impl.graphs.indices import AHEAD, Ids, signed, unsigned
from twinbench.impl.graphs.long_lists import Hubs, hubs_of, triangles_from_long
from twinbench.impl.graphs.orient import BOUNDS, Bounds, Oriented
from twinbench.impl.graphs.windows import SHORT, WINDOW
from twinbench.impl.jit.alignment import aligned
from twinbench.impl.jit.bits import popcount
from twinbench.impl.jit.decorators import jitable, kernel
from twinbench.impl.jit.hints import no_unroll, prefetch
from twinbench.impl.jit.intersections import PROBES
from twinbench.impl.jit.partition import WorkPartition
from twinbench.impl.jit.vectors import Vector, splat, store_at

CLOSE_KNIT, SHORT_IF_CLOSE = 8, 3 * WINDOW
"""From this many triangles for each edge, `long_lists` is faster for all lists above this length."""

QUEUE = 1024
"""Edges queued at a time: many more than are fetched ahead, and still few for the cache."""

_ROOM = QUEUE + SHORT + WINDOW + AHEAD


class _Queue(NamedTuple):
    """Edges (u, v) whose lists are yet to be intersected."""

    probes: Ids
    """The lists of those u, each padded to a multiple of `PROBES`."""
    sources: Ids
    """For each edge, where the list of u starts in `probes`, and from bit 16 up where it stops."""
    targets: Ids
    """For each edge, v."""
    unread: Bounds
    """For each edge, what is left of the list of v."""


def triangles(graph: Oriented, partition: WorkPartition) -> int:
    hubs, ranks = hubs_of(graph), partition.ranks
    mine = partition.in_turns(
        partial(triangles_from_short, graph, hubs), partition.cuts(graph.bounds["start"])
    )
    found, long = zip(*chain.from_iterable(ranks.allgather(mine)), strict=True)
    vertices = np.sort(np.concatenate(long)).astype(np.uint32)
    if not len(vertices):
        return int(sum(found))
    cuts = partition.cuts(np.cumsum(graph.lengths[vertices]))
    return int(sum(found)) + partition.total(partial(triangles_from_long, graph, hubs, vertices), cuts)


@jitable
def triangles_from_short(graph: Oriented, hubs: Hubs, first: int, last: int) -> tuple[int, Words]:
    """The triangles from the vertices with short lists in ``range(first, last)``, and the other vertices.

    Each of those has its least neighbour in the upper half, unless it leads to hubs. Sorting then brings
    together vertices that lie near.
    """
    probes = aligned(np.empty(_ROOM * WINDOW // 2, np.uint64)).view(np.uint32)
    queue = _Queue(probes, np.empty(_ROOM, np.uint32), np.zeros(_ROOM, np.uint32), np.zeros(_ROOM, BOUNDS))
    long = np.empty(last - first, np.uint64)
    found, left = _from_short(graph, hubs.size, first, last, queue, long)
    return found, long[:left]


@kernel
def _from_short(graph: Oriented, hubs: int, u: int, last: int, queue: _Queue, long: Words) -> tuple[int, int]:
    bounds, targets = graph
    found = left = drained = 0
    while u < last:
        edges = probe = 0
        short = SHORT_IF_CLOSE if found > CLOSE_KNIT * drained else SHORT
        while u < last and edges < QUEUE:
            start = signed(bounds[unsigned(u)].start)
            length = signed(bounds[unsigned(u)].stop) - start
            stop = probe + (length + PROBES - 1 & -PROBES)
            if length <= WINDOW:
                window, final = windows.padded(targets, start, length), max(length - 1, 0)
                _enqueue(window, queue, probe, edges, stop << 16 | probe)
                # The least entry lists none of the others, so the final one takes its place.
                least = unsigned(edges + windows.lane_of_least(window))
                queue.targets[least] = targets[unsigned(start + final)]
                edges, probe = edges + final, stop if final else probe
            elif targets[unsigned(start)] < hubs:  # Going by one entry.
                long[unsigned(left)] = u
                left += 1
            elif length <= short:
                for done in range(0, length, WINDOW):
                    no_unroll()
                    window = windows.padded(targets, start + done, length - done)
                    _enqueue(window, queue, probe + done, edges + done, stop << 16 | probe)
                edges, probe = edges + length, stop
            else:
                long[unsigned(left)] = signed(_least(targets[start : start + length])) << 32 | u
                left += 1
            u += 1
        found += _drain(graph, queue, edges)
        drained += edges
    return found, left


@kernel
def _least(listed: Ids) -> np.uint32:
    least: np.uint32 = listed[0]
    for i in range(len(listed)):
        least = min(least, listed[i])
    return least


@kernel
def _enqueue(window: Vector, queue: _Queue, probe: int, edge: int, source: int) -> None:
    store_at(queue.probes, probe, window)
    store_at(queue.targets, edge, window)
    store_at(queue.sources, edge, splat(np.uint32(source)))


@kernel
def _drain(graph: Oriented, queue: _Queue, edges: int) -> int:
    """Each round reads one more cache line of every list that has one."""
    bounds, targets = graph
    probes, sources, queued, unread = queue
    for edge in range(edges):
        prefetch(bounds, queued[unsigned(edge + AHEAD)])
        unread[edge] = bounds[queued[edge]]
    found = 0
    while edges:
        for edge in range(min(edges, AHEAD)):
            no_unroll()
            prefetch(targets, unread[edge].start)
        kept = unsigned(0)
        for edge in range(edges):
            prefetch(targets, unread[unsigned(edge + AHEAD)].start)
            start, stop, source = signed(unread[edge].start), signed(unread[edge].stop), signed(sources[edge])
            line, probe = start & -WINDOW, source & 0xFFFF
            hits = windows.matches(targets, line, probes, probe)
            while probe + PROBES < source >> 16:
                no_unroll()
                probe += PROBES
                hits |= windows.matches(targets, line, probes, probe)
            found += popcount(windows.first_bits(hits >> (start - line), stop - start))
            unread[kept].start, unread[kept].stop, sources[kept] = line + WINDOW, stop, source
            kept += unsigned(line + WINDOW < stop)
        edges = signed(kept)
    return found
