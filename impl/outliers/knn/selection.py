"""k-selection for a tile: keeps the k least squared distances in each lane, as they are computed.

A heap would branch on every distance and serve one lane at a time. Here a distance costs one vector
comparison with the tile's search `radius`. The few that pass are inserted into a `Queue` of four sorted
registers, which packs the hits of different lanes together. A full queue spills into a buffer, and a full
buffer is merged into the sorted list by a bitonic network, in all lanes at once. The scheme is like Faiss's
WarpSelect (Johnson, Douze and Jégou, 2017), with a query in each lane. A short list takes its hits by plain
insertion instead.
"""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.impl.jit.decorators import force_inlined, jit_only
from twinbench.impl.jit.hints import no_unroll
from twinbench.impl.jit.vectors import (
    Vector,
    any_lane,
    empty_doubles,
    load,
    maximum,
    minimum,
    splat,
    store,
    where,
)
from twinbench.impl.outliers.knn.bitonic import merge, weigh
from twinbench.impl.outliers.knn.distances import four_squares

QUEUE_LENGTH = 4
"""The levels of a `Queue`, which has a field for each. They must stay in registers beside the four sums of
`four_squares`."""

MAX_INSERTION_LENGTH = 16
"""Insertion walks through the whole list for each hit. Up to this length, that is faster than a merge."""


class Queue(NamedTuple):
    """The four least squared distances of each lane since the last spill, and the state of the search."""

    first: Vector
    second: Vector
    third: Vector
    fourth: Vector
    radius: Vector
    """Only squared distances below this matter. It is negative in a lane that is finished."""
    buffered: int
    """How many vectors the buffer holds."""
    spilled: bool
    """Whether the queue has ever been emptied, which may have changed the list."""


def buffer_for(keep: int) -> Floats:
    """A buffer for lists of `keep` distances. Merges cost least when it is about as long as the lists.

    A buffer with room for only one queue tells `scan` to use insertion.
    """
    if keep <= MAX_INSERTION_LENGTH:
        return empty_doubles(QUEUE_LENGTH)
    return empty_doubles(max(2 * QUEUE_LENGTH, 1 << keep.bit_length() - 1))


@force_inlined
def empty_queue(radius: Vector) -> Queue:
    far = splat(np.inf)
    return Queue(far, far, far, far, radius, 0, False)


@force_inlined
def _spill(queue: Queue, nearest: Floats, buffer: Floats, finish: bool) -> Queue:
    """Empty the queue into the buffer. Merge the buffer into `nearest` if it is full, or to `finish`."""
    radius, buffered = queue.radius, queue.buffered
    for level in (queue.first, queue.second, queue.third, queue.fourth):
        store(buffer, buffered, level)
        buffered += any_lane(level < radius)
    if buffered + QUEUE_LENGTH > len(buffer) or (finish and buffered):
        merge(nearest, buffer, buffered)
        radius, buffered = minimum(radius, load(nearest, len(nearest) - 1)), 0
    far = splat(np.inf)
    return Queue(far, far, far, far, radius, buffered, True)


@force_inlined
def _push(queue: Queue, squares: Vector, nearest: Floats, buffer: Floats) -> Queue:
    """Insert one squared distance in each lane, and spill the queue if some lane has four hits."""
    queue = Queue(
        minimum(queue.first, squares),
        minimum(queue.second, maximum(queue.first, squares)),
        minimum(queue.third, maximum(queue.second, squares)),
        minimum(queue.fourth, maximum(queue.third, squares)),
        queue.radius,
        queue.buffered,
        queue.spilled,
    )
    return _spill(queue, nearest, buffer, False) if any_lane(queue.fourth < queue.radius) else queue


@force_inlined
def _insert(nearest: Floats, a: Vector, b: Vector, c: Vector, d: Vector) -> Vector:
    """Insert four squared distances straight into the sorted list, and return its new last entry."""
    kept = a
    for index in range(len(nearest)):
        no_unroll()
        kept = load(nearest, index)
        kept, a = minimum(kept, a), maximum(kept, a)
        kept, b = minimum(kept, b), maximum(kept, b)
        kept, c = minimum(kept, c), maximum(kept, c)
        kept, d = minimum(kept, d), maximum(kept, d)
        store(nearest, index, kept)
    return kept


@jit_only
def scan(queue: Queue, tile: Floats, points: Floats, nearest: Floats, buffer: Floats) -> Queue:
    """Compare `tile` with the `padded` `points`. `nearest` is up to date only after `flush`."""
    far = splat(np.inf)
    for row in range(0, len(points), 4):
        a, b, c, d = four_squares(tile, points, row)
        if not any_lane(minimum(minimum(a, b), minimum(c, d)) < queue.radius):
            continue
        if row + 4 > len(points):
            b, c, d = b if row + 1 < len(points) else far, c if row + 2 < len(points) else far, far
        if len(buffer) == QUEUE_LENGTH:
            radius = minimum(queue.radius, _insert(nearest, a, b, c, d))
            queue = Queue(far, far, far, far, radius, 0, True)
        else:
            for _ in range(4):
                no_unroll()
                queue = _push(queue, a, nearest, buffer)
                a, b, c = b, c, d
    return queue


@jit_only
def flush(queue: Queue, cutoff: Vector, nearest: Floats, buffer: Floats) -> Queue:
    """Bring `nearest` up to date, and finish the lanes that now weigh less than `cutoff`."""
    radius = _spill(queue, nearest, buffer, True).radius
    if any_lane(splat(0.0) < cutoff):
        radius = where(weigh(nearest) < cutoff, splat(-1.0), radius)
    return empty_queue(radius)
