"""From raw edges to lists that hold each edge once, at its end of lower degree.

No list is then longer than about the root of twice the edges, however large the hubs. On a sparse graph
building the lists costs more than counting in them, so it is a two-level counting sort whose scattered writes
stay in the cache: chunks of edges are grouped into buckets of neighbouring vertices, and then each bucket is
sorted alone.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Ints, Words
from twinbench.impl import threads
from twinbench.impl.graphs import lanes
from twinbench.impl.kernels import kernel
from twinbench.impl.lowering import prefetch

Ids = NDArray[np.uint32]
"""Unsigned, which spares numba a test for a negative index at each use."""

CHUNK = 1 << 15
"""Edges grouped at a time: with their copy they fill half of a 1 MB cache."""

GRAIN = 1 << 15
"""Fewer edges than this take less time than waking a thread."""

MOST_BUCKETS = 512
"""Each bucket keeps a cache line open while a chunk is grouped, and these fill the first-level cache."""

TOP_DEGREE = 1 << 14
"""Vertices of higher degree are too few for their order to matter."""

_HALF = np.uint64(32)
_LOW = np.uint64(2**32 - 1)


class Oriented(NamedTuple):
    """Vertices are numbered by falling degree, and u lists its neighbours below u, in no order."""

    bounds: NDArray[np.uint32]
    """The list of u is ``targets[bounds[u, 0] : bounds[u, 1]]``. Repeats that dropped out leave gaps."""
    targets: Ids

    @property
    def lengths(self) -> Ids:
        return self.bounds[:, 1] - self.bounds[:, 0]


class Raw(NamedTuple):
    """Edges with any loops and repeats, whose labels less `lowest` can index a table of length `span`."""

    edges: Ints
    lowest: int
    span: int


def orient(raw: Raw) -> Oriented:
    edges, lowest, span = raw
    spans = threads.spans(len(edges), max(GRAIN, span))  # No thread's table is larger than its edges.
    tallies = np.zeros((len(spans), span), np.uint32)
    threads.each(lambda i: _tally(edges[slice(*spans[i])], lowest, tallies[i]), range(len(spans)))
    vertices = _rank(tallies, np.zeros(min(len(edges), TOP_DEGREE) + 2, np.int64))

    buckets = min(MOST_BUCKETS, len(edges) // GRAIN * 4 + 1)
    shift = (vertices // buckets).bit_length()
    pairs = np.empty(len(edges), np.uint64)
    cuts = np.zeros((-(-len(edges) // CHUNK), (vertices >> shift) + 2), np.int64)

    def group(chunks: tuple[int, int]) -> None:
        _group(edges, lowest, tallies[0], shift, *chunks, np.empty(CHUNK, np.uint64), pairs, cuts)

    threads.each(group, threads.spans(len(cuts), 1, per_thread=2))

    graph = Oriented(np.zeros((vertices, 2), np.uint32), np.empty(len(edges) + lanes.WINDOW, np.uint32))
    starts = cuts.sum(axis=0)

    def sort(part: tuple[int, int]) -> None:
        _sort_buckets(pairs, cuts, starts, shift, *part, np.full(vertices, vertices, np.uint32), graph)

    shares = [start for start, _ in threads.spans(len(edges), GRAIN)]
    firsts = [*np.searchsorted(starts[:-1], shares).tolist(), len(starts) - 1]
    threads.each(sort, list(pairwise(firsts)))
    return graph


def compact(edges: Ints) -> Raw:
    """`edges` as they are, or renumbered if their labels are sparse."""
    edges = edges.view()
    edges.flags.writeable = False  # Then kernels are compiled once, whichever kind of array the caller has.
    if not len(edges):
        return Raw(edges, 0, 0)
    lowest, highest = _extremes(edges)
    if highest - lowest < 4 * len(edges) + GRAIN:
        return Raw(edges, lowest, highest - lowest + 1)
    if len(edges) < GRAIN:  # Sorting these takes less time than importing pandas.
        return compact(np.unique(edges, return_inverse=True)[1].reshape(-1, 2))
    import pandas as pd

    return compact(pd.factorize(edges.ravel(), size_hint=GRAIN)[0].reshape(-1, 2))


@kernel
def _extremes(edges: Ints) -> tuple[int, int]:
    labels = edges.reshape(edges.size)
    lowest = highest = labels[0]
    for i in range(len(labels)):
        lowest, highest = min(lowest, labels[i]), max(highest, labels[i])
    return lowest, highest


@kernel
def _tally(edges: Ints, lowest: int, degrees: Ids) -> None:
    for i in range(len(edges)):
        degrees[np.uint64(edges[i, 0] - lowest)] += 1
        degrees[np.uint64(edges[i, 1] - lowest)] += 1


@kernel
def _rank(tallies: Ids, places: Ints) -> int:
    """Number the labels that occur by falling degree, in the first row of `tallies`; return how many occur.

    Loops and repeats count toward these degrees, which only steer the work.
    """
    ranks, top = tallies[0], len(places) - 1
    for thread in range(1, len(tallies)):
        for label in range(len(ranks)):
            ranks[label] += tallies[thread, label]
    for label in range(len(ranks)):
        ranks[label] = min(ranks[label], top)
        places[ranks[label]] += 1
    before = 0
    for degree in range(top, -1, -1):
        places[degree], before = before, before + places[degree]
    vertices = int(places[0])
    for label in range(len(ranks)):
        degree = ranks[label]
        ranks[label] = places[degree]
        places[degree] += 1
    return vertices


@kernel
def _group(
    edges: Ints,
    lowest: int,
    ranks: Ids,
    shift: int,
    first: int,
    last: int,
    scratch: Words,
    pairs: Words,
    cuts: Ints,
) -> None:
    """Pack the edges of some chunks as (source, target), and group each chunk by the bucket of the source.

    Bucket b of chunk c ends up in ``pairs[c * CHUNK :][cuts[c, b] : cuts[c, b + 1]]``.
    """
    to_bucket = np.uint64(shift) + _HALF
    for chunk in range(first, last):
        raw, out, ends = edges[chunk * CHUNK : (chunk + 1) * CHUNK], pairs[chunk * CHUNK :], cuts[chunk, 1:]
        for i in range(len(raw)):
            a, b = ranks[np.uint64(raw[i, 0] - lowest)], ranks[np.uint64(raw[i, 1] - lowest)]
            scratch[i] = np.uint64(max(a, b)) << _HALF | np.uint64(min(a, b))
        for i in range(len(raw)):
            ends[scratch[i] >> to_bucket] += 1
        before = 0
        for bucket in range(len(ends)):
            ends[bucket], before = before, before + ends[bucket]
        for i in range(len(raw)):
            place = ends[scratch[i] >> to_bucket]
            ends[scratch[i] >> to_bucket] = place + 1
            out[np.uint64(place)] = scratch[i]


@kernel
def _sort_buckets(
    pairs: Words, cuts: Ints, starts: Ints, shift: int, first: int, last: int, seen_by: Ids, graph: Oriented
) -> None:
    """Gather each bucket from every chunk into the lists of its vertices, less loops and repeats."""
    bounds, targets = graph
    for bucket in range(first, last):
        sources = range(bucket << shift, min((bucket + 1) << shift, len(bounds)))
        for chunk in range(len(cuts)):
            base = chunk * CHUNK
            for i in range(base + cuts[chunk, bucket], base + cuts[chunk, bucket + 1]):
                prefetch(pairs, i + CHUNK)
                bounds[pairs[np.uint64(i)] >> _HALF, 1] += 1
        before = starts[bucket]
        for u in sources:
            length = bounds[u, 1]
            bounds[u, 0] = bounds[u, 1] = before
            before += length
        for chunk in range(len(cuts)):
            base = chunk * CHUNK
            for i in range(base + cuts[chunk, bucket], base + cuts[chunk, bucket + 1]):
                pair = pairs[np.uint64(i)]
                place = bounds[pair >> _HALF, 1]
                bounds[pair >> _HALF, 1] = place + 1
                targets[place] = pair & _LOW
        for u in sources:
            seen_by[u] = u
            kept = np.uint64(bounds[u, 0])
            for place in range(bounds[u, 0], bounds[u, 1]):
                v = targets[place]
                targets[kept] = v
                kept += np.uint64(seen_by[v] != u)
                seen_by[v] = u
            bounds[u, 1] = kept
