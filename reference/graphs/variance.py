"""The variance of an estimate of edges or triangles: exact from the true graph, or estimated from samples.

The weights of two copies covary only through what the copies share, which is a vertex, an edge or a whole
triangle. So a sum over pairs of copies is, for each such part, the product of two sums over the copies that
contain it. All means are sums over the outcomes of one copy.
"""

from collections.abc import Callable
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Bools, Floats
from twinbench.core.graphs.labels import Graph
from twinbench.core.graphs.patterns import TRIANGLE, Pattern
from twinbench.reference.graphs.copies import Copies, all_copies
from twinbench.reference.graphs.weights import (
    Fold,
    Sample,
    outcomes,
    sample_weights,
    stays_visible,
    vertex_probabilities,
    visible_probability,
    weight_given_hidden,
)

Part = tuple[int, ...]
"""Some of the vertices of a pattern."""

Factors = dict[Part, tuple[Floats, Floats]]
"""What each copy adds to the two sums, at each of its parts."""


class Components(NamedTuple):
    """The share of a variance that is due to each vertex, to each edge, and to all triangles."""

    vertices: Floats
    edges: Floats
    triangles: float

    @property
    def total(self) -> float:
        return max(0.0, float(self.vertices.sum() + self.edges.sum() + self.triangles))


def variance(graph: Graph, pattern: Pattern, p: Floats, knows_hidden: bool) -> float:
    return exact_components(graph, pattern, whole_graph_as_fold(graph, p), knows_hidden).total


def whole_graph_as_fold(graph: Graph, p: Floats) -> Fold:
    """Return a fold that has seen all of `graph` in one sample at `p`, and has made no query."""
    sample = Sample(np.ones(len(graph.edges), bool), p)
    return Fold("thesis", sample, sample, np.zeros(graph.vertices, bool))


def exact_components(graph: Graph, pattern: Pattern, fold: Fold, knows_hidden: bool = False) -> Components:
    """Return the analysis of variance (Hoeffding 1948) of the estimate, where `graph` is the truth.

    The products of the standardised indicators of hiding, over each part, are orthonormal. So the variance is
    the sum of the squares of the estimate's covariances with them.
    """

    def factors(copies: Copies) -> Factors:
        p = fold.counted_sample.p_at(copies)
        weight = _weight_by_outcome(pattern, fold.needed_edges(copies), p, knows_hidden)
        probability = vertex_probabilities(p)
        # This is each probability times the standardised indicator, in a form that is defined at p = 0.
        standardised = np.where(outcomes(pattern.size), 1, -1) * np.sqrt(p * (1 - p))
        found = {}
        for part in _parts(range(pattern.size)):
            measure = np.where(_is_in(part, pattern), standardised, probability).prod(axis=1)
            found[part] = ((measure * weight).sum(axis=0),) * 2
        return found

    return _components(graph, pattern, factors)


def estimated_components(graph: Graph, pattern: Pattern, fold: Fold, power: float = 1) -> Components:
    """Return an estimate of the variance from the copies that were seen, had each p been raised to `power`.

    It is the Horvitz–Thompson estimate: each pair of copies adds its covariance over the probability that
    both are seen. That is unbiased if all copies are alike. Two copies that differ add the mean of what each
    would add if it were paired with one like itself.
    """
    sample = fold.counted_sample

    def factors(copies: Copies) -> Factors:
        needed, p = fold.needed_edges(copies), sample.p_at(copies)
        planned = _weight_by_outcome(pattern, needed, p**power, knows_hidden=sample.hidden is not None)
        inverse_probability = _weight_by_outcome(pattern, needed, p, knows_hidden=False)
        if_shared = {
            part: _mean_product(planned - 1, p**power, part, pattern)
            / _mean_product(inverse_probability, p, part, pattern)
            for part in _parts(range(pattern.size))
        }
        # A pair is met at every part of what it shares, so inclusion and exclusion makes it count once.
        added = {
            part: sum((-1) ** (len(part) - len(within)) * if_shared[within] for within in _parts(part))
            for part in if_shared
        }
        weight = sample_weights(copies, needed, sample._replace(hidden=None))
        return {part: (weight, weight * added[part]) for part in added}

    return _components(graph, pattern, factors)


def _parts(vertices: range | Part) -> list[Part]:
    return [part for size in range(len(vertices)) for part in combinations(vertices, size + 1)]


def _is_in(part: Part, pattern: Pattern) -> Bools:
    return np.array([[vertex in part] for vertex in range(pattern.size)])


def _weight_by_outcome(pattern: Pattern, needed: Bools, p: Floats, knows_hidden: bool) -> Floats:
    """Return the weight that each copy would get in each outcome."""
    if knows_hidden:
        return np.array(list(map(partial(weight_given_hidden, pattern, needed, p), outcomes(pattern.size))))
    return stays_visible(pattern, needed) / visible_probability(pattern, needed, p)


def _mean_product(weight: Floats, p: Floats, shared: Part, pattern: Pattern) -> Floats:
    """Return the mean product of `weight` in two like copies with just the `shared` vertices in common.

    They are independent given those vertices, so it is the mean square of the conditional mean.
    """
    probability, hides = vertex_probabilities(p), outcomes(pattern.size)[:, shared, 0]
    agree_on_shared = (hides[:, None] == hides).all(axis=2)
    conditional = agree_on_shared @ (np.where(_is_in(shared, pattern), 1, probability).prod(axis=1) * weight)
    mean: Floats = (probability.prod(axis=1) * conditional**2).sum(axis=0)
    return mean


def _components(graph: Graph, pattern: Pattern, factors: Callable[[Copies], Factors]) -> Components:
    at_vertices, at_edges, triangles = np.zeros((2, graph.vertices)), np.zeros((2, len(graph.edges))), 0.0
    for copies in all_copies(graph, pattern):
        by_part = factors(copies)
        for side in (0, 1):
            for vertex in range(pattern.size):
                np.add.at(at_vertices[side], copies.vertices[vertex], by_part[vertex,][side])
            for edge, ends in enumerate(pattern.edges):
                np.add.at(at_edges[side], copies.edges[edge], by_part[ends][side])
        if pattern == TRIANGLE:
            triangles += float(np.dot(*by_part[0, 1, 2]))
    return Components(at_vertices.prod(axis=0), at_edges.prod(axis=0), triangles)
