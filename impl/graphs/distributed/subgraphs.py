"""Cuts a partitioned graph into subgraphs of about one share, such that each copy of a pattern is in one.

The vertices get random colours (Suri and Vassilvitskii 2011). A task is a multiset of colours, one for each
vertex of the pattern, and its subgraph has the edges between any two of them. That holds all the copies with
just those colours, and some others, which belong to other tasks. Unlike the blocks of a count, a subgraph is
an ordinary `Graph`, so the estimators run on it as they do in one process.

With P ranks there are about √(6 P) colours if the pattern has three vertices, and an edge is sent to one task
for each colour. If it has four there are √(12 P), and an edge is sent to one task for each pair of colours.
"""

import math
from collections.abc import Callable, Iterator
from itertools import combinations, combinations_with_replacement
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Bools, Floats
from twinbench.core.graphs.labels import Graph
from twinbench.core.stream import draw
from twinbench.impl.graphs.distributed.tasks import Groups

_SHARES_PER_SUBGRAPH = 1
"""The size of the largest subgraphs, in mean shares. Smaller ones would mean sending each edge more often."""


class Subgraph(NamedTuple):
    graph: Graph
    """It has all the vertices, and its edges are in no order."""
    seen: Bools
    tags: NDArray[np.int16]
    """One for each vertex. A copy belongs to this task if its vertices' tags add up to `tag_sum`."""
    tag_sum: int
    at_own_edges: Callable[[Floats], Floats]


class Subgraphs:
    """For a pattern with `size` vertices. All ranks use it together."""

    def __init__(self, graph: Graph, size: int) -> None:
        self._graph = graph
        self._count = count = math.ceil(
            math.sqrt(size * (size - 1) * graph.ranks.size / _SHARES_PER_SUBGRAPH)
        )
        lots = draw(np.zeros(1, np.uint64), np.arange(graph.vertices, dtype=np.uint64))
        self._colours = (lots % np.uint64(count)).astype(np.int32)
        a, b = self._colours.take(graph.edges).T
        self._groups = Groups(np.minimum(a, b) * count + np.maximum(a, b), count**2, graph.ranks)
        # Tasks with equally many colours are equally large, so they share a round.
        self._tasks = sorted(
            combinations_with_replacement(range(count), size), key=lambda task: -len(set(task))
        )

    def each(self, seen: Bools) -> Iterator[Subgraph]:
        """Yield this rank's subgraph in each round, with the columns of `seen` for its edges."""
        ranks = self._graph.ranks
        for first in range(0, len(self._tasks), ranks.size):
            yield self._subgraph(self._tasks[first : first + ranks.size], seen)

    def _subgraph(self, tasks: list[tuple[int, ...]], seen: Bools) -> Subgraph:
        own, vertices, ranks = self._graph
        chosen, route = self._groups.deliver(
            [sorted({a * self._count + b for a, b in combinations(task, 2)}) for task in tasks]
        )

        def at_own_edges(sums: Floats) -> Floats:
            return np.column_stack(
                [np.bincount(chosen, route.reply(each), len(own)) for each in sums.T]
            ).astype(np.float64, copy=False)

        task = list(tasks[ranks.rank]) if ranks.rank < len(tasks) else []
        tags = np.zeros(self._count, np.int16)
        tags[task] = (len(task) + 1) ** np.arange(len(task))  # Each colour's vertices add up in one digit.
        return Subgraph(
            Graph(route.send(own.take(chosen, axis=0)), vertices),
            np.stack([route.send(half.take(chosen)) for half in seen]),
            tags.take(self._colours),
            int(tags[task].sum()),
            at_own_edges,
        )
