"""Estimates and variances as sums over every copy."""

from collections.abc import Iterator

import numpy as np

from twinbench.core.arrays import Ints
from twinbench.core.graphs.labels import Graph
from twinbench.core.graphs.patterns import TRIANGLE, Pattern
from twinbench.core.graphs.variance import Sums, Terms
from twinbench.core.graphs.weights import Evidence, Rule, weights
from twinbench.reference.graphs.copies import Walker


def total(graph: Graph, pattern: Pattern, rule: Rule, evidence: Evidence) -> float:
    return float(sum(weights(rule, pattern, evidence.at(*block)).sum() for block in _blocks(graph, pattern)))


def sums(graph: Graph, pattern: Pattern, terms: Terms, evidence: Evidence) -> Sums:
    at_vertices, at_edges, triangles = np.zeros((2, graph.vertices)), np.zeros((2, len(graph.edges))), 0.0
    for vertices, edges in _blocks(graph, pattern):
        both = terms(evidence.at(vertices, edges))
        for side, term in enumerate(both):
            np.add.at(at_vertices[side], vertices, term[1 << np.arange(pattern.size)])
            np.add.at(at_edges[side], edges, term[pattern.edge_subsets])
        if pattern == TRIANGLE:
            triangles += float(both[0, -1] @ both[1, -1])
    return Sums(at_vertices, at_edges, triangles)


def _blocks(graph: Graph, pattern: Pattern) -> Iterator[tuple[Ints, Ints]]:
    """The vertices and the edges of each copy."""
    walker = Walker(graph)
    for vertices in walker.copies(pattern):
        yield vertices, walker.edge_ids(*vertices[pattern.ends])
