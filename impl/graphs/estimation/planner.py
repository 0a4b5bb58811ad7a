"""Finds the samples or queries that keep the relative error within ε, but for a probability of δ.

By Chebyshev's inequality it is enough that the variance is at most δ (ε × count)². The fewest samples or
queries that achieve it are found by exponential search, which assumes that more of them never add variance.
"""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from statistics import fmean

import numpy as np

from twinbench.core.arrays import Ints
from twinbench.core.graphs.patterns import EDGE, Pattern
from twinbench.core.graphs.results import Plan
from twinbench.core.graphs.twin import PlanRequest
from twinbench.impl.graphs.estimation.copy_sums import sum_terms, sum_weights
from twinbench.impl.graphs.estimation.listing import Listing
from twinbench.impl.graphs.estimation.query_order import query_order
from twinbench.impl.graphs.estimation.simulation.hiding import hides
from twinbench.impl.graphs.estimation.variance import estimated_terms, exact_terms
from twinbench.impl.graphs.estimation.weights import Evidence, Rule, whole_probability

_FIRST_SAMPLES = 8
"""The sample that chooses the queries is drawn this many times. The variance differs little between draws."""


def thesis_bounds(pattern: Pattern, p: float, epsilon: float, delta: float) -> Plan:
    """These are §3.5.2, §3.6.2 and Lemma 4.3 of Pittas (2019)."""

    def relative_variance(samples: int) -> float:
        union = p**samples
        if pattern == EDGE:
            return 2 * union**2 / (1 - p)
        return 9 * (6 * union**3 + union**2) / whole_probability(pattern, union) ** 2

    allowed = epsilon**2 * delta
    samples = _fewest(lambda samples: relative_variance(samples) <= allowed, 1)
    return Plan(samples, math.ceil(round(1 / allowed, 9)))


def plan(request: PlanRequest) -> Plan:
    largest_p, epsilon, delta = float(request.p.max()), request.epsilon, request.delta
    listing, nobody = Listing(request.graph, request.pattern), np.empty(0, np.int64)
    count = sum_weights(listing, Rule.UNION, _evidence_of(request))
    allowed = delta * (epsilon * count) ** 2
    return replace(
        thesis_bounds(request.pattern, largest_p, epsilon, delta),
        samples=_fewest(lambda samples: _variance(request, listing, samples, nobody) <= allowed, 1),
        queries=_fewest_queries(request, listing, allowed),
        samples_to_recover=_fewest(lambda samples: request.vertices * largest_p**samples < delta, 1),
    )


def _evidence_of(request: PlanRequest) -> Evidence:
    """Treat the graph as one sample: at p to the power of `crawled`, or at p = 0 if it is whole."""
    return Evidence.of_whole_graph(
        request.graph, request.p**request.crawled if request.crawled else np.zeros(1)
    )


def _variance(request: PlanRequest, listing: Listing, samples: int, queried: Ints) -> float:
    graph, pattern = request.graph, request.pattern
    if request.crawled:
        terms = partial(estimated_terms, Rule.UNION, pattern, power=samples / request.crawled)
        evidence = _evidence_of(request)
    else:
        terms = partial(exact_terms, Rule.UNION, pattern)
        evidence = Evidence.of_whole_graph(graph, request.p**samples)
    return sum_terms(listing, terms, evidence._replace(known=graph.vertex_mask(queried))).variance


def _fewest_queries(request: PlanRequest, listing: Listing, allowed: float) -> int | None:
    graph = request.graph
    each_p = np.broadcast_to(request.p, graph.vertices)
    hidden = (hides(request.keys, each_p, seed) for seed in range(_FIRST_SAMPLES))
    orders = [query_order(graph.edge_subgraph(~graph.edges_within(each)), graph.vertices) for each in hidden]

    def is_enough(budget: int) -> bool:
        return fmean(_variance(request, listing, 1, order[:budget]) for order in orders) <= allowed

    return _fewest(is_enough, 0) if is_enough(graph.vertices) else None


def _fewest(is_enough: Callable[[int], bool], least: int) -> int:
    """Return the first number from `least` that is enough, by doubling and then bisecting."""
    is_enough, low, high = cache(is_enough), least, least
    while not is_enough(high):
        low, high = high + 1, 2 * high + 1
    return low + bisect_left(range(low, high), True, key=is_enough)
