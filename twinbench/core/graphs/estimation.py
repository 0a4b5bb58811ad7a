"""From samples to an estimate: spends the queries, weighs the copies, and puts an error bar on the sum."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from twinbench.core import arguments
from twinbench.core.arrays import Floats
from twinbench.core.graphs.chances import Chance, chances, for_each_vertex, single
from twinbench.core.graphs.crawl import Crawl, assemble, estimate_p
from twinbench.core.graphs.interval import error_bar
from twinbench.core.graphs.labels import Labels, integers, join, number, simple, vertex_labels
from twinbench.core.graphs.patterns import WITH_VARIANCE, Pattern
from twinbench.core.graphs.twin import Graph, Twin
from twinbench.core.graphs.weights import Evidence, Leg, Rule
from twinbench.core.ranks import Ranks

Query = Callable[[Any], Any]


@dataclass(frozen=True)
class Estimate:
    """An estimate of a count. Only those of edges and triangles have an error bar."""

    value: float
    stderr: float | None
    interval: tuple[float, float] | None
    p: float | None
    """The chance of hiding, as given or estimated; None if each vertex has its own."""
    queries: int
    """How many vertices were queried."""


def legs_of(method: object, samples: int, budget: object) -> tuple[Leg, ...]:
    """The legs that make up `method`."""
    method = arguments.choice("method", method, ("auto", "plain", "thesis", "reuse"))
    budget = arguments.integer("budget", budget)
    if method == "plain" or (method == "auto" and (samples == 1 or budget == 0)):
        return (Leg(Rule.UNION),)
    if method == "auto":
        return Leg(Rule.CROSSED, budget - budget // 2), Leg(Rule.CROSSED, budget // 2, swapped=True)
    if samples == 1:
        raise ValueError(
            f"method {method!r} needs two samples: one to choose the queries, and one to count in"
        )
    return (Leg(Rule.THESIS if method == "thesis" else Rule.REUSE, budget),)


def by_pairs(choose: object) -> bool:
    return arguments.choice("choose", choose, ("degree", "pairs")) == "pairs"


def numbered(edges: Labels) -> tuple[Labels, Graph]:
    labels, (ids,) = number(edges)
    return labels, Graph(simple(ids), len(labels))


@dataclass(frozen=True)
class Estimator:
    """A method, set up for one pattern."""

    twin: Twin
    pattern: Pattern
    legs: tuple[Leg, ...]
    by_pairs: bool
    level: float | None

    def __call__(
        self, samples: list[Labels], hidden: list[Labels] | None, p: Chance | None, query: Query | None
    ) -> Estimate:
        level = self.level if self.pattern.name in WITH_VARIANCE else None
        common = None if p is None or for_each_vertex(p) else single(p)
        if self.legs == (Leg(Rule.UNION),) and common is not None and hidden is None and level is None:
            (visible,) = self.twin.counts(integers(join(samples)), [self.pattern], Ranks())
            return Estimate(
                visible / self.pattern.whole_chance(common ** len(samples)), None, None, common, 0
            )

        crawl, p_stderr = assemble(samples, hidden, {}), 0.0
        if p is None:
            common, p_stderr = estimate_p(crawl)
            p = common
        each_p = chances(p, crawl.labels)  # All that can be refused is refused before a query is paid for.
        chosen = [self._choose(leg, samples) for leg in self.legs]
        if query is not None and any(chosen):
            asked = dict.fromkeys(label for labels in chosen for label in labels)
            crawl = assemble(samples, hidden, {v: vertex_labels(f"query({v!r})", query(v)) for v in asked})
            each_p = chances(p, crawl.labels)

        views = partial(self._views, crawl, chosen)
        value = self._value(crawl, views(each_p))
        if level is None:
            return Estimate(value, None, None, common, len(crawl.queried))
        from_p = abs(self._value(crawl, views(np.maximum(each_p - p_stderr, 0))) - value) if p_stderr else 0.0
        bar = error_bar(
            self.twin, crawl.graph, self.pattern, self.legs[0].rule, views(each_p), value, from_p, level
        )
        return Estimate(value, *bar, common, len(crawl.queried))

    def _choose(self, leg: Leg, samples: list[Labels]) -> list[Hashable]:
        """The vertices that `leg` queries. It sees its first half alone: even the other's labels would bias it."""
        if not leg.budget:
            return []
        middle = len(samples) // 2
        labels, graph = numbered(join(samples[middle:] if leg.swapped else samples[:middle]))
        chosen: list[Hashable] = labels[self.twin.choose(graph, leg.budget, self.by_pairs)].tolist()
        return chosen

    def _views(self, crawl: Crawl, chosen: list[list[Hashable]], p: Floats) -> list[Evidence]:
        views = [crawl.evidence(p, labels) for labels in chosen]
        return [view.swapped() if leg.swapped else view for leg, view in zip(self.legs, views, strict=True)]

    def _value(self, crawl: Crawl, views: list[Evidence]) -> float:
        legs = zip(self.legs, views, strict=True)
        return math.fsum(
            self.twin.total(crawl.graph, self.pattern, leg.rule, view) for leg, view in legs
        ) / len(views)
