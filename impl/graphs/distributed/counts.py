"""Counts each pattern on a partitioned graph. One partition is built at a time, and freed before the next."""

import numpy as np

from twinbench.core.arrays import Ints
from twinbench.core.graphs.patterns import CLIQUE, EDGE, SQUARE, TRIANGLE, VERTEX, WEDGE, Pattern
from twinbench.core.ranks import Ranks
from twinbench.impl.graphs.counting.edge_list import count_vertices
from twinbench.impl.graphs.counting.thresholds import Thresholds
from twinbench.impl.graphs.distributed.blocks import Blocks
from twinbench.impl.graphs.distributed.cliques import count_cliques
from twinbench.impl.graphs.distributed.numbering import (
    dense_labels_on_ranks,
    hubs_first,
    sums_at_owners,
)
from twinbench.impl.graphs.distributed.squares import count_squares
from twinbench.impl.graphs.distributed.triangles import colours_for, count_triangles


def partitioned_counts(edges: Ints, patterns: list[Pattern], ranks: Ranks, limits: Thresholds) -> list[int]:
    total = ranks.total(len(edges))
    if not total:
        return [0] * len(patterns)
    edge_list = dense_labels_on_ranks(edges, total, ranks, limits)
    numbering, found = hubs_first(edge_list, total, ranks), {}
    if VERTEX in patterns:
        found[VERTEX] = count_vertices(edge_list, ranks)
    if TRIANGLE in patterns:
        blocks = Blocks(edge_list, numbering, (colours_for(ranks.size),) * 2, ranks)
        found[TRIANGLE], found[EDGE] = count_triangles(blocks, limits), ranks.total(blocks.entries)
        del blocks
    if {EDGE, WEDGE, CLIQUE} & set(patterns) - set(found):
        blocks = Blocks(edge_list, numbering, (ranks.size, 1), ranks)
        found[EDGE] = ranks.total(blocks.entries)
        if WEDGE in patterns:
            found[WEDGE] = _count_wedges(blocks)
        if CLIQUE in patterns:
            found[CLIQUE] = count_cliques(blocks)
        del blocks
    if SQUARE in patterns:
        found[SQUARE] = count_squares(Blocks(edge_list, numbering, (ranks.size, 1), ranks, both_ways=True))
    return [found[pattern] for pattern in patterns]


def _count_wedges(blocks: Blocks) -> int:
    """A vertex's degree is the length of its list, plus the times that it is listed on any rank."""
    ranks, own = blocks.ranks, blocks.own(blocks.ranks.rank)
    vertices, times = sums_at_owners(*np.unique_counts(own.targets), ranks)
    degrees = np.diff(own.starts).astype(np.int64)
    degrees[vertices // ranks.size] += times
    return ranks.total(int(degrees @ (degrees - 1)) // 2)
