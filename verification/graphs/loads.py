"""How a pattern's copies are spread over a graph, which says what rare values a right estimator may give."""

from math import comb
from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Ints
from twinbench.core.graphs.labels import Graph, numbered
from twinbench.core.graphs.patterns import COUNTED, TRIANGLE
from twinbench.reference.graphs.copies import DENSE, Walker
from twinbench.verification.graphs.mean_test import RareValues

LEAST_KEPT = 0.01
"""A random candidate may thin the graph, keeping each edge with this chance or more."""
_MOST_ISOLATED = 2**20
"""With more, a pick of an id gives nearly only zeros, which the test allows for in another way."""


class Loads(NamedTuple):
    """The copies at each vertex that has an edge, and at each edge."""

    pattern: str
    at_vertices: Ints
    at_edges: Ints

    @property
    def copies(self) -> int:
        return int(self.at_vertices.sum()) // COUNTED[self.pattern].size

    def rare_values(self, vertices: int, weight: float, hiding: bool, random: bool) -> RareValues:
        """For an estimator that gives a copy up to `weight`, if the `hiding` or the estimator is `random`."""
        shape = COUNTED[self.pattern]
        one_vertex = weight * self.at_vertices.max(initial=0) if hiding else 0.0
        if not random:
            return RareValues(one_vertex)
        isolated = np.zeros(min(vertices - len(self.at_vertices), _MOST_ISOLATED))
        picked = self.at_vertices, np.append(isolated, self.at_vertices), self.at_edges
        return RareValues(
            max(one_vertex, 1.0),  # It may round at random.
            weight * max(comb(vertices, shape.size), LEAST_KEPT ** -len(shape.edges)),
            tuple(np.sort(each) * (weight * self.copies / each.mean()) for each in picked if each.any()),
        )


def loads_of(edges: Ints, pattern: str) -> Loads:
    _, graph = numbered(edges)
    if pattern == "edge":
        return Loads(pattern, graph.degrees, np.ones(len(edges), np.int64))
    at_edges = _triangles_at_edges(graph)
    at_vertices = np.bincount(graph.edges.ravel(), at_edges.repeat(2), graph.vertices).astype(np.int64) // 2
    return Loads(pattern, at_vertices, at_edges)


def _triangles_at_edges(graph: Graph) -> Ints:
    if graph.vertices**2 <= DENSE * len(graph.edges):
        joined = np.zeros((graph.vertices, graph.vertices), np.float32)
        joined[graph.edges, graph.edges[:, ::-1]] = 1
        return np.asarray((joined @ joined)[tuple(graph.edges.T)], np.int64)
    walker, at_edges = Walker(graph), np.zeros(len(graph.edges), np.int64)
    for block in walker.copies(TRIANGLE):
        np.add.at(at_edges, walker.edge_ids(*block[TRIANGLE.ends]).ravel(), 1)
    return at_edges
