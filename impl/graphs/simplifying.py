"""Sorts numbered edges and drops their loops and repeats, with one pass on either side of NumPy's sort."""

import numpy as np

from twinbench.core.arrays import Ints
from twinbench.impl.graphs.indices import flat, unsigned
from twinbench.impl.jit.decorators import py_callable
from twinbench.impl.jit.hints import no_unroll


def simple(edges: Ints) -> Ints:
    keys, kept = np.empty(len(edges), np.int64), np.empty((len(edges), 2), np.int64)
    _pack(flat(edges), keys)
    keys.sort()
    count = _unpack(keys, kept.reshape(-1))
    return kept[:count] if 2 * count > len(kept) else kept[:count].copy()


@py_callable
def _pack(ends: Ints, keys: Ints) -> None:
    for edge in range(len(keys)):
        a, b = ends[unsigned(2 * edge)], ends[unsigned(2 * edge + 1)]
        keys[edge] = min(a, b) << 32 | max(a, b)


@py_callable
def _unpack(keys: Ints, ends: Ints) -> int:
    count, last = 0, -1
    for key in keys:
        no_unroll()
        a, b = key >> 32, key & 0xFFFFFFFF
        ends[unsigned(2 * count)], ends[unsigned(2 * count + 1)] = a, b
        count, last = count + ((key != last) & (a != b)), key
    return count
