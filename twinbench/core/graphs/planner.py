"""How many samples or queries keep the relative error within ε, but for a chance of δ."""

import math
import sys
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from statistics import fmean

import numpy as np

from twinbench.core.arrays import Floats, Ints, Words
from twinbench.core.graphs.labels import Graph
from twinbench.core.graphs.patterns import EDGE, Pattern
from twinbench.core.graphs.twin import Twin
from twinbench.core.graphs.variance import estimated_terms, exact_terms
from twinbench.core.graphs.weights import Evidence, Rule

PILOTS = 8
"""Drawn first samples. The variance given one is exact, and differs little from one to the next."""


@dataclass(frozen=True)
class Plan:
    """What it takes to meet a guarantee. Fields that depend on the graph are None if none was given."""

    samples_bound: int
    """Samples that are enough for the plain estimate on any graph, by the thesis's bound."""
    queries_bound: int
    """The thesis's 1 / (ε² δ): an order of growth. For triangles its ε is relative to the wedges."""
    samples: int | None = None
    """Samples that are enough for the plain estimate on this graph, by Chebyshev's inequality."""
    queries: int | None = None
    """Queries that are enough for ``thesis`` with two samples, in the same way; None if no number is."""
    samples_to_recover: int | None = None
    """Samples whose union is the whole graph, but for a chance of δ."""


def bounds(pattern: Pattern, p: float, epsilon: float, delta: float) -> Plan:
    """From §3.5.2, §3.6.2 and Lemma 4.3 of the thesis."""

    def relative_variance(samples: int) -> float:
        union = p**samples
        if pattern == EDGE:
            return 2 * union**2 / (1 - p)
        return 9 * (6 * union**3 + union**2) / pattern.whole_chance(union) ** 2

    allowed = epsilon**2 * delta
    if allowed < sys.float_info.min:
        raise ValueError(f"epsilon = {epsilon} and delta = {delta} are too small to plan for")
    return Plan(
        _fewest(lambda samples: relative_variance(samples) <= allowed, 1), math.ceil(round(1 / allowed, 9))
    )


@dataclass(frozen=True)
class Planner:
    """For `graph`, which is the truth if `crawled` is 0, and else the union of that many samples."""

    twin: Twin
    graph: Graph
    keys: Words
    pattern: Pattern
    p: Floats
    crawled: int

    def plan(self, epsilon: float, delta: float, vertices: int) -> Plan:
        """`vertices` includes any without an edge that the graph leaves out."""
        largest_p, general = float(self.p.max()), bounds(self.pattern, float(self.p.max()), epsilon, delta)
        count = self.twin.total(self.graph, self.pattern, Rule.UNION, self._evidence(self._seen_p))
        if not count:
            raise ValueError(
                f"the graph has no {self.pattern.name}, so an error relative to its count has no meaning"
            )
        allowed = delta * (epsilon * count) ** 2
        samples = _fewest(lambda samples: self._variance(samples)(np.empty(0, np.int64)) <= allowed, 1)
        to_recover = _fewest(lambda samples: vertices * largest_p**samples < delta, 1)
        return Plan(general.samples_bound, general.queries_bound, samples, self._queries(allowed), to_recover)

    @property
    def _seen_p(self) -> Floats:
        return self.p**self.crawled if self.crawled else np.zeros(1)

    def _evidence(self, p: Floats) -> Evidence:
        """All of the graph, as if seen in one sample at `p`."""
        evidence = Evidence.blank(*self.graph, np.stack([np.ones_like(p), p]))
        evidence.seen[1] = True
        return evidence

    def _variance(self, samples: int) -> Callable[[Ints], float]:
        """That of so many samples, as a function of the vertices that are queried."""
        terms, p = partial(exact_terms, Rule.UNION, self.pattern), self.p**samples
        if self.crawled:
            terms = partial(estimated_terms, Rule.UNION, self.pattern, power=samples / self.crawled)
        evidence = self._evidence(self._seen_p if self.crawled else p)

        def given(queried: Ints) -> float:
            settled = evidence._replace(settled=self.graph.marks(queried))
            return self.twin.sums(self.graph, self.pattern, terms, settled).variance

        return given

    def _queries(self, allowed: float) -> int | None:
        graph, vertices, variance = self.graph, self.graph.vertices, self._variance(1)
        hidden = (
            self.twin.hides(self.keys, np.broadcast_to(self.p, vertices), seed) for seed in range(PILOTS)
        )
        orders = [self.twin.choose(graph.only(~graph.within(hides)), vertices, 0) for hides in hidden]

        def enough(budget: int) -> bool:
            return fmean(variance(order[:budget]) for order in orders) <= allowed

        return _fewest(enough, 0) if enough(vertices) else None


def _fewest(enough: Callable[[int], bool], least: int) -> int:
    """The first number from `least` that is `enough`, by doubling and halving."""
    enough, low, high = cache(enough), least, least
    while not enough(high):
        low, high = high + 1, 2 * high + 1
    return low + bisect_left(range(low, high), True, key=enough)
