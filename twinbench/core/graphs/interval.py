"""The error bar of an estimate of edges or triangles.

A normal interval fails here by being too low: whatever hides shrinks the estimate and its standard error
together, and some copies leave no trace at all. So the lower end is the normal one, or the count that was
seen, and the upper end is the highest of a few: for skewness, for a spread that grows with the count, and for
what could have vanished whole. The constants were set by simulation; no theorem backs the level.
"""

import math
from dataclasses import dataclass
from functools import partial
from statistics import NormalDist, fmean

import numpy as np

from twinbench.core.arrays import Bools
from twinbench.core.graphs.labels import Graph
from twinbench.core.graphs.patterns import TRIANGLE, Pattern
from twinbench.core.graphs.twin import Twin
from twinbench.core.graphs.variance import Sums, estimated_terms
from twinbench.core.graphs.weights import Evidence, Rule
from twinbench.core.ranks import Ranks

MOST_STRETCH = 1.9
"""For skewness. The interval is then under 1.5 times as wide as the normal one, and still covers a star."""

LIKELY = 0.5
"""From this chance that all hubs hide, their missing edges are allowed for in full."""

FEWER_IF_APART, FEWER_AFTER_QUERIES = 4, 10
"""Hubs that hide look smaller and so more numerous. Their number is cut by these factors on a sign of
that: no two of them are joined, or queries have taken out those that show."""

QUERIES_PER_HUB = 4
"""Queries find hidden hubs too, so this many make it as unlikely that all escaped as one more hub would."""

FEW_COPIES = 10
"""An estimate that rests on fewer lucky copies has hardly seen how they bunch, so its spread grows faster."""

FEWEST_COMMON = 4
"""Pairs with fewer common neighbours abound in any sparse graph, and are no sign of a missing edge."""

MOST_PAIRS = 64
"""Enough for all the edges among 11 hubs."""


@dataclass(frozen=True)
class ErrorBar:
    """For an estimate by `rule` with a leg for each of `views`, where `graph` is all that was seen."""

    twin: Twin
    graph: Graph
    pattern: Pattern
    rule: Rule
    views: list[Evidence]
    queried: Bools
    level: float

    def around(self, value: float, pooled: float, from_p: float) -> tuple[float, tuple[float, float]]:
        """The standard error and the interval.

        `from_p` is the error that an estimated p adds. `pooled` takes every leg's queries as known: what only
        one leg found counts half in `value`, which is an error that no leg sees.
        """
        terms = partial(estimated_terms, self.rule, self.pattern)
        sums = [self.twin.sums(self.graph, self.pattern, terms, view) for view in self.views]
        stderr = math.sqrt(fmean(each.variance for each in sums) + from_p**2 + (pooled - value) ** 2)
        seen = float(*self.twin.counts(self.graph.edges, [self.pattern], Ranks()))
        z, p = NormalDist().inv_cdf((1 + self.level) / 2), float(self.rule.exposed(self.views[0].p).mean())
        centre = max(value, seen, pooled)

        stretch = min(MOST_STRETCH, 1 + 2 * fmean(_skewness(each, p) for each in sums))
        vanished = self._under_hidden_hubs(centre - seen, sums, p) if seen else self._in_a_clique(p)
        if self.pattern == TRIANGLE:
            vanished += self._on_missing_edges(stderr)
        visible = self.pattern.whole_chance(p)
        few = (centre - seen) * visible < FEW_COPIES * (1 - visible)
        growing = self._with_growing_spread(centre, z * stderr, few)
        reach = max(stretch * z * stderr, growing, vanished + stderr, self._apart(1 - visible))
        return stderr, (min(value, max(seen, value - z * stderr)), centre + reach)

    @property
    def _tail(self) -> float:
        return (1 - self.level) / 2

    @property
    def _told(self) -> bool:
        """Whether the estimate knows who hides. No hub then sways it."""
        return self.views[0].hidden is not None

    @property
    def settled(self) -> Bools:
        settled: Bools = np.logical_or.reduce([view.settled for view in self.views])
        return settled

    @property
    def _may_hide(self) -> Bools:
        """The vertices that could have an edge that nobody saw."""
        hidden = self.views[0].hidden
        unknown = ~(self.settled | self.queried)
        return unknown if hidden is None else unknown & hidden[0] & hidden[1]

    def _with_growing_spread(self, value: float, margin: float, few: bool) -> float:
        """How far above `value` a count can be whose own margin reaches down to it, as in Wilson's interval.

        The spread is taken to grow as the root of the edges, and faster for triangles, which hubs bunch.
        """
        value, reach = max(value, margin / 2), margin
        growth = (0.9 if few else 0.75) if self.pattern == TRIANGLE and not self._told else 0.5
        for _ in range(40 if margin else 0):
            reach = margin * (1 + reach / value) ** growth
        return reach

    def _under_hidden_hubs(self, unseen: float, sums: list[Sums], p: float) -> float:
        """What is missed if all the hubs hide, tapered by the chance of that."""
        degrees = np.where(self._may_hide, self.graph.degrees, 0).astype(np.float64)
        if self._told or not (p and degrees.any()):
            return 0.0
        hubs = float((degrees**2).sum() ** 2 / ((degrees**2) ** 2).sum())  # Kish's effective number.
        top = np.argsort(-degrees, kind="stable")[: math.ceil(hubs / 2)]  # The rest may be mere leaves.
        apart = not self.graph.within(self.graph.marks(top)).any()
        queries = int(self.queried.sum())
        fewer = FEWER_AFTER_QUERIES if queries else FEWER_IF_APART if apart else 1
        all_hide = p ** (hubs / fewer + queries / QUERIES_PER_HUB)
        if self.pattern == TRIANGLE:
            return float(unseen / TRIANGLE.whole_chance(p) * all_hide)
        from_vertices = max(0.0, fmean(each.vertices.prod(axis=0).sum() for each in sums))
        # A hidden hub's true degree is 1 + p times its estimate; this is the gap, in its standard errors.
        gap = math.hypot(math.sqrt((1 - p) / p) * (1 + p), p)
        return float(gap * math.sqrt(hubs * from_vertices) * min(1, all_hide / LIKELY))

    def _apart(self, unseen: float) -> float:
        """The most disjoint copies that are likely enough to show none, if each is `unseen` that often."""
        return math.floor(math.log(self._tail, unseen)) if 0 < unseen < 1 and self._may_hide.any() else 0

    def _in_a_clique(self, p: float) -> float:
        """The copies in the largest clique that is likely enough to show none."""
        from scipy.special import bdtrin

        if not p:
            return 0.0
        return float(math.comb(int(bdtrin(self.pattern.size - 2, self._tail, 1 - p)), self.pattern.size))

    def _on_missing_edges(self, stderr: float) -> float:
        """The triangles on the closest pairs that have no edge, as far as all their ends could well hide.

        Edges with fewer triangles than half a standard error are left out: their like were seen, and speak
        for them.
        """
        p = self.views[0].p.prod(axis=0)
        if p.max() ** 2 < self._tail:
            return 0.0
        shows, triangles, hiding = 1 - float(p.mean()), 0.0, set[int]()
        least = max(FEWEST_COMMON, math.ceil(stderr * shows / 2))
        for common, u, w in self.twin.open_pairs(self.graph, self._may_hide, MOST_PAIRS, least).tolist():
            if p.take(sorted(hiding | {u, w}), mode="clip").prod() >= self._tail:
                hiding |= {u, w}
                triangles += (common + 2 * math.sqrt(common * (1 - shows))) / shows
        return triangles


def _skewness(sums: Sums, p: float) -> float:
    """Roughly: each vertex and edge is taken as one jump, which comes with the chance that it hides."""
    variance = sums.variance
    if not variance * p**2:
        return 0.0
    shares = (np.abs(first * second) / variance for first, second in (sums.vertices, sums.edges))
    return sum(
        float((part * np.sqrt(part)).sum()) / math.sqrt(chance * (1 - chance))
        for part, chance in zip(shares, (p, p**2), strict=True)
    )
