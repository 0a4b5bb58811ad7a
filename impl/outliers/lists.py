"""Lists of rising squared distances, one to a lane, and the bitonic network that merges more into them."""

import numpy as np

from twinbench.impl.jit.decorators import force_inlined, jit_only
from twinbench.impl.jit.hints import ZERO, no_unroll
from twinbench.impl.jit.vectors import Vector, Vectors, load, maximum, minimum, splat_for, sqrt, store


@force_inlined
def _fetch(vectors: Vectors, index: int, stop: int) -> Vector:
    """A list is padded with minus infinity before its start, and with infinity from `stop` on."""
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
    """Two layers of the network at once: sort each place, the one `stride` on, and their images by `flip`."""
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
    """Sort each `run` of places, a power of two, that rises and then falls."""
    while run > 1:
        run = max(run // 4, 1)
        _sort_fours(vectors, start, stop, run, 2 * run)


@jit_only
def merge(nearest: Vectors, buffer: Vectors, waiting: int) -> None:
    """Sort the buffer, and keep in `nearest` the least of both."""
    run = 2
    while run < max(waiting, 4):
        run *= 2
        _sort_fours(buffer, ZERO, waiting, run // 4, run - 1)
        _sort_bitonic(buffer, ZERO, waiting, run // 4)
    keep = len(nearest)
    for index in range(min(keep, waiting)):
        no_unroll()
        store(nearest, keep - 1 - index, minimum(load(nearest, keep - 1 - index), load(buffer, index)))
    # Each lane now rises and then falls, which the last stage of a bitonic sort puts in order.
    padded = 4
    while padded < keep:
        padded *= 2
    _sort_bitonic(nearest, keep - padded, keep, padded)


@force_inlined
def weigh(nearest: Vectors) -> Vector:
    """The sum of the distances, from the nearest up: the one way in which every method computes a weight."""
    total = splat_for(nearest, 0.0)
    for index in range(len(nearest)):
        no_unroll()
        total = total + sqrt(load(nearest, index))
    return total


@force_inlined
def clear(nearest: Vectors) -> None:
    for index in range(len(nearest)):
        no_unroll()
        store(nearest, index, splat_for(nearest, np.inf))
