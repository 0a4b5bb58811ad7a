"""The copies of a pattern that this rank is to add up, in parts that each lie within one subgraph.

One process has a single part, which is its whole graph. So has each rank for the pattern of one edge. For any
other pattern a rank borrows one subgraph after another from `distributed.subgraphs`.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Bools, Floats
from twinbench.core.graphs.labels import Graph
from twinbench.core.graphs.patterns import EDGE, Pattern
from twinbench.impl.graphs.adjacency import Adjacency, adjacency
from twinbench.impl.graphs.distributed.subgraphs import Subgraph, Subgraphs
from twinbench.impl.graphs.estimation.copies import copies
from twinbench.impl.graphs.indices import Ids


class Part(NamedTuple):
    lists: Adjacency
    """Of a subgraph that has all the vertices."""
    seen: Bools
    """``[half, edge]``, for its edges."""
    copies: Iterator[Ids]
    at_own_edges: Callable[[Floats], Floats]
    """Takes a row for each edge of the subgraph. All ranks call it together, and each gets the sum of all
    ranks' rows for each of its own edges."""


class Listing:
    """All ranks make it together, and go through equally many parts. Each copy is in one part of one rank."""

    def __init__(self, graph: Graph, pattern: Pattern) -> None:
        self.graph, self.pattern = graph, pattern
        is_local = graph.ranks.size == 1 or pattern == EDGE
        self._source = (
            adjacency(Graph(graph.edges, graph.vertices)) if is_local else Subgraphs(graph, pattern.size)
        )

    def parts(self, seen: Bools) -> Iterator[Part]:
        """`seen` is ``[half, edge]`` for this rank's own edges."""
        if isinstance(self._source, Adjacency):
            return iter([Part(self._source, seen, copies(self._source, self.pattern), lambda sums: sums)])
        return map(self._part_of, self._source.each(seen))

    def _part_of(self, subgraph: Subgraph) -> Part:
        lists = adjacency(subgraph.graph)
        tags, size = subgraph.tags.take(lists.originals), self.pattern.size
        blocks = (
            rows.compress(sum(tags.take(column) for column in rows.T[:size]) == subgraph.tag_sum, axis=0)
            for rows in copies(lists, self.pattern)
        )
        return Part(lists, subgraph.seen, filter(np.size, blocks), subgraph.at_own_edges)
