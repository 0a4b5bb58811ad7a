"""Counts triangles: for each edge (u, v), the vertices that both ends list.

How two lists are intersected follows their lengths. The hubs, whose edges are dense among themselves, also
have rows of bits, so that AND and popcount try 512 third vertices at once. A short list is compared with
another one all against all in vector registers, with no table to miss the cache in. The rest is marked and
looked up.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Words
from twinbench.impl.bits import popcount
from twinbench.impl.graphs import bit_matrix, lanes
from twinbench.impl.graphs.lanes import signed, unsigned
from twinbench.impl.graphs.orient import Ids, Oriented
from twinbench.impl.kernels import kernel
from twinbench.impl.lowering import prefetch

SHORT = 48
"""Up to this length, comparing all against all is faster than looking up marks."""

FEW = 8
"""Up to this length, testing a hub's bits one by one is faster than building a row to AND with."""

SPARSEST_HUBS = 48
"""Rows of bits beat lists while at least one pair of hubs in this many is an edge."""

MOST_HUBS = 1 << 15
"""Their rows take 128 MB."""

AHEAD = 16
"""How many edges ahead a list is fetched, which hides the wait for memory."""

_ONE = unsigned(1)
_RUN = unsigned(8)
_NOBODY = np.uint32(2**32 - 1)


class Hubs(NamedTuple):
    """The lists of the first vertices as rows of bits, `stride` words apart."""

    size: int
    stride: int
    bits: Words


def hubs_of(graph: Oriented) -> Hubs:
    sizes = np.minimum(np.arange(lanes.BITS, MOST_HUBS + 1, lanes.BITS), len(graph.bounds))
    inside = graph.bounds[sizes - 1, 1].astype(np.int64) if len(graph.bounds) else 0
    rows = bit_matrix.empty(int(sizes[inside * SPARSEST_HUBS >= sizes**2 // 2].max(initial=0)))
    _fill(graph, rows)
    return Hubs(len(rows), rows.shape[1], rows.ravel())


def triangles_from(graph: Oriented, hubs: Hubs, first: int, last: int) -> int:
    """The triangles whose last vertex is in ``range(first, last)``."""
    marks, probes = np.zeros(last, np.uint8), np.empty(SHORT + lanes.PROBES, np.uint32)
    return _count(graph, hubs, first, last, marks, probes, lanes.aligned(hubs.stride))


@kernel
def _fill(graph: Oriented, rows: Words) -> None:
    for u in range(len(rows)):
        for place in range(graph.bounds[u, 0], graph.bounds[u, 1]):
            v = graph.targets[place]
            rows[u, v >> 6] |= _ONE << unsigned(v & 63)


@kernel
def _count(
    graph: Oriented, hubs: Hubs, first: int, last: int, marks: NDArray[np.uint8], probes: Ids, row: Words
) -> int:
    bounds, targets = graph
    found = 0
    for u in range(first, last):
        start, stop = signed(bounds[u, 0]), signed(bounds[u, 1])
        leads_to_hubs = stop - start > FEW and targets[unsigned(start)] < hubs.size  # Going by one entry.
        if stop - start > SHORT or leads_to_hubs:
            found += _from_long(bounds, targets, hubs, start, stop, marks, row)
        elif stop - start > 1:
            found += _from_short(bounds, targets, hubs, start, stop, probes)
    return found


@kernel(inline="always")
def _fetch_ahead(bounds: Ids, targets: Ids, place: int, lines: int) -> None:
    # Gaps hold stale entries, hence the clamp; fetching the wrong list does no harm.
    prefetch(bounds, 2 * signed(targets[unsigned(min(place + 2 * AHEAD, len(targets) - 1))]))
    v = min(signed(targets[unsigned(place + AHEAD)]), len(bounds) - 1)
    for line in range(lines):
        prefetch(targets, signed(bounds[unsigned(v), 0]) + line * lanes.WINDOW)


@kernel(inline="always")
def _from_short(bounds: Ids, targets: Ids, hubs: Hubs, start: int, stop: int, probes: Ids) -> int:
    length = stop - start
    for i in range(length + lanes.PROBES):
        probes[i] = targets[unsigned(start + i)] if i < length else _NOBODY
    found = 0
    for place in range(start, stop):
        _fetch_ahead(bounds, targets, place, 2)
        v = targets[unsigned(place)]
        window, end = signed(bounds[v, 0]), signed(bounds[v, 1])
        if v < hubs.size:
            for i in range(length):
                w = min(probes[i], v)
                found += signed(hubs.bits[unsigned(v * hubs.stride + (w >> 6))] >> unsigned(w & 63) & _ONE)
            continue
        while window < end:
            hits = unsigned(0)
            for probe in range(0, length, lanes.PROBES):
                hits |= lanes.matches(targets, window, probes, probe)
            found += popcount(hits & ((_ONE << unsigned(min(end - window, lanes.WINDOW))) - _ONE))
            window += lanes.WINDOW
    return found


@kernel(inline="always")
def _from_long(
    bounds: Ids, targets: Ids, hubs: Hubs, start: int, stop: int, marks: NDArray[np.uint8], row: Words
) -> int:
    for place in range(start, stop):
        v = targets[unsigned(place)]
        marks[v] = 1
        if v < hubs.size:
            row[v >> 6] |= _ONE << unsigned(v & 63)
    found, shared = 0, lanes.zeros()
    for place in range(start, stop):
        v = targets[unsigned(place)]
        if v < hubs.size:
            for word in range(0, (v >> 6) + 1, lanes.WORDS):
                shared += lanes.popcounts(
                    lanes.load(row, word) & lanes.load(hubs.bits, v * hubs.stride + word)
                )
        else:
            _fetch_ahead(bounds, targets, place, 5)
            found += _marked(marks, targets, unsigned(bounds[v, 0]), unsigned(bounds[v, 1]))
    for place in range(start, stop):
        v = targets[unsigned(place)]
        marks[v] = 0
        if v < hubs.size:
            row[v >> 6] = 0
    return found + lanes.total(shared)


@kernel(inline="always")
def _marked(marks: NDArray[np.uint8], targets: Ids, place: np.uint64, stop: np.uint64) -> int:
    """Written in runs of a fixed length, or LLVM would turn it into gathers, which are slower than loads."""
    found = 0
    while place + _RUN <= stop:
        for i in range(_RUN):
            found += marks[targets[place + i]]
        place += _RUN
    for i in range(_RUN - _ONE):
        found += marks[targets[min(place + i, stop - _ONE)]] & (place + i < stop) if place < stop else 0
    return found
