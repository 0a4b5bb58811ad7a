"""The samples or queries that keep the relative error within ε, but for a probability of δ.

By Chebyshev's inequality it is enough that the variance is at most δ (ε × count)².
"""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from twinbench.core.arrays import Ints
from twinbench.core.graphs.patterns import EDGE, Pattern
from twinbench.core.graphs.results import Plan
from twinbench.core.graphs.twin import PlanRequest
from twinbench.reference.graphs.copies import all_copies
from twinbench.reference.graphs.queries import query_order
from twinbench.reference.graphs.simulation import hides
from twinbench.reference.graphs.variance import estimated_components, exact_components, whole_graph_as_fold
from twinbench.reference.graphs.weights import weights

FIRST_SAMPLES = 8
"""The variance after queries is averaged over this many draws of the sample that chooses them."""


def thesis_bounds(pattern: Pattern, p: float, epsilon: float, delta: float) -> Plan:
    """These are §3.5.2, §3.6.2 and Lemma 4.3 of Pittas (2019)."""

    def is_enough(samples: int) -> bool:
        r = p**samples
        if pattern == EDGE:
            return 2 * r**2 / (1 - p) <= epsilon**2 * delta
        return 9 * r**2 * (6 * r + 1) / ((1 - r) ** 2 * (1 + 2 * r)) ** 2 <= epsilon**2 * delta

    return Plan(_smallest(is_enough, 1), math.ceil(round(1 / (epsilon**2 * delta), 9)))


def plan(request: PlanRequest) -> Plan:
    graph, vertices, keys, pattern, p, crawled, epsilon, delta = request
    as_crawled = whole_graph_as_fold(graph, p**crawled if crawled else np.zeros(1))
    count = sum(weights(copies, as_crawled).sum() for copies in all_copies(graph, pattern))
    allowed = delta * (epsilon * count) ** 2

    def variance(samples: int, queried: Ints) -> float:
        known = graph.vertex_mask(queried)
        if crawled:
            return estimated_components(
                graph, pattern, as_crawled._replace(known=known), samples / crawled
            ).total
        return exact_components(
            graph, pattern, whole_graph_as_fold(graph, p**samples)._replace(known=known)
        ).total

    hidden = [hides(keys, p, seed) for seed in range(FIRST_SAMPLES)]
    orders = [query_order(graph.edge_subgraph(~graph.edges_within(each)), graph.vertices) for each in hidden]

    def are_enough_queries(budget: int) -> bool:
        return bool(np.mean([variance(1, order[:budget]) for order in orders]) <= allowed)

    return replace(
        thesis_bounds(pattern, float(p.max()), epsilon, delta),
        samples=_smallest(lambda samples: variance(samples, np.empty(0, np.int64)) <= allowed, 1),
        queries=_smallest(are_enough_queries, 0) if are_enough_queries(graph.vertices) else None,
        samples_to_recover=_smallest(lambda samples: vertices * float(p.max()) ** samples < delta, 1),
    )


def _smallest(is_enough: Callable[[int], bool], least: int) -> int:
    """Return the first number from `least` that is enough, by exponential search."""
    too_few, enough = least - 1, least
    while not is_enough(enough):
        too_few, enough = enough, 2 * enough + 1
    while enough - too_few > 1:
        middle = (too_few + enough + 1) // 2
        too_few, enough = (too_few, middle) if is_enough(middle) else (middle, enough)
    return enough
