"""Counts triangles in the lower half of an adjacency matrix of bits, by AND and popcount.

One vector operation tries 512 third vertices, and the edges go straight into the matrix with no lists to
build. Loops are skipped, and a repeated edge sets the same bit again. The matrix takes memory in proportion
to the square of the vertices, so it suits only small or dense graphs. `hub_matrix` uses the same layout.
"""

import functools
import operator

import numpy as np

from twinbench.core.arrays import Ints, Words
from twinbench.impl.graphs.counting.edge_list import EdgeList
from twinbench.impl.graphs.counting.thresholds import Thresholds
from twinbench.impl.graphs.indices import PREFETCH_DISTANCE, unsigned
from twinbench.impl.jit.bits import lowest_bit
from twinbench.impl.jit.decorators import jitable, kernel
from twinbench.impl.jit.hints import no_unroll, prefetch
from twinbench.impl.jit.partition import WorkPartition
from twinbench.impl.jit.vectors import BITS, LANES, load_at, popcounts, splat, sum_across, zeroed_words


@jitable
def suits(vertices: int, edges: int, limits: Thresholds) -> bool:
    """A graph whose rows are one vector long suits it at any density."""
    if vertices > limits.max_matrix_vertices:
        return False
    return vertices <= BITS or vertices * vertices <= limits.max_matrix_cells_per_edge * edges


@kernel
def row_start(u: int) -> int:
    """Return the word at which row `u` begins. It has a bit for each vertex up to u, in whole vectors."""
    band = u // BITS
    return LANES * (band + 1) * (u - band * (BITS // 2))


@kernel
def set_bit(rows: Words, row: int, v: int, bit: bool) -> None:
    rows[unsigned(row + (v >> 6))] |= unsigned(bit) << unsigned(v & 63)


@jitable
def matrix_of(edges: EdgeList, first: int, last: int) -> Words:
    """Return the matrix of the edges in ``range(first, last)``."""
    rows = zeroed_words(row_start(edges.span))
    _fill(edges.ends[2 * first : 2 * last], edges.lowest, rows)
    return rows


def count_triangles(edges: EdgeList, building: WorkPartition, counting: WorkPartition) -> int:
    """Each thread of each rank fills a matrix of its own. They count in the OR of all those matrices."""
    parts = building.split(functools.partial(matrix_of, edges), len(edges.ends) // 2, building.threads)
    rows = functools.reduce(operator.ior, parts)
    for theirs in building.ranks.allgather(rows):
        if theirs is not rows:
            rows |= theirs
    cuts = [
        int(edges.span * (chunk / counting.all_chunks) ** 0.5) for chunk in range(counting.all_chunks + 1)
    ]
    return counting.total(functools.partial(triangles_in_rows, rows), cuts)


@kernel
def _fill(ends: Ints, lowest: int, rows: Words) -> None:
    for i in range(len(ends) // 2):
        no_unroll()
        prefetch(ends, 2 * i + 8 * PREFETCH_DISTANCE)
        a, b = ends[unsigned(2 * i)] - lowest, ends[unsigned(2 * i + 1)] - lowest
        set_bit(rows, row_start(max(a, b)), min(a, b), a != b)


@kernel
def triangles_in_rows(rows: Words, first: int, last: int) -> int:
    """Count the triangles whose highest vertex is in ``range(first, last)``."""
    common = splat(np.uint64(0))
    for u in range(first, last):
        row, first_filled = row_start(u), 0
        while first_filled < u >> 6 and not rows[unsigned(row + first_filled)]:
            no_unroll()
            first_filled += 1
        for word in range(first_filled, (u >> 6) + 1):
            neighbours = rows[unsigned(row + word)]
            while neighbours:
                no_unroll()
                theirs, at = row_start(64 * word + lowest_bit(neighbours)), first_filled & -LANES
                while at <= word:
                    no_unroll()
                    common += popcounts(load_at(rows, row + at) & load_at(rows, theirs + at))
                    at += LANES
                neighbours &= neighbours - unsigned(1)
    return int(sum_across(common))
