"""Keeps the least squared distances of a tile: eight points, one to a lane.

A heap would branch on every distance. Here a distance costs one comparison with the tile's `reach`. The few
that pass fall into a `Sieve` of four sorted registers, which packs the hits of different lanes together, then
wait in a buffer, and are merged into the sorted list by a bitonic network, all lanes at once. A short list
takes its hits directly.
"""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.impl.jit.decorators import force_inlined, jit_only
from twinbench.impl.jit.hints import no_unroll
from twinbench.impl.jit.vectors import (
    Vector,
    Vectors,
    any_lane,
    empty_doubles,
    load,
    maximum,
    minimum,
    splat,
    splat_at,
    store,
    where,
)
from twinbench.impl.outliers.lists import merge, weigh

DEPTH = 4

SPARE_ROWS = 3
"""`four_squares` may read so many rows past the last."""

SHORT = 16
"""A list of up to so many distances is quicker to walk through than to merge into."""


class Sieve(NamedTuple):
    """The least distances since the last spill, in rising order."""

    first: Vector
    second: Vector
    third: Vector
    fourth: Vector
    reach: Vector
    """Only squared distances below this matter. It is negative in a lane that is finished."""
    waiting: int
    """How many vectors the buffer holds."""
    spilled: bool
    """Whether it has ever emptied, which may have changed the list."""


def buffer_for(keep: int) -> Floats:
    """A buffer for lists of `keep` distances. Merges cost least when it is about as long as they."""
    return empty_doubles(max(2 * DEPTH, 1 << keep.bit_length() - 1))


@force_inlined
def empty_sieve(reach: Vector) -> Sieve:
    far = splat(np.inf)
    return Sieve(far, far, far, far, reach, 0, False)


@force_inlined
def spill(sieve: Sieve, nearest: Floats, buffer: Floats, finish: bool) -> Sieve:
    """Empty the sieve into the buffer, and that into `nearest` if it is full or we `finish`."""
    reach, waiting = sieve.reach, sieve.waiting
    for level in (sieve.first, sieve.second, sieve.third, sieve.fourth):
        store(buffer, waiting, level)
        waiting += any_lane(level < reach)
    if waiting + DEPTH > len(buffer) or (finish and waiting):
        merge(nearest, buffer, waiting)
        reach, waiting = minimum(reach, load(nearest, len(nearest) - 1)), 0
    far = splat(np.inf)
    return Sieve(far, far, far, far, reach, waiting, True)


@force_inlined
def admit(sieve: Sieve, squares: Vector, nearest: Floats, buffer: Floats) -> Sieve:
    """Offer each lane one squared distance."""
    sieve = Sieve(
        minimum(sieve.first, squares),
        minimum(sieve.second, maximum(sieve.first, squares)),
        minimum(sieve.third, maximum(sieve.second, squares)),
        minimum(sieve.fourth, maximum(sieve.third, squares)),
        sieve.reach,
        sieve.waiting,
        sieve.spilled,
    )
    return spill(sieve, nearest, buffer, False) if any_lane(sieve.fourth < sieve.reach) else sieve


@force_inlined
def add_square(total: Vector, gap: Vector) -> Vector:
    return total + gap * gap


def padded(room: Floats) -> Floats:
    """Points for `four_squares`: all of `room` but its last `SPARE_ROWS`, which go to infinity."""
    room[-SPARE_ROWS:] = np.inf
    return room[:-SPARE_ROWS]


@force_inlined
def four_squares(tile: Floats, points: Floats, row: int) -> tuple[Vector, Vector, Vector, Vector]:
    """The squared distances from `tile` to four rows of `padded` points at once, to hide latency."""
    a = b = c = d = splat(0.0)
    for column in range(len(tile)):
        no_unroll()
        ours = load(tile, column)
        a = add_square(a, ours - splat_at(points, row, column))
        b = add_square(b, ours - splat_at(points, row + 1, column))
        c = add_square(c, ours - splat_at(points, row + 2, column))
        d = add_square(d, ours - splat_at(points, row + 3, column))
    return a, b, c, d


@force_inlined
def _insert(nearest: Floats, a: Vector, b: Vector, c: Vector, d: Vector) -> Vector:
    """Let four distances sink through a short list, and return its new last."""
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
def scan(sieve: Sieve, tile: Floats, points: Floats, nearest: Floats, buffer: Floats) -> Sieve:
    """Offer the `tile`, ``[columns, LANES]``, its distances to `points`, which are `padded`."""
    far = splat(np.inf)
    for row in range(0, len(points), 4):
        a, b, c, d = four_squares(tile, points, row)
        if not any_lane(minimum(minimum(a, b), minimum(c, d)) < sieve.reach):
            continue
        if row + 4 > len(points):
            b, c, d = b if row + 1 < len(points) else far, c if row + 2 < len(points) else far, far
        if len(nearest) <= SHORT:
            reach = minimum(sieve.reach, _insert(nearest, a, b, c, d))
            sieve = Sieve(far, far, far, far, reach, 0, True)
        else:
            for _ in range(4):
                no_unroll()
                sieve = admit(sieve, a, nearest, buffer)
                a, b, c = b, c, d
    return sieve


@jit_only
def review(sieve: Sieve, cutoff: Vector, nearest: Floats, buffer: Floats) -> Sieve:
    """Bring `nearest` up to date, and finish the lanes that now weigh less than `cutoff`."""
    reach = spill(sieve, nearest, buffer, True).reach
    if any_lane(splat(0.0) < cutoff):
        reach = where(weigh(nearest) < cutoff, splat(-1.0), reach)
    return empty_sieve(reach)


@force_inlined
def fill_tile(tile: Vectors, points: Vectors, first: int) -> None:
    """Set the lanes of `tile` to the rows from `first` on, repeating the last row if they run out."""
    for place in range(tile.shape[1]):
        row = min(first + place, len(points) - 1)
        for column in range(len(tile)):
            no_unroll()
            tile[column, place] = points[row, column]
