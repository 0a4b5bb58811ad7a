"""Counts the triangles from vertices with long lists, which lead mostly to hubs.

The hubs, whose edges are dense among themselves, get a `bit_matrix`, and the list of u a row to AND with
theirs. For its other neighbours the list of u is marked in a table, and their lists are looked up.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Words
from twinbench.impl.graphs import bit_matrix, lanes
from twinbench.impl.graphs.lanes import Ids, rolled, signed, unsigned
from twinbench.impl.graphs.orient import Oriented
from twinbench.impl.graphs.windows import WINDOW
from twinbench.impl.kernels import kernel
from twinbench.impl.lowering import prefetch

SPARSEST_HUBS = 48
"""Rows of bits beat lists while at least one pair of hubs in this many is an edge."""

MOST_HUBS = 1 << 15
"""Their rows take 68 MB."""

_AHEAD = 32
"""Vectors of the hubs' rows to fetch ahead. They come from a cache, and so sooner than from memory."""

_NEXT_VECTOR = lanes.WORDS << 32 | lanes.WORDS
_RUN = unsigned(8)


class Hubs(NamedTuple):
    """The `bit_matrix` of the first `size` vertices."""

    size: int
    rows: Words


_NO_HUBS = Hubs(0, np.zeros(0, np.uint64))


class _Room(NamedTuple):
    """For one vertex u at a time."""

    row: Words
    marks: NDArray[np.uint8]
    hubs: Ids
    others: Ids
    vectors: Words
    """Pairs of vectors to AND, in 32 bits each: a word of the row of u, and below it one of the matrix."""


def hubs_of(graph: Oriented) -> Hubs:
    size = _dense_part(graph)
    if not size:
        return _NO_HUBS
    hubs = Hubs(size, bit_matrix.empty(size))
    _fill(graph, hubs)
    return hubs


def triangles_from_long(graph: Oriented, hubs: Hubs, vertices: Ids) -> int:
    """The triangles whose last vertex is one of `vertices`, which ascend."""
    last = int(vertices[-1]) + 1
    room = _Room(
        lanes.aligned(hubs.size // 64 + lanes.WORDS),
        np.zeros(last, np.uint8),
        np.empty(hubs.size + 1, np.uint32),
        np.empty(last, np.uint32),
        np.empty(len(hubs.rows) // lanes.WORDS + _AHEAD, np.uint64),
    )
    return _count(graph, hubs, vertices, room)


@kernel
def _dense_part(graph: Oriented) -> int:
    best = size = 0
    while size < min(MOST_HUBS, len(graph.bounds)):
        rolled()
        size = min(size + lanes.BITS, len(graph.bounds))
        if graph.bounds[size - 1].stop * SPARSEST_HUBS >= size * size // 2:
            best = size
    return best


@kernel
def _fill(graph: Oriented, hubs: Hubs) -> None:
    for u in range(hubs.size):
        row = bit_matrix.row_of(u)
        for place in range(graph.bounds[u].start, graph.bounds[u].stop):
            rolled()
            bit_matrix.join(hubs.rows, row, signed(graph.targets[place]), True)


@kernel
def _count(graph: Oriented, hubs: Hubs, vertices: Ids, room: _Room) -> int:
    bounds, targets = graph
    found = 0
    for u in vertices:
        listed = targets[bounds[u].start : bounds[u].stop]
        if u < hubs.size:
            found += _through_hubs(hubs.rows[bit_matrix.row_of(signed(u)) :], listed, hubs.rows, room.vectors)
            continue
        others = among_hubs = 0
        for v in listed:
            rolled()
            room.marks[v] = 1
            room.others[unsigned(others)] = room.hubs[unsigned(among_hubs)] = v
            others += v >= hubs.size
            among_hubs += v < hubs.size
        for i in range(others):
            rolled()
            theirs = bounds[room.others[i]]
            for line in range(4):
                prefetch(targets, min(theirs.start + line * WINDOW, theirs.stop))
        for i in range(among_hubs):
            rolled()
            bit_matrix.join(room.row, 0, signed(room.hubs[i]), True)
        found += _through_hubs(room.row, room.hubs[:among_hubs], hubs.rows, room.vectors)
        for i in range(others):
            theirs = bounds[room.others[i]]
            found += _marked(room.marks, targets, unsigned(theirs.start), unsigned(theirs.stop))
        for v in listed:
            rolled()
            room.marks[v] = 0
        for word in range(len(room.row)):
            room.row[word] = 0
    return found


@kernel
def _through_hubs(row: Words, hubs: Ids, rows: Words, vectors: Words) -> int:
    """The bits that `row` shares with those of `hubs`. Rows differ in length, so their vectors are queued."""
    queued = 0
    for i in range(len(hubs)):
        first, count, done = bit_matrix.row_of(signed(hubs[i])), signed(hubs[i]) // lanes.BITS + 1, 0
        while done < count:
            rolled()
            lanes.store(vectors, queued + done, lanes.steps(first + done * _NEXT_VECTOR, _NEXT_VECTOR))
            done += lanes.WORDS
        queued += count
    shared = lanes.zeros()
    for i in range(queued):
        rolled()
        prefetch(rows, np.uint32(vectors[unsigned(i + _AHEAD)]))
        ours, theirs = vectors[i] >> unsigned(32), np.uint32(vectors[i])
        shared += lanes.popcounts(lanes.load(row, ours) & lanes.load(rows, theirs))
    return lanes.total(shared)


@kernel
def _marked(marks: NDArray[np.uint8], targets: Ids, place: np.uint64, stop: np.uint64) -> int:
    """Written in runs of a fixed length, or LLVM would turn it into gathers, which are slower than loads."""
    found = 0
    while place + _RUN <= stop:
        rolled()
        for i in range(_RUN):
            found += marks[targets[place + i]]
        place += _RUN
    for rest in range(place, stop):
        rolled()
        found += marks[targets[rest]]
    return found
