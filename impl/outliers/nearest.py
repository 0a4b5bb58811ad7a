"""Keeps the least squared distances of a tile: eight points, one to a lane.

A heap would branch on every distance. Here a distance costs one comparison with the tile's `reach`. The few
that pass fall into a `Sieve` of four sorted registers, which packs the hits of different lanes together, then
wait in a buffer, and are merged into the sorted list by a bitonic network, all lanes at once.
"""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.impl.kernels import kernel
from twinbench.impl.outliers.lanes import (
    Lanes,
    aligned,
    any_less,
    load,
    maximum,
    minimum,
    splat,
    splat_at,
    sqrt,
    store,
)

entry = kernel(_nrt=False, no_cfunc_wrapper=True)
"""A kernel that allocates nothing, and so need not count references to its arrays."""
routine = kernel(_nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True)
"""One that only other kernels call."""
inline = kernel(_nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True, forceinline=True)

DEPTH = 4


class Sieve(NamedTuple):
    """The least distances since the last spill, in rising order."""

    first: Lanes
    second: Lanes
    third: Lanes
    fourth: Lanes
    reach: Lanes
    """Only squared distances below this matter. It is negative in a lane that is finished."""
    waiting: int
    """How many vectors the buffer holds."""


def buffer_for(keep: int) -> Floats:
    """A buffer for lists of `keep` distances. At about their length, a merge costs least for each distance."""
    return aligned(max(2 * DEPTH, 1 << keep.bit_length() - 1))


@inline
def empty_sieve(reach: Lanes, waiting: int) -> Sieve:
    far = splat(np.inf)
    return Sieve(far, far, far, far, reach, waiting)


@routine
def _order_pairs(vectors: Floats, start: int, stop: int, stride: int, flip: int) -> None:
    """One layer of a network on ``vectors[start:stop]``, in which places before 0 hold minus infinity."""
    for pair in range((stop - start + 1) // 2 + stride // 2):
        place = 2 * pair - (pair & (stride - 1))
        lower, upper = start + place, start + (place ^ flip)
        if lower >= 0 and upper < stop:
            left, right = load(vectors, lower), load(vectors, upper)
            store(vectors, lower, minimum(left, right))
            store(vectors, upper, maximum(left, right))


@routine
def _merge(nearest: Floats, buffer: Floats, waiting: int) -> None:
    """Sort the buffer, and keep in `nearest` the least of both."""
    zero, run = np.int64(0), 1
    while run < waiting:
        _order_pairs(buffer, zero, waiting, run, 2 * run - 1)
        stride = run // 2
        while stride:
            _order_pairs(buffer, zero, waiting, stride, stride)
            stride //= 2
        run *= 2
    keep = len(nearest)
    for index in range(min(keep, waiting)):
        store(nearest, keep - 1 - index, minimum(load(nearest, keep - 1 - index), load(buffer, index)))
    # Each lane now rises and then falls, which is what the last stage of a bitonic sort puts in order.
    padded = 1
    while padded < keep:
        padded *= 2
    stride = padded // 2
    while stride:
        _order_pairs(nearest, keep - padded, keep, stride, stride)
        stride //= 2


@inline
def spill(sieve: Sieve, nearest: Floats, buffer: Floats, finish: bool) -> Sieve:
    """Empty the sieve into the buffer, and that into `nearest` if it is full or we `finish`."""
    reach, waiting = sieve.reach, sieve.waiting
    for level in (sieve.first, sieve.second, sieve.third, sieve.fourth):
        store(buffer, waiting, level)
        waiting += any_less(level, reach)
    if waiting + DEPTH > len(buffer) or (finish and waiting):
        _merge(nearest, buffer, waiting)
        reach, waiting = minimum(reach, load(nearest, len(nearest) - 1)), 0
    return empty_sieve(reach, waiting)


@inline
def admit(sieve: Sieve, squares: Lanes, nearest: Floats, buffer: Floats) -> Sieve:
    """Offer each lane one squared distance."""
    sieve = Sieve(
        minimum(sieve.first, squares),
        minimum(sieve.second, maximum(sieve.first, squares)),
        minimum(sieve.third, maximum(sieve.second, squares)),
        minimum(sieve.fourth, maximum(sieve.third, squares)),
        sieve.reach,
        sieve.waiting,
    )
    return spill(sieve, nearest, buffer, np.bool_(False)) if any_less(sieve.fourth, sieve.reach) else sieve


@inline
def _add_square(total: Lanes, gap: Lanes) -> Lanes:
    return total + gap * gap


@inline
def scan(sieve: Sieve, tile: Floats, points: Floats, nearest: Floats, buffer: Floats) -> Sieve:
    """Offer the `tile`, ``[columns, WIDTH]``, its distances to `points`: four at a time, to hide latency."""
    last = len(points) - 1
    for row in range(0, len(points), 4):
        a = b = c = d = splat(0.0)
        for column in range(len(tile)):
            ours = load(tile, column)
            a = _add_square(a, ours - splat_at(points, row, column))
            b = _add_square(b, ours - splat_at(points, min(row + 1, last), column))
            c = _add_square(c, ours - splat_at(points, min(row + 2, last), column))
            d = _add_square(d, ours - splat_at(points, min(row + 3, last), column))
        if any_less(minimum(minimum(a, b), minimum(c, d)), sieve.reach):
            for _ in range(min(4, len(points) - row)):
                sieve = admit(sieve, a, nearest, buffer)
                a, b, c = b, c, d
    return sieve


@inline
def weigh(nearest: Floats) -> Lanes:
    """The sum of the distances, from the nearest up: the one way in which every method computes a weight."""
    total = splat(0.0)
    for index in range(len(nearest)):
        total = total + sqrt(load(nearest, index))
    return total


@inline
def clear(nearest: Floats) -> None:
    for index in range(len(nearest)):
        store(nearest, index, splat(np.inf))


@inline
def fill_tile(tile: Floats, points: Floats, first: int) -> None:
    """Set the lanes of `tile` to the rows from `first` on, repeating the last row if they run out."""
    for place in range(tile.shape[1]):
        row = min(first + place, len(points) - 1)
        for column in range(len(tile)):
            tile[column, place] = points[row, column]
