"""Chooses how each pattern is counted, and shares the work among threads and ranks.

Triangles take one of three routes. A small graph is counted in a single kernel call, which picks between the
other two by itself. A dense graph goes into a `bit_matrix`. Any other is oriented into lists, and each vertex
is then handled by `short_lists` or by `long_lists`.

Two ranks each build the whole graph and share the counting. More ranks partition it, in `distributed`,
and so do two for squares, whose lists take as long to build as to count in.
"""

from functools import partial
from itertools import chain

import numpy as np
from numba import types

from twinbench.core.arrays import Ints
from twinbench.core.graphs.patterns import CLIQUE, EDGE, SQUARE, TRIANGLE, VERTEX, WEDGE, Pattern
from twinbench.core.ranks import Ranks
from twinbench.impl.graphs.counting import bit_matrix, thresholds
from twinbench.impl.graphs.counting.cliques import count_cliques
from twinbench.impl.graphs.counting.edge_list import (
    EdgeList,
    are_dense,
    count_vertices,
    extremes,
    with_dense_labels,
)
from twinbench.impl.graphs.counting.hub_matrix import hub_matrix
from twinbench.impl.graphs.counting.long_lists import count_at_long_lists
from twinbench.impl.graphs.counting.orientation import OrientedGraph, orient, serial_orient
from twinbench.impl.graphs.counting.short_lists import count_at_short_lists
from twinbench.impl.graphs.counting.squares import count_squares
from twinbench.impl.graphs.counting.thresholds import (
    MAX_RANKS_WITH_WHOLE_GRAPH,
    MAX_SINGLE_KERNEL_EDGES,
    MIN_EDGES_PER_BUILDING_THREAD,
    MIN_EDGES_PER_COUNTING_THREAD,
    Thresholds,
)
from twinbench.impl.graphs.counting.wedges import count_wedges
from twinbench.impl.graphs.distributed.counts import partitioned_counts
from twinbench.impl.graphs.distributed.numbering import dense_labels_on_ranks
from twinbench.impl.graphs.indices import signed
from twinbench.impl.jit.decorators import kernel
from twinbench.impl.jit.partition import WorkPartition

_FINER_FOR_SHORT_LISTS = 8
"""In a skewed graph, the short lists all lie in the last few chunks of equal size."""


def counts(edges: Ints, patterns: list[Pattern], ranks: Ranks) -> list[int]:
    only_triangles = patterns == [TRIANGLE]
    if only_triangles and ranks.size == 1 and 0 < len(edges) <= MAX_SINGLE_KERNEL_EDGES:
        found = _triangles_in_one_kernel(edges if edges.flags.carray else edges.copy(), thresholds.current())
        if found >= 0:
            return [found]
    limits = Thresholds(*thresholds.current())
    if ranks.size > (1 if SQUARE in patterns else MAX_RANKS_WITH_WHOLE_GRAPH):
        return partitioned_counts(edges, patterns, ranks, limits)
    building = WorkPartition(len(edges), MIN_EDGES_PER_BUILDING_THREAD, ranks)
    counting = WorkPartition(len(edges), MIN_EDGES_PER_COUNTING_THREAD, ranks)
    if ranks.size > 1:
        edge_list = dense_labels_on_ranks(edges, building.size, ranks, limits)
    else:
        edge_list = with_dense_labels(edges, building, limits)
    if only_triangles and bit_matrix.suits(edge_list.span, building.size, limits):
        return [bit_matrix.count_triangles(edge_list, building, counting)]
    graph = orient(edge_list, building, limits)
    counters = {
        VERTEX: lambda: count_vertices(edge_list, ranks),
        EDGE: lambda: int(graph.lengths.sum()),
        WEDGE: lambda: count_wedges(graph),
        TRIANGLE: lambda: _count_triangles(graph, counting, limits),
        SQUARE: lambda: count_squares(graph, counting),
        CLIQUE: lambda: count_cliques(graph, counting),
    }
    return [counters[pattern]() for pattern in patterns]


def _count_triangles(graph: OrientedGraph, partition: WorkPartition, limits: Thresholds) -> int:
    hubs = hub_matrix(graph, limits)
    cuts = partition.cuts(graph.bounds["start"], _FINER_FOR_SHORT_LISTS)
    mine = partition.in_turns(partial(count_at_short_lists, graph, hubs, limits), cuts)
    found, skipped = zip(*chain.from_iterable(partition.ranks.allgather(mine)), strict=True)
    vertices = np.sort(np.concatenate(skipped)).astype(np.uint32)
    if not len(vertices):
        return int(sum(found))
    cuts = partition.cuts(np.cumsum(graph.lengths[vertices]))
    return int(sum(found)) + partition.total(partial(count_at_long_lists, graph, hubs, vertices), cuts)


# `ends` has the type that `indices.flat` gives, so that both routes share their compiled kernels.
@kernel(locals={"ends": types.Array(types.int64, 1, "C", readonly=True)})
def _triangles_in_one_kernel(edges: Ints, fields: tuple[int, int, int, int, int, int, int, int]) -> int:
    """Return the number of triangles, or −1 if the labels are sparse and must be renumbered first."""
    ends, first, limits = edges.reshape(edges.size), signed(0), Thresholds(*fields)
    lowest, highest = extremes(ends)
    if not are_dense(lowest, highest, len(edges), limits):
        return -1
    edge_list = EdgeList(ends, lowest, highest - lowest + 1)
    if bit_matrix.suits(edge_list.span, len(edges), limits):
        rows = bit_matrix.matrix_of(edge_list, first, len(edges))
        return bit_matrix.triangles_in_rows(rows, first, edge_list.span)
    graph = serial_orient(edge_list, limits)
    hubs = hub_matrix(graph, limits)
    found, skipped = count_at_short_lists(graph, hubs, limits, first, edge_list.span)
    return found + count_at_long_lists(graph, hubs, skipped.astype(np.uint32), first, len(skipped))
