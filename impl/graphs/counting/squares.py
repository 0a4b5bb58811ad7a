"""Counts squares (4-cycles) by the method of Chiba and Nishizeki (1985).

A square is two paths u, v, w with the same ends. Taking u as its vertex of highest degree counts it once, and
means that only the lists of vertices with at most the degree of u are read. The method needs all neighbours
of each vertex, sorted by degree, so it builds an `Adjacency`.
"""

from functools import partial

import numpy as np

from twinbench.core.arrays import Ints
from twinbench.core.graphs.labels import Graph
from twinbench.impl.graphs.adjacency import Adjacency, adjacency
from twinbench.impl.graphs.counting.orientation import OrientedGraph
from twinbench.impl.graphs.indices import Ids
from twinbench.impl.jit.decorators import kernel, py_callable
from twinbench.impl.jit.hints import no_unroll
from twinbench.impl.jit.interrupts import checkpoint
from twinbench.impl.jit.partition import WorkPartition


def count_squares(graph: OrientedGraph, partition: WorkPartition) -> int:
    edges = np.empty((int(graph.lengths.sum()), 2), np.int64)
    _list_edges(graph, edges)
    lists = adjacency(Graph(edges, len(graph.bounds)))
    return partition.total(partial(_squares_from, lists), partition.cuts(lists.starts[:-1]))


def _squares_from(lists: Adjacency, first: int, last: int) -> int:
    return _count(lists, first, last, np.zeros(len(lists.originals), np.uint32))


@kernel
def _list_edges(graph: OrientedGraph, edges: Ints) -> None:
    edge = 0
    for u in range(len(graph.bounds)):
        for place in range(graph.bounds[u].start, graph.bounds[u].stop):
            edges[edge, 0], edges[edge, 1] = graph.targets[place], u
            edge += 1


@py_callable
def _count(lists: Adjacency, first: int, last: int, paths: Ids) -> int:
    """``paths[w]`` counts the paths from u to w. A second pass over the same paths clears it."""
    starts, middles, targets = lists.starts, lists.middles, lists.targets
    found = 0
    for u in range(first, last):
        checkpoint()
        for counting in (1, 0):
            for place in range(middles[u], starts[u + 1]):
                no_unroll()
                other = starts[targets[place] + 1] - 1
                while targets[other] != u:
                    w = targets[other]
                    found += counting * paths[w]
                    paths[w] = counting * (paths[w] + 1)
                    other -= 1
    return found
