"""From raw edges to lists that hold each edge once, at the end that is less of a hub.

Lists are then short, however large the hubs. On a sparse graph building them costs as much as counting in
them, so it is a two-level counting sort whose scattered writes stay in the cache: chunks of edges are grouped
into buckets of neighbouring vertices, and then each bucket is sorted alone. Each rank groups its own edges
and sorts some of the buckets.
"""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Ints, Words
from twinbench.impl.graphs import windows
from twinbench.impl.graphs.indices import AHEAD, Ids, signed, unsigned
from twinbench.impl.graphs.numbering import Raw, hubs_first, hubs_first_alone
from twinbench.impl.graphs.windows import SHORT, WINDOW
from twinbench.impl.jit.alignment import aligned
from twinbench.impl.jit.decorators import jitable, kernel
from twinbench.impl.jit.hints import no_unroll, prefetch
from twinbench.impl.jit.intersections import PROBES
from twinbench.impl.jit.partition import WorkPartition
from twinbench.impl.jit.vectors import LANES

CHUNK = 1 << 15
"""Edges grouped at a time: with their copy they fill half of a 1 MB cache."""

BUCKET_BITS = 8
"""Each bucket keeps a cache line open while a chunk is grouped, and more would not fit the first level."""

Bounds = NDArray[Any]
BOUNDS = np.dtype([("start", np.uint32), ("stop", np.uint32)], align=True)
_STEP = 128
"""Edges packed at a time, between requests for the memory that follows."""

_HALF = unsigned(32)


class Oriented(NamedTuple):
    """Vertex u lists its neighbours below u, in no order. A number may be that of no vertex."""

    bounds: Bounds
    """The list of u is ``targets[bounds[u].start : bounds[u].stop]``. Repeats that dropped out leave gaps."""
    targets: Ids

    @property
    def lengths(self) -> Ids:
        lengths: Ids = self.bounds["stop"] - self.bounds["start"]
        return lengths


class Grouped(NamedTuple):
    """Edges as words with the source in the upper half, whose bucket is ``source >> shift``."""

    pairs: Words
    cuts: Ints
    """Bucket b of chunk c is ``pairs[cuts[c, b] : cuts[c, b + 1]]``."""
    shift: int


def orient(raw: Raw, partition: WorkPartition) -> Oriented:
    graph, pairs = _room(raw.span, partition.size)
    _sort(_group(raw, partition, pairs), partition, graph)
    return graph


@jitable
def orient_alone(raw: Raw) -> Oriented:
    """For a graph that fits in the cache, and so in a single bucket."""
    edges, cuts = len(raw.ends) // 2, np.zeros((1, 2), np.int64)
    graph, pairs = _room(raw.span, edges)
    _pack(raw.ends, raw.lowest, hubs_first_alone(raw), pairs)
    cuts[0, 1] = edges
    _sort_buckets(
        Grouped(pairs, cuts, signed(_HALF)), signed(0), signed(1), np.zeros(raw.span, np.uint32), graph
    )
    return graph


@jitable
def _room(vertices: int, edges: int) -> tuple[Oriented, Words]:
    """For the lists and the pairs, in one block, which is large enough for huge pages sooner."""
    lists = edges // 2 + WINDOW
    block = aligned(np.empty(lists + vertices + edges + LANES, np.uint64))
    graph = Oriented(block[lists : lists + vertices].view(BOUNDS), block[:lists].view(np.uint32))
    return graph, block[lists + vertices :]


def _group(raw: Raw, partition: WorkPartition, pairs: Words) -> Grouped:
    numbers, ranks = hubs_first(raw, partition), partition.ranks
    shift = max(0, raw.span.bit_length() - BUCKET_BITS)
    cuts = np.zeros((-(-len(raw.ends) // (2 * CHUNK)), (raw.span >> shift) + 2), np.int64)
    mine = Grouped(pairs, cuts, shift)

    def group(first: int, last: int) -> None:
        _group_chunks(
            raw, numbers, partition.offsets[ranks.rank], first, last, np.empty(CHUNK, np.uint64), mine
        )

    partition.split(group, len(cuts), partition.chunks)
    ranks.pool(pairs, partition.offsets)
    return Grouped(pairs, ranks.concatenate(cuts), shift)


def _sort(grouped: Grouped, partition: WorkPartition, graph: Oriented) -> None:
    vertices, ranks = len(graph.bounds), partition.ranks

    def sort(first: int, last: int) -> None:
        _sort_buckets(grouped, first, last, np.zeros(vertices, np.uint32), graph)

    starts = (grouped.cuts - grouped.cuts[:, :1]).sum(axis=0)
    work = starts + (np.arange(len(starts)) << grouped.shift)
    firsts = work.searchsorted(work[-1] * np.arange(partition.all_chunks + 1) // partition.all_chunks)
    each = partition.all_chunks // ranks.size
    partition.each(lambda span: sort(*span), list(pairwise(firsts.tolist()))[ranks.rank * each :][:each])
    ranks.pool(graph.targets, starts[firsts[::each]].tolist())
    ranks.pool(graph.bounds, np.minimum(firsts[::each] << grouped.shift, vertices).tolist())


@kernel
def _pack(ends: Ints, lowest: int, numbers: Ids, pairs: Words) -> None:
    """Separate loops let LLVM vectorise all but the look-ups."""
    one = unsigned(1)
    for start in range(0, len(ends) // 2, _STEP):
        for line in range(0, 2 * _STEP, 8):
            prefetch(ends, 2 * start + line + 8 * AHEAD)
        edges = range(unsigned(start), unsigned(min(start + _STEP, len(ends) // 2)))
        if len(numbers):
            for i in edges:
                a, b = unsigned(ends[i + i] - lowest), unsigned(ends[i + i + one] - lowest)
                pairs[i] = unsigned(numbers[a]) << _HALF | numbers[b]
        else:
            for i in edges:
                pairs[i] = (ends[i + i] - lowest) << 32 | (ends[i + i + one] - lowest)
        for i in edges:
            pairs[i] = max(pairs[i], pairs[i] << _HALF | pairs[i] >> _HALF)


@kernel
def _group_chunks(
    raw: Raw, numbers: Ids, offset: int, first: int, last: int, packed: Words, grouped: Grouped
) -> None:
    """Group some chunks of `raw`, whose pairs begin at `offset`."""
    pairs, cuts, shift = grouped
    to_bucket = unsigned(shift) + _HALF
    for chunk in range(first, last):
        ends, stops = raw.ends[2 * chunk * CHUNK : 2 * (chunk + 1) * CHUNK], cuts[chunk, 1:]
        before = cuts[chunk, 0] = offset + chunk * CHUNK
        edges = len(ends) // 2
        _pack(ends, raw.lowest, numbers, packed)
        for i in range(edges):
            prefetch(pairs, before + i)
            stops[packed[i] >> to_bucket] += 1
        for bucket in range(len(stops)):
            no_unroll()
            stops[bucket], before = before, before + stops[bucket]
        for i in range(edges):
            pair = packed[i]
            place = stops[pair >> to_bucket]
            stops[pair >> to_bucket] = place + 1
            pairs[unsigned(place)] = pair


@kernel
def _sort_buckets(grouped: Grouped, first: int, last: int, seen_by: Ids, graph: Oriented) -> None:
    """Gather each bucket from every chunk into the lists of its vertices, less loops and repeats."""
    pairs, cuts, shift = grouped
    bounds, targets = graph
    before = 0
    for chunk in range(len(cuts)):
        no_unroll()
        before += cuts[chunk, first] - cuts[chunk, 0]
    for bucket in range(first, last):
        sources = range(unsigned(bucket << shift), unsigned(min((bucket + 1) << shift, len(bounds))))
        for u in sources:
            bounds[u].start = bounds[u].stop = 0
        for chunk in range(len(cuts)):
            ahead = cuts[min(chunk + 6, len(cuts) - 1), bucket] - cuts[chunk, bucket]
            for i in range(unsigned(cuts[chunk, bucket]), unsigned(cuts[chunk, bucket + 1])):
                prefetch(pairs, signed(i) + ahead)
                bounds[pairs[i] >> _HALF].stop += 1
        for u in sources:
            no_unroll()
            length = bounds[u].stop
            bounds[u].start = bounds[u].stop = before
            before += length
        for chunk in range(len(cuts)):
            for i in range(unsigned(cuts[chunk, bucket]), unsigned(cuts[chunk, bucket + 1])):
                pair = pairs[i]
                place = bounds[pair >> _HALF].stop
                bounds[pair >> _HALF].stop = place + 1
                targets[place] = pair
        for u in sources:
            start, stop = signed(bounds[u].start), signed(bounds[u].stop)
            if not _is_simple(targets, start, stop - start, signed(u)):
                bounds[u].stop = _simplify(targets, start, stop, signed(u), seen_by)


@kernel
def _is_simple(targets: Ids, start: int, length: int, u: int) -> bool:
    """Whether the list of `u` is short, and has no loop or repeat."""
    found = windows.repeats(windows.padded(targets, start, length), u) | (length > SHORT)
    done = WINDOW
    while done < length and not found:
        found = windows.repeats(windows.padded(targets, start + done, length - done), u)
        for probe in range(start, start + done, PROBES):
            no_unroll()
            found |= windows.first_bits(windows.matches(targets, start + done, targets, probe), length - done)
        done += WINDOW
    return not found


@kernel
def _simplify(targets: Ids, start: int, stop: int, u: int, seen_by: Ids) -> int:
    """Close up the list of `u` over its loops and repeats, and return where it then stops."""
    stamp = seen_by[u] = np.uint32(u + 1)
    kept = start
    for place in range(start, stop):
        no_unroll()
        v = targets[unsigned(kept)] = targets[unsigned(place)]
        kept += seen_by[v] != stamp
        seen_by[v] = stamp
    return kept
