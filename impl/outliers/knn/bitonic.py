"""Sorted lists of squared distances, one in each lane, and Batcher's bitonic network, which merges into them.

A sorting network makes the same comparisons whatever the data. So it has no branch to mispredict, and one
vector minimum and maximum serve the lists of all lanes. The kernels work on float64 and on float32 vectors.
"""

import numpy as np

from twinbench.impl.jit.decorators import force_inlined, jit_only
from twinbench.impl.jit.hints import ZERO, no_unroll
from twinbench.impl.jit.vectors import Vector, Vectors, load, maximum, minimum, splat_for, sqrt, store

BUFFER_LENGTH = 128
"""A scan with no queue buffers this many vectors, which repay a merge and still fit the L1 cache."""


@force_inlined
def _fetch(vectors: Vectors, index: int, stop: int) -> Vector:
    """An entry of a list that is padded with minus infinity before its start, and infinity from `stop` on."""
    if index < 0:
        return splat_for(vectors, -np.inf)
    return load(vectors, index) if index < stop else splat_for(vectors, np.inf)


@force_inlined
def _sorted(a: Vector, b: Vector, c: Vector, d: Vector) -> tuple[Vector, Vector, Vector, Vector]:
    a, b, c, d = minimum(a, c), minimum(b, d), maximum(a, c), maximum(b, d)
    a, b, c, d = minimum(a, b), maximum(a, b), minimum(c, d), maximum(c, d)
    return a, minimum(b, c), maximum(b, c), d


@jit_only
def _sort_fours(vectors: Vectors, start: int, stop: int, stride: int, flip: int) -> None:
    """Apply two layers of the network at once, by sorting groups of four entries.

    A group is an entry, the one `stride` further on, and the two whose indices differ from those by `flip`.
    """
    place, mirrored = 0, flip & stride
    while start + place < stop:
        first, third = start + place, start + (place ^ flip) - mirrored
        second, fourth = first + stride, third + stride
        if first >= 0 and fourth < stop:
            a, b, c, d = _sorted(
                load(vectors, first), load(vectors, second), load(vectors, third), load(vectors, fourth)
            )
            store(vectors, first, a)
            store(vectors, second, b)
            store(vectors, third, c)
            store(vectors, fourth, d)
        else:
            a, b = _fetch(vectors, first, stop), _fetch(vectors, second, stop)
            a, b, c, d = _sorted(a, b, _fetch(vectors, third, stop), _fetch(vectors, fourth, stop))
            for index, value in ((first, a), (second, b), (third, c), (fourth, d)):
                if 0 <= index < stop:
                    store(vectors, index, value)
        place = ((place | 3 * stride) + 1) & ~(3 * stride)


@jit_only
def _sort_bitonic(vectors: Vectors, start: int, stop: int, run: int) -> None:
    """Sort each `run` of entries, which must rise and then fall. `run` is a power of two."""
    while run > 1:
        run = max(run // 4, 1)
        _sort_fours(vectors, start, stop, run, 2 * run)


@jit_only
def merge(nearest: Vectors, buffer: Vectors, buffered: int) -> None:
    """Sort the first `buffered` vectors of `buffer`, and keep in `nearest` the least of both."""
    run = 2
    while run < max(buffered, 4):
        run *= 2
        _sort_fours(buffer, ZERO, buffered, run // 4, run - 1)
        _sort_bitonic(buffer, ZERO, buffered, run // 4)
    keep = len(nearest)
    for index in range(min(keep, buffered)):
        no_unroll()
        store(nearest, keep - 1 - index, minimum(load(nearest, keep - 1 - index), load(buffer, index)))
    # Each lane now rises and then falls, which the last stage of a bitonic sort puts in order.
    padded = 4
    while padded < keep:
        padded *= 2
    _sort_bitonic(nearest, keep - padded, keep, padded)


@force_inlined
def weigh(nearest: Vectors) -> Vector:
    """The sum of the distances, from the nearest up. Every path adds in this order, so that all agree."""
    total = splat_for(nearest, 0.0)
    for index in range(len(nearest)):
        no_unroll()
        total = total + sqrt(load(nearest, index))
    return total


@force_inlined
def clear(nearest: Vectors) -> None:
    """Empty the lists, by filling them with infinity."""
    for index in range(len(nearest)):
        no_unroll()
        store(nearest, index, splat_for(nearest, np.inf))
