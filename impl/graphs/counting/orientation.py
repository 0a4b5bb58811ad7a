"""Builds adjacency lists that hold each edge once, at its end with the higher number.

This is the acyclic orientation of the forward algorithm (Schank and Wagner 2005): each triangle is found
exactly once, from its highest vertex. The edges may have loops and repeats, which are dropped here.

On a sparse graph, building the lists costs as much as counting in them. So it is a two-level counting sort
whose scattered writes stay in the cache (radix partitioning). Chunks of edges are first partitioned into
buckets of consecutive vertices, and then each bucket is sorted by itself. Each rank partitions its own edges
and sorts some of the buckets, and all ranks end with the whole graph.

Most inputs have no repeats. So vector comparisons of 16-bit fingerprints clear most lists, and only long or
flagged lists are checked entry by entry.
"""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Ints, Words
from twinbench.impl.graphs.counting.degree_order import degree_order, serial_degree_order
from twinbench.impl.graphs.counting.edge_list import EdgeList
from twinbench.impl.graphs.counting.thresholds import Thresholds
from twinbench.impl.graphs.indices import PREFETCH_DISTANCE, Ids, signed, unsigned
from twinbench.impl.jit.alignment import aligned
from twinbench.impl.jit.decorators import force_inlined, jitable, kernel
from twinbench.impl.jit.hints import no_unroll, prefetch
from twinbench.impl.jit.partition import WorkPartition
from twinbench.impl.jit.vectors import LANES, astype, load_at, minimum, store_at, to_bits

LINE = 16
"""The entries of a list that fill a cache line."""

_CHUNK_EDGES = 1 << 15
"""This many edges are partitioned at a time. With their copy they fill half of a 1 MB cache."""

_BUCKET_BITS = 8
"""There are 256 buckets at most. Each has a cache line being written, and more would not fit the L1 cache."""

_PACKING_STEP = 128
"""This many edges are packed between two rounds of prefetching."""

_REACH = 32
"""Fingerprints are compared with those up to this far away, which covers a list of this length."""

_MARGIN = 3
"""The fingerprints of a bucket start here, since `_flag_repeats` reads that far back."""

_32 = unsigned(32)

Bounds = NDArray[Any]
BOUNDS = np.dtype([("start", np.uint32), ("stop", np.uint32)], align=True)


class OrientedGraph(NamedTuple):
    """Vertex u lists its neighbours below u, in no order. A number that no label has gets an empty list."""

    bounds: Bounds
    """The list of u is ``targets[bounds[u].start : bounds[u].stop]``. Dropped repeats leave gaps."""
    targets: Ids
    """It ends in padding, so that a vector can be loaded from any place in a list."""

    @property
    def lengths(self) -> Ids:
        lengths: Ids = self.bounds["stop"] - self.bounds["start"]
        return lengths


class _Buckets(NamedTuple):
    arcs: Words
    """Each edge as a word, with its higher end, the source, in the upper half."""
    cuts: Ints
    """Bucket b of chunk c is ``arcs[cuts[c, b] : cuts[c, b + 1]]``."""
    shift: int
    """An arc is in the bucket ``source >> shift``."""


class _Workspace(NamedTuple):
    listed_by: Ids
    """For each vertex, one more than the last vertex whose list `_deduplicate` found it in."""
    fingerprints: NDArray[np.uint16]
    """One for each entry of the lists of a bucket."""
    flags: NDArray[np.uint8]
    """Whether each of those entries may be a loop or a repeat."""


def orient(edges: EdgeList, partition: WorkPartition, limits: Thresholds) -> OrientedGraph:
    graph, arcs = _allocate(edges.span, partition.size)
    _sort(
        _partition(edges, degree_order(edges, partition, limits), partition, arcs), partition, graph, limits
    )
    return graph


@jitable
def serial_orient(edges: EdgeList, limits: Thresholds) -> OrientedGraph:
    """Do as `orient` does inside a kernel, for a graph that fits in the cache and so needs one bucket."""
    size, cuts = len(edges.ends) // 2, np.zeros((1, 2), np.int64)
    graph, arcs = _allocate(edges.span, size)
    _pack(edges.ends, edges.lowest, serial_degree_order(edges, limits), arcs)
    cuts[0, 1] = size
    workspace = _workspace(edges.span, size)
    _sort_buckets(_Buckets(arcs, cuts, signed(_32)), signed(0), signed(1), workspace, graph, limits)
    return graph


@jitable
def _allocate(vertices: int, edges: int) -> tuple[OrientedGraph, Words]:
    """Make room for the lists and the arcs in one block, which is sooner large enough to get huge pages."""
    lists = edges // 2 + LINE
    block = aligned(np.empty(lists + vertices + edges + LANES, np.uint64))
    graph = OrientedGraph(block[lists : lists + vertices].view(BOUNDS), block[:lists].view(np.uint32))
    return graph, block[lists + vertices :]


@jitable
def _workspace(vertices: int, largest_bucket: int) -> _Workspace:
    room = _MARGIN + largest_bucket + 2 * _REACH
    return _Workspace(np.zeros(vertices, np.uint32), np.empty(room, np.uint16), np.empty(room, np.uint8))


def _partition(edges: EdgeList, numbers: Ids, partition: WorkPartition, arcs: Words) -> _Buckets:
    ranks, shift = partition.ranks, max(0, edges.span.bit_length() - _BUCKET_BITS)
    cuts = np.zeros((-(-len(edges.ends) // (2 * _CHUNK_EDGES)), (edges.span >> shift) + 2), np.int64)
    mine, offset = _Buckets(arcs, cuts, shift), partition.offsets[ranks.rank]

    def partition_chunks(first: int, last: int) -> None:
        _partition_chunks(edges, numbers, offset, first, last, np.empty(_CHUNK_EDGES, np.uint64), mine)

    partition.split(partition_chunks, len(cuts))
    ranks.pool(arcs, partition.offsets)
    return _Buckets(arcs, ranks.concatenate(cuts), shift)


def _sort(buckets: _Buckets, partition: WorkPartition, graph: OrientedGraph, limits: Thresholds) -> None:
    """Give each rank a run of buckets with an equal share of arcs and vertices, and exchange the lists."""
    vertices, ranks = len(graph.bounds), partition.ranks
    starts = (buckets.cuts - buckets.cuts[:, :1]).sum(axis=0)

    def sort(span: tuple[int, int]) -> None:
        _sort_buckets(buckets, *span, _workspace(vertices, int(np.diff(starts).max())), graph, limits)

    work = starts + (np.arange(len(starts)) << buckets.shift)
    firsts = work.searchsorted(work[-1] * np.arange(partition.all_chunks + 1) // partition.all_chunks)
    per_rank = partition.all_chunks // ranks.size
    partition.each(sort, list(pairwise(firsts.tolist()))[ranks.rank * per_rank :][:per_rank])
    ranks.pool(graph.targets, starts[firsts[::per_rank]].tolist())
    ranks.pool(graph.bounds, np.minimum(firsts[::per_rank] << buckets.shift, vertices).tolist())


@kernel
def _pack(ends: Ints, lowest: int, numbers: Ids, arcs: Words) -> None:
    """Turn edges into arcs, renumbered if there are `numbers`. Separate loops let LLVM vectorise."""
    one = unsigned(1)
    for start in range(0, len(ends) // 2, _PACKING_STEP):
        for line in range(0, 2 * _PACKING_STEP, 8):
            prefetch(ends, 2 * start + line + 8 * PREFETCH_DISTANCE)
        edges = range(unsigned(start), unsigned(min(start + _PACKING_STEP, len(ends) // 2)))
        if len(numbers):
            for i in edges:
                a, b = unsigned(ends[i + i] - lowest), unsigned(ends[i + i + one] - lowest)
                arcs[i] = unsigned(numbers[a]) << _32 | numbers[b]
        else:
            for i in edges:
                arcs[i] = (ends[i + i] - lowest) << 32 | (ends[i + i + one] - lowest)
        for i in edges:
            arcs[i] = max(arcs[i], arcs[i] << _32 | arcs[i] >> _32)


@kernel
def _partition_chunks(
    edges: EdgeList, numbers: Ids, offset: int, first: int, last: int, packed: Words, buckets: _Buckets
) -> None:
    """Partition the chunks in ``range(first, last)``. This rank's arcs begin at `offset`."""
    arcs, cuts, shift = buckets
    to_bucket = unsigned(shift) + _32
    for chunk in range(first, last):
        ends, stops = edges.ends[2 * chunk * _CHUNK_EDGES : 2 * (chunk + 1) * _CHUNK_EDGES], cuts[chunk, 1:]
        before = cuts[chunk, 0] = offset + chunk * _CHUNK_EDGES
        size = len(ends) // 2
        _pack(ends, edges.lowest, numbers, packed)
        for i in range(size):
            prefetch(arcs, before + i)
            stops[packed[i] >> to_bucket] += 1
        for bucket in range(len(stops)):
            no_unroll()
            stops[bucket], before = before, before + stops[bucket]
        for i in range(size):
            arc = packed[i]
            place = stops[arc >> to_bucket]
            stops[arc >> to_bucket] = place + 1
            arcs[unsigned(place)] = arc


@kernel
def _sort_buckets(
    buckets: _Buckets, first: int, last: int, workspace: _Workspace, graph: OrientedGraph, limits: Thresholds
) -> None:
    """Gather each bucket from every chunk into the lists of its vertices, and drop loops and repeats."""
    arcs, cuts, shift = buckets
    bounds, targets = graph
    listed_by, fingerprints, flags = workspace
    before = 0
    for chunk in range(len(cuts)):
        no_unroll()
        before += cuts[chunk, first] - cuts[chunk, 0]
    for bucket in range(first, last):
        sources = range(unsigned(bucket << shift), unsigned(min((bucket + 1) << shift, len(bounds))))
        offset = _MARGIN - before
        for u in sources:
            bounds[u].start = bounds[u].stop = 0
        for chunk in range(len(cuts)):
            ahead = cuts[min(chunk + 6, len(cuts) - 1), bucket] - cuts[chunk, bucket]
            for i in range(unsigned(cuts[chunk, bucket]), unsigned(cuts[chunk, bucket + 1])):
                prefetch(arcs, signed(i) + ahead)
                bounds[arcs[i] >> _32].stop += 1
        for u in sources:
            no_unroll()
            length = bounds[u].stop
            bounds[u].start = bounds[u].stop = before
            before += length
        for chunk in range(len(cuts)):
            for i in range(unsigned(cuts[chunk, bucket]), unsigned(cuts[chunk, bucket + 1])):
                arc = arcs[i]
                place = bounds[arc >> _32].stop
                bounds[arc >> _32].stop = place + 1
                targets[place] = arc
                fingerprints[unsigned(place + offset)] = _fingerprint(arc)
        _flag_repeats(fingerprints, before + offset, flags)
        for u in sources:
            start, stop = signed(bounds[u].start), signed(bounds[u].stop)
            flagged = signed(to_bits(load_at(flags, start + offset, _REACH) != 0))
            if stop - start > limits.max_fingerprinted_list or flagged & (1 << stop - start) - 1:
                bounds[u].stop = _deduplicate(targets, start, stop, signed(u), listed_by)


@force_inlined
def _fingerprint(arc: np.uint64) -> np.uint16:
    """Return 16 bits that are 0 for a loop and equal for repeats. Other arcs seldom give either."""
    source = arc >> _32
    return np.uint16((source - arc) * (source + source + unsigned(1)))


@force_inlined
def _flag_repeats(fingerprints: NDArray[np.uint16], stop: int, flags: NDArray[np.uint8]) -> None:
    """Flag each fingerprint that is 0, and some place between any two that are equal and within `_REACH`.

    Four vectors up to a place and eight after it make 32 distances, so that few vectors need be loaded.
    """
    for first in range(_MARGIN, stop, _REACH):
        no_unroll()
        a, b = load_at(fingerprints, first, _REACH), load_at(fingerprints, first - 1, _REACH)
        c, d = load_at(fingerprints, first - 2, _REACH), load_at(fingerprints, first - 3, _REACH)
        least = a
        for distance in range(1, _REACH, 4):
            later = load_at(fingerprints, first + distance, _REACH)
            least = minimum(least, minimum(minimum(a ^ later, b ^ later), minimum(c ^ later, d ^ later)))
        store_at(flags, first, astype(least == 0, np.uint8))


@kernel
def _deduplicate(targets: Ids, start: int, stop: int, u: int, listed_by: Ids) -> int:
    """Drop the loops and repeats from the list of `u`, and return where it then stops."""
    stamp = listed_by[u] = np.uint32(u + 1)
    kept = start
    for place in range(start, stop):
        no_unroll()
        v = targets[unsigned(kept)] = targets[unsigned(place)]
        kept += listed_by[v] != stamp
        listed_by[v] = stamp
    return kept
