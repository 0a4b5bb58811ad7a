"""The estimates of a count, each a sum of weights over every copy, and the estimates of p."""

from itertools import permutations

import numpy as np

from twinbench.core.arrays import Bools, Ints
from twinbench.core.graphs.crawl import Crawl
from twinbench.core.graphs.labels import Graph
from twinbench.core.graphs.methods import Method
from twinbench.core.graphs.patterns import EDGE, TRIANGLE, Pattern
from twinbench.core.graphs.twin import Observations
from twinbench.core.ranks import Ranks
from twinbench.reference.graphs.copies import all_copies, both_ways, counts
from twinbench.reference.graphs.weights import Fold, Sample, weights, whole_probability

MIN_VERTICES_FOR_P = 30
"""With fewer vertices that have a neighbour that shows, p is estimated from all the vertices instead."""


def plain_estimate(edges: Ints, pattern: Pattern, p: float, ranks: Ranks) -> float:
    return counts(edges, [pattern], ranks)[0] / whole_probability(pattern, p).item()


def estimate(observed: Observations, pattern: Pattern, method: Method) -> float:
    """Return the mean of the folds' estimates."""
    graph = observed.halves.graph
    return float(np.mean([fold_estimate(graph, pattern, method, fold) for fold in folds(observed, method)]))


def folds(observed: Observations, method: Method) -> list[Fold]:
    _, seen, _, p, hidden = observed.halves
    halves = [Sample(seen[half], p[half], None if hidden is None else hidden[half]) for half in (0, 1)]
    rule = "plain" if method.name == "auto" and not method.budget else method.name
    return [Fold(rule, halves[i], halves[1 - i], known) for i, known in enumerate(observed.known)]


def fold_estimate(graph: Graph, pattern: Pattern, method: Method, fold: Fold) -> float:
    """Return the sum of the weights. ``auto`` uses who hides in control variates instead of the weights."""
    correction = 0.0
    if method.name == "auto" and pattern in (EDGE, TRIANGLE):
        correction, fold = _control_variates(graph, pattern, fold), fold.without_hidden()
    return correction + float(sum(weights(copies, fold).sum() for copies in all_copies(graph, pattern)))


def _control_variates(graph: Graph, pattern: Pattern, fold: Fold) -> float:
    """Return a sum of mean 0 that offsets how the estimate falls when a vertex hides.

    Each vertex that is not known adds its centred indicator of hiding, times a coefficient. That grows with
    the copies at the vertex whose other vertices all show. Those are seen whether it hides or not, so the
    coefficient is independent of the indicator.
    """
    first, second, union = fold.first, fold.second, fold.first.union(fold.second)
    if first.hidden is None or second.hidden is None or union.hidden is None:
        return 0.0
    always_seen = np.zeros(graph.vertices)
    for copies in all_copies(graph, pattern):
        hides = union.hidden[copies.vertices]
        others_show = hides.sum(axis=0) - hides == 0
        np.add.at(always_seen, copies.vertices[others_show], 1)
    shrunk = np.maximum(always_seen - (2 if pattern == EDGE else 2 * np.sqrt(always_seen)), 0)
    per_copy = (pattern.size - 1) * union.p / (1 - union.p) / whole_probability(pattern, union.p)
    if fold.rule == "auto":  # This has mean 0 given the first half, which chose the queries.
        centred = (first.hidden + first.p) * (second.hidden - second.p)
    else:
        centred = union.hidden - union.p
    return float((shrunk * per_copy * centred)[~fold.known].sum())


def estimate_p(crawl: Crawl) -> tuple[float, float]:
    return _p_from_overlap(crawl) if crawl.hidden is None else _p_from_hidden(crawl.graph, crawl.hidden)


def _p_from_hidden(graph: Graph, hidden: Bools) -> tuple[float, float]:
    """A vertex with a neighbour that shows is in a sample either way, so such vertices are a fair draw."""
    u, v = both_ways(graph).T
    draws = np.concatenate([hides[np.unique(u[~hides[v]])] for hides in hidden])
    if len(draws) < MIN_VERTICES_FOR_P:
        draws = hidden.ravel()
    if not len(draws):
        return 1.0, 0.0
    p = float(draws.mean())
    return p, (p * (1 - p) / len(draws)) ** 0.5


def _p_from_overlap(crawl: Crawl) -> tuple[float, float]:
    """An edge of one sample is missing from another with probability p²."""
    tried = sum(int(one.sum()) for one, _ in permutations(crawl.seen, 2))
    if not tried:
        return 1.0, 0.0
    p = (sum(int((one & ~other).sum()) for one, other in permutations(crawl.seen, 2)) / tried) ** 0.5
    # The variance of the edges that each other sample would lack of the largest, over (2 p)² for the root.
    largest, q = crawl.graph.edge_subgraph(max(crawl.seen, key=np.count_nonzero)), 1 - p
    variance = (q**2 * len(largest.edges) + p * q * float(np.sum(largest.degrees**2))) / 4
    return p, (variance / (len(crawl.seen) - 1)) ** 0.5 / len(largest.edges)
