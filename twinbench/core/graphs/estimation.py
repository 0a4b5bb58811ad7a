"""From samples to an estimate: spends the queries, weighs the copies, and puts an error bar on the sum."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.core.graphs import plausibility
from twinbench.core.graphs.chances import Chance, by_half, chances, for_each_vertex, single
from twinbench.core.graphs.crawl import Crawl, assemble, estimate_p
from twinbench.core.graphs.interval import ErrorBar
from twinbench.core.graphs.labels import Edges, Labels, integers, vertex_labels
from twinbench.core.graphs.legs import Leg
from twinbench.core.graphs.patterns import WITH_VARIANCE, Pattern
from twinbench.core.graphs.steadying import leg_total
from twinbench.core.graphs.twin import Twin
from twinbench.core.graphs.weights import Evidence, Rule
from twinbench.core.ranks import Ranks

Query = Callable[[Any], Any]

_SURE = 7
"""An estimated p is lowered by so many standard errors before it is held against the samples."""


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


@dataclass(frozen=True)
class Estimator:
    """A method, set up for one pattern."""

    twin: Twin
    pattern: Pattern
    legs: tuple[Leg, ...]
    level: float | None

    def __call__(
        self, samples: list[Edges], hidden: list[Labels] | None, p: Chance | None, query: Query | None
    ) -> Estimate:
        rule, level = self.legs[0].rule, self.level if self.pattern.name in WITH_VARIANCE else None
        common = None if p is None or for_each_vertex(p) else single(p)
        p_given = p is not None
        only_counted = p_given and rule is Rule.UNION and hidden is None and level is None
        if only_counted and common is not None and len(samples) == 1:
            return self._from_count(integers(samples, self.twin), common, 1)

        crawl, p_stderr = assemble(samples, hidden, {}, self.twin), 0.0
        if p is None:
            p, p_stderr = estimate_p(crawl)
            common = p
        each_p = chances(p, crawl.labels)  # All that can be refused is refused before a query is paid for.
        plausibility.check_independent(crawl, np.maximum(each_p - _SURE * p_stderr, 0))
        if p_given:
            plausibility.check_hidden(crawl, each_p)
            plausibility.check_overlap(crawl, each_p)
        if only_counted and common is not None:
            return self._from_count(crawl.graph.edges, common, len(samples))
        answers: dict[Hashable, Labels] = {}
        settled = [self._settle(leg, crawl, each_p, query, answers) for leg in self.legs]
        if answers:
            crawl = assemble(samples, hidden, answers, self.twin)
            each_p = chances(p, crawl.labels)
            crawl.check_answers_against(each_p)

        views = self._views(crawl, settled, each_p)
        value = self._value(crawl, views)
        if level is None:
            return Estimate(value, None, None, common, len(answers))
        from_p = 0.0
        if p_stderr:
            from_p = self._value(crawl, self._views(crawl, settled, np.maximum(each_p - p_stderr, 0))) - value
        queried = crawl.marks(vertex_labels("query", list(answers)))
        bar = ErrorBar(self.twin, crawl.graph, self.pattern, rule, views, queried, level)
        return Estimate(value, *self._error_bar(bar, value, from_p), common, len(answers))

    def _from_count(self, union: Ints, p: float, samples: int) -> Estimate:
        (visible,) = self.twin.counts(union, [self.pattern], Ranks())
        return Estimate(visible / self.pattern.whole_chance(p**samples), None, None, p, 0)

    def _error_bar(self, bar: ErrorBar, value: float, from_p: float) -> tuple[float, tuple[float, float]]:
        """A steadied estimate is about as precise as the better of those that know who hides and do not."""
        leg, view, pooled = self.legs[0], bar.views[0], value
        if len(self.legs) > 1:
            both = view._replace(settled=bar.settled)
            pooled = leg_total(self.twin, bar.graph, self.pattern, leg._replace(rule=Rule.UNION), both)
        bars = [bar]
        if leg.steadied and view.hidden is not None:
            bars.append(replace(bar, views=[each._replace(hidden=None) for each in bar.views]))
        return min((each.around(value, pooled, from_p) for each in bars), key=lambda found: np.ptp(found[1]))

    def _settle(
        self, leg: Leg, crawl: Crawl, p: Floats, query: Query | None, answers: dict[Hashable, Labels]
    ) -> Labels:
        """The vertices whose neighbours `leg` gets to know. Even its second half's labels would bias it."""
        if query is None or not leg.budget:
            return crawl.labels[:0]

        def query_degree(vertex: int) -> int:
            label = crawl.labels.item(vertex)
            if label not in answers:
                answers[label] = vertex_labels(f"query({label!r})", query(label))
            return len(set(answers[label].tolist()) - {label})

        half = crawl.halves[leg.swapped]
        first = crawl.graph.only(np.logical_or.reduce(crawl.seen[half]))
        alone = np.flatnonzero(crawl.named[half].any(axis=0) & (first.degrees == 0))
        chosen = self.twin.choose(first, leg.candidates, leg.pairs)
        candidates = np.concatenate([chosen, alone])[: leg.candidates]
        hidden = None if crawl.hidden is None else np.logical_and.reduce(crawl.hidden[half])
        half_p = by_half(p, len(crawl.seen))[int(leg.swapped)]
        return crawl.labels[leg.settle(first, candidates, hidden, half_p, query_degree)]

    def _views(self, crawl: Crawl, settled: list[Labels], p: Floats) -> list[Evidence]:
        views = [crawl.evidence(p, labels) for labels in settled]
        return [view.swapped() if leg.swapped else view for leg, view in zip(self.legs, views, strict=True)]

    def _value(self, crawl: Crawl, views: list[Evidence]) -> float:
        return fmean(leg_total(self.twin, crawl.graph, self.pattern, self.legs[0], view) for view in views)
