"""The standard error and the confidence interval of an estimate of edges or triangles.

A normal interval is too low here. Whatever hides shrinks the estimate and its standard error together, and
some copies leave no trace at all. So the lower end is the normal one, or the count that was seen if that is
more, and the upper margin is the largest of four:

- the normal margin, widened for skewness;
- a Wilson-type margin, for a standard error that grows with the count;
- the copies that could have vanished with hidden hubs or missing edges, plus one standard error;
- the disjoint copies that could all have stayed unseen.

The constants are in `twinbench.core.graphs.interval_constants`. The level is measured, and not proved.
"""

import math
from dataclasses import dataclass, replace
from functools import partial
from statistics import NormalDist, fmean

import numpy as np

from twinbench.core.arrays import Bools
from twinbench.core.graphs import interval_constants as constants
from twinbench.core.graphs.labels import Graph
from twinbench.core.graphs.methods import Method
from twinbench.core.graphs.patterns import TRIANGLE, Pattern
from twinbench.core.graphs.twin import ErrorBar, Observations
from twinbench.impl.graphs.counting.dispatch import counts
from twinbench.impl.graphs.estimation.copy_sums import Sums, sum_terms
from twinbench.impl.graphs.estimation.estimators import fold_estimate
from twinbench.impl.graphs.estimation.folds import evidence_by_fold, folds_of
from twinbench.impl.graphs.estimation.listing import Listing
from twinbench.impl.graphs.estimation.query_order import likeliest_missing_edges
from twinbench.impl.graphs.estimation.variance import estimated_terms
from twinbench.impl.graphs.estimation.weights import Evidence, Rule, whole_probability


def error_bar(
    observed: Observations, pattern: Pattern, method: Method, value: float, error_from_p: float, level: float
) -> ErrorBar:
    """Return the standard error and the confidence interval of the estimate `value`."""
    graph, folds = observed.halves.graph, folds_of(method, pattern)
    listing = Listing(graph, pattern)
    evidence, known = evidence_by_fold(observed, folds), np.logical_or.reduce(observed.known)
    # What only one fold knows counts half in `value`. That error is in neither fold's variance.
    pooled = value
    if len(folds) > 1:
        union = folds[0]._replace(rule=Rule.UNION)
        pooled = fold_estimate(listing, union, evidence[0]._replace(known=known))
    intervals = [_Interval(graph, listing, pattern, folds[0].rule, evidence, known, observed.queried, level)]
    if folds[0].uses_control_variates and observed.halves.hidden is not None:
        # Such an estimate is about as precise as the better of those that know who hides and that do not.
        intervals.append(replace(intervals[0], evidence=[each._replace(hidden=None) for each in evidence]))
    bars = (interval.around(value, pooled, error_from_p) for interval in intervals)
    return min(bars, key=lambda bar: np.ptp(bar[1]))


@dataclass(frozen=True)
class _Interval:
    graph: Graph
    """All that was seen."""
    listing: Listing
    pattern: Pattern
    rule: Rule
    evidence: list[Evidence]
    """One for each fold."""
    known: Bools
    """The vertices that are known to any fold."""
    queried: Bools
    level: float

    def around(self, value: float, pooled: float, error_from_p: float) -> ErrorBar:
        """`pooled` is the estimate that takes every fold's known vertices as known."""
        terms = partial(estimated_terms, self.rule, self.pattern)
        sums = [sum_terms(self.listing, terms, each) for each in self.evidence]
        stderr = math.sqrt(fmean(each.variance for each in sums) + error_from_p**2 + (pooled - value) ** 2)
        seen = float(*counts(self.graph.edges, [self.pattern], self.graph.ranks))
        normal = NormalDist().inv_cdf((1 + self.level) / 2) * stderr
        p = float(self.rule.combined(self.evidence[0].p).mean())
        centre, visible = max(value, seen, pooled), whole_probability(self.pattern, p)

        widening = min(constants.MAX_SKEWNESS_FACTOR, 1 + 2 * fmean(_skewness(each, p) for each in sums))
        has_few_copies = (centre - seen) * visible < constants.FEW_COPIES * (1 - visible)
        vanished = self._lost_with_hubs(centre - seen, sums, p) if seen else self._invisible_clique(p)
        if self.pattern == TRIANGLE:
            vanished += self._triangles_on_missing_edges(stderr)
        margin = max(
            widening * normal,
            self._wilson_margin(centre, normal, has_few_copies),
            vanished + stderr,
            self._invisible_disjoint_copies(1 - visible),
        )
        return stderr, (min(value, max(seen, value - normal)), centre + margin)

    @property
    def _tail(self) -> float:
        return (1 - self.level) / 2

    @property
    def _knows_hidden(self) -> bool:
        """If so, hubs have dropped out of the variance."""
        return self.evidence[0].hidden is not None

    @property
    def _may_hide(self) -> Bools:
        """The vertices that could have an edge that nobody saw."""
        hidden, unknown = self.evidence[0].hidden, ~(self.known | self.queried)
        return unknown if hidden is None else unknown & hidden[0] & hidden[1]

    def _wilson_margin(self, value: float, normal: float, has_few_copies: bool) -> float:
        """Return how far above `value` a count can be whose own normal margin reaches down to it."""
        growth = constants.INDEPENDENT_GROWTH
        if self.pattern == TRIANGLE and not self._knows_hidden:
            growth = constants.FEW_COPIES_GROWTH if has_few_copies else constants.CLUSTERED_GROWTH
        value, margin = max(value, normal / 2), normal
        for _ in range(constants.WILSON_ITERATIONS if normal else 0):
            margin = normal * (1 + margin / value) ** growth
        return margin

    def _lost_with_hubs(self, unseen: float, sums: list[Sums], p: float) -> float:
        """Return the copies that are missed if all the hubs hide, tapered by the probability of that."""
        degrees = np.where(self._may_hide, self.graph.degrees, 0).astype(np.float64)
        if self._knows_hidden or not (p and degrees.any()):
            return 0.0
        hubs = float((degrees**2).sum() ** 2 / ((degrees**2) ** 2).sum())  # Kish's effective number.
        top = np.argsort(-degrees, kind="stable")[: math.ceil(hubs / 2)]  # The rest may be mere leaves.
        queries, discount = int(self.queried.sum()), 1
        if queries:
            discount = constants.HUB_DISCOUNT_AFTER_QUERIES
        elif not self.graph.ranks.any(self.graph.edges_within(self.graph.vertex_mask(top)).any()):
            discount = constants.HUB_DISCOUNT_IF_UNJOINED
        all_hide = p ** (hubs / discount + queries / constants.QUERIES_PER_HUB)
        if self.pattern == TRIANGLE:
            return float(unseen / whole_probability(TRIANGLE, p) * all_hide)
        from_vertices = max(0.0, fmean(each.vertices.prod(axis=0).sum() for each in sums))
        # A hidden hub's true degree is 1 + p times its estimate. This is the gap, in its standard errors.
        gap = math.hypot(math.sqrt((1 - p) / p) * (1 + p), p)
        taper = min(1, all_hide / constants.FULL_ALLOWANCE_PROBABILITY)
        return float(gap * math.sqrt(hubs * from_vertices) * taper)

    def _invisible_disjoint_copies(self, unseen: float) -> float:
        """Return the most disjoint copies that could well all stay unseen, if each does with `unseen`."""
        return math.floor(math.log(self._tail, unseen)) if 0 < unseen < 1 and self._may_hide.any() else 0

    def _invisible_clique(self, p: float) -> float:
        """Return the copies in the largest clique that could well show none."""
        from scipy.special import bdtrin

        if not p:
            return 0.0
        return float(math.comb(int(bdtrin(self.pattern.size - 2, self._tail, 1 - p)), self.pattern.size))

    def _triangles_on_missing_edges(self, stderr: float) -> float:
        """Suspect pairs with many common neighbours of being edges, while their ends could well all hide.

        Pairs with fewer triangles than half a standard error are left out. Edges like them were seen, so the
        standard error already covers them.
        """
        p = self.evidence[0].p.prod(axis=0)
        if p.max() ** 2 < self._tail:
            return 0.0
        shows, triangles, hiding = 1 - float(p.mean()), 0.0, set[int]()
        least = max(constants.MIN_COMMON_NEIGHBOURS, math.ceil(stderr * shows / 2))
        suspects = likeliest_missing_edges(self.graph, self._may_hide, constants.MAX_MISSING_EDGES, least)
        for common, u, w in suspects.tolist():
            if p.take(sorted(hiding | {u, w}), mode="clip").prod() >= self._tail:
                hiding |= {u, w}
                triangles += (common + 2 * math.sqrt(common * (1 - shows))) / shows
        return triangles


def _skewness(sums: Sums, p: float) -> float:
    """Approximate it by taking the share of the variance at each vertex and edge as a Bernoulli variable."""
    variance = sums.variance
    if not variance * p**2:
        return 0.0
    shares = (np.abs(first * second) / variance for first, second in (sums.vertices, sums.edges))
    at_vertices, at_edges = (float((part * np.sqrt(part)).sum()) for part in shares)
    return at_vertices / math.sqrt(p * (1 - p)) + sums.graph.total(at_edges) / math.sqrt(p**2 * (1 - p**2))
