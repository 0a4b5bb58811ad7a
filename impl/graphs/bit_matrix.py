"""The lower half of a graph's matrix in bits, where AND and popcount try 512 third vertices at once.

Row u has a bit for each neighbour below u, in as many whole vectors as that takes. A small or dense graph
goes straight into one, with no lists to build.
"""

import functools
import operator

import numpy as np

from twinbench.core.arrays import Ints, Words
from twinbench.impl.graphs.indices import AHEAD, unsigned
from twinbench.impl.graphs.numbering import Raw
from twinbench.impl.jit.bits import lowest_bit
from twinbench.impl.jit.decorators import jitable, kernel
from twinbench.impl.jit.hints import no_unroll, prefetch
from twinbench.impl.jit.partition import WorkPartition
from twinbench.impl.jit.vectors import BITS, LANES, load_at, popcounts, splat, sum_across, zeroed_words

MOST_VERTICES = 8192
"""Longer rows take more time to AND than ordering the vertices by degree would save."""

CELLS_PER_EDGE = 256
"""Clearing and scanning this many bits costs about as much as sorting one edge into a list."""


@jitable
def suits(vertices: int, edges: int) -> bool:
    return vertices <= BITS or (vertices <= MOST_VERTICES and vertices * vertices <= CELLS_PER_EDGE * edges)


@jitable
def empty(vertices: int) -> Words:
    return zeroed_words(row_of(vertices))


@jitable
def filled(raw: Raw, first: int, last: int) -> Words:
    """With the edges in ``range(first, last)``."""
    rows = empty(raw.span)
    _fill(raw.ends[2 * first : 2 * last], raw.lowest, rows)
    return rows


def of(raw: Raw, partition: WorkPartition) -> Words:
    """Each thread of each rank fills a matrix of its own."""

    rows = functools.reduce(
        operator.ior, partition.split(functools.partial(filled, raw), len(raw.ends) // 2, partition.threads)
    )
    for theirs in partition.ranks.allgather(rows):
        if theirs is not rows:
            rows |= theirs
    return rows


@kernel
def row_of(u: int) -> int:
    """The word at which the row of `u` begins."""
    band = u // BITS
    return LANES * (band + 1) * (u - band * (BITS // 2))


@kernel
def join(rows: Words, row: int, v: int, bit: bool) -> None:
    rows[unsigned(row + (v >> 6))] |= unsigned(bit) << unsigned(v & 63)


@kernel
def _fill(ends: Ints, lowest: int, rows: Words) -> None:
    for i in range(len(ends) // 2):
        no_unroll()
        prefetch(ends, 2 * i + 8 * AHEAD)
        a, b = ends[unsigned(2 * i)] - lowest, ends[unsigned(2 * i + 1)] - lowest
        join(rows, row_of(max(a, b)), min(a, b), a != b)


@kernel
def triangles_from(rows: Words, first: int, last: int) -> int:
    """The triangles whose last vertex is in ``range(first, last)``."""
    shared = splat(np.uint64(0))
    for u in range(first, last):
        row = row_of(u)
        for word in range((u >> 6) + 1):
            rest = rows[unsigned(row + word)]
            while rest:
                no_unroll()
                theirs, at = row_of(64 * word + lowest_bit(rest)), 0
                while at <= word:
                    no_unroll()
                    shared += popcounts(load_at(rows, row + at) & load_at(rows, theirs + at))
                    at += LANES
                rest &= rest - unsigned(1)
    return int(sum_across(shared))
