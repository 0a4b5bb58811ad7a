"""Copies the edges among the hubs of a sparse graph into a bit matrix.

It assumes that the hubs have the lowest numbers, as after `degree_order`. A hub then lists only other hubs,
so its row of bits is its whole list. Most triangles of a skewed graph have two hubs, and a row answers for
all of a hub's neighbours in a few vector operations, or for one of them in a single look-up.
"""

from typing import NamedTuple

from twinbench.core.arrays import Words
from twinbench.impl.graphs.counting.bit_matrix import row_start, set_bit
from twinbench.impl.graphs.counting.orientation import OrientedGraph
from twinbench.impl.graphs.counting.thresholds import Thresholds
from twinbench.impl.graphs.indices import signed
from twinbench.impl.jit.decorators import jitable, kernel
from twinbench.impl.jit.hints import no_unroll
from twinbench.impl.jit.vectors import BITS, zeroed_words

_MAX_HUBS = 1 << 15
"""This bounds the memory. Their rows take 68 MB."""


class HubMatrix(NamedTuple):
    """The `bit_matrix` of the first `size` vertices, which are called the hubs."""

    size: int
    rows: Words


@jitable
def hub_matrix(graph: OrientedGraph, limits: Thresholds) -> HubMatrix:
    size = _dense_prefix(graph, limits.max_hub_pairs_per_edge)
    hubs = HubMatrix(size, zeroed_words(row_start(size)))
    _fill(graph, hubs)
    return hubs


@kernel
def _dense_prefix(graph: OrientedGraph, max_pairs_per_edge: int) -> int:
    """Return the most vertices, from the first and in whole vectors, whose subgraph is dense enough."""
    best = size = 0
    while size < min(_MAX_HUBS, len(graph.bounds)):
        no_unroll()
        size = min(size + BITS, len(graph.bounds))
        if graph.bounds[size - 1].stop * max_pairs_per_edge >= size * size // 2:
            best = size
    return best


@kernel
def _fill(graph: OrientedGraph, hubs: HubMatrix) -> None:
    for u in range(hubs.size):
        row = row_start(u)
        for place in range(graph.bounds[u].start, graph.bounds[u].stop):
            no_unroll()
            set_bit(hubs.rows, row, signed(graph.targets[place]), True)
