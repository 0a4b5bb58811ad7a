"""The error bar of an estimate of edges or triangles.

A normal interval fails here in two ways, both by being too low. A hub that hides shrinks the estimate and its
standard error together, so the upper end is stretched by the skewness. And some copies leave no trace in the
standard error: all the triangles on an edge vanish with it. So the upper end also allows for the most that could
plausibly have vanished whole. The lower end is the normal one, or the count that was seen if that is more.
"""

import math
from dataclasses import dataclass
from functools import partial
from statistics import NormalDist, fmean

import numpy as np

from twinbench.core.arrays import Bools, Floats
from twinbench.core.graphs.labels import Graph
from twinbench.core.graphs.patterns import TRIANGLE, Pattern
from twinbench.core.graphs.twin import Twin
from twinbench.core.graphs.variance import Sums, estimated_terms
from twinbench.core.graphs.weights import Evidence, Rule
from twinbench.core.ranks import Ranks

MOST_STRETCH = 1.9
"""Of the upper end. The interval is then under 1.5 times as wide as the normal one, and still covers a star."""

FEWEST_COMMON = 4
"""Pairs with fewer common neighbours abound in any sparse graph, and are no sign of a missing edge."""

NEGLIGIBLE = 0.25
"""Standard errors. Edges with fewer triangles than this are many, and those that were seen speak for the rest."""

MOST_PAIRS = 64
"""Enough for all the edges among 11 hubs."""


@dataclass(frozen=True)
class ErrorBar:
    """For an estimate by `rule`, where `graph` is all that was seen and `level` is the interval's."""

    twin: Twin
    graph: Graph
    pattern: Pattern
    rule: Rule
    level: float

    def around(self, value: float, views: list[Evidence], from_p: float) -> tuple[float, tuple[float, float]]:
        """The standard error and the interval. `from_p` is the error that an estimated p adds."""
        terms = partial(estimated_terms, self.rule, self.pattern)
        sums = [self.twin.sums(self.graph, self.pattern, terms, view) for view in views]
        stderr = math.sqrt(fmean(each.variance for each in sums) + from_p**2)
        p, z = views[0].p.prod(axis=0), NormalDist().inv_cdf((1 + self.level) / 2)
        (seen,) = self.twin.counts(self.graph.edges, [self.pattern], Ranks())

        skewness = fmean(_skewness(each, float(p.mean())) for each in sums)
        stretch = min(
            MOST_STRETCH, 1 + skewness * (2 * z**2 + 1) / (6 * z)
        )  # Cornish and Fisher, studentised.
        vanished = self._in_a_clique(float(p.mean())) if not seen else 0.0
        if self.pattern == TRIANGLE:
            vanished += self._on_missing_edges(_may_hide(views), p, stderr)
        high = max(value, seen) + max(stretch * z * stderr, vanished + z * stderr)
        return stderr, (min(value, max(float(seen), value - z * stderr)), high)

    def _in_a_clique(self, p: float) -> float:
        """The copies in the largest clique that is likely enough to show none."""
        from scipy.special import bdtrin

        if p == 0:
            return 0.0
        vertices = int(bdtrin(self.pattern.size - 2, (1 - self.level) / 2, 1 - p))
        return float(math.comb(vertices, self.pattern.size))

    def _on_missing_edges(self, may_hide: Bools, p: Floats, stderr: float) -> float:
        """The triangles on the closest pairs that have no edge, as far as all their ends could well be hiding."""
        shows, plausible = 1 - float(p.mean()), (1 - self.level) / 2
        if p.max() ** 2 < plausible:
            return 0.0
        least = max(FEWEST_COMMON, math.ceil(NEGLIGIBLE * stderr * shows))
        triangles, hiding = 0.0, set[int]()
        for common, u, w in self.twin.open_pairs(self.graph, may_hide, MOST_PAIRS, least).tolist():
            if p.take(sorted(hiding | {u, w}), mode="clip").prod() >= plausible:
                hiding |= {u, w}
                triangles += (common + 2 * math.sqrt(common * (1 - shows))) / shows
        return triangles


def _may_hide(views: list[Evidence]) -> Bools:
    """The vertices that could have an edge that nobody saw."""
    unsettled: Bools = ~np.any([view.settled for view in views], axis=0)
    return unsettled if views[0].hidden is None else unsettled & views[0].hidden.all(axis=0)


def _skewness(sums: Sums, p: float) -> float:
    """Roughly: each vertex and edge is taken as one jump, which comes with the chance that it hides."""
    if not (sums.variance and p):
        return 0.0
    jumps = [(sums.vertices, p), (sums.edges, p**2)]
    return sum(
        float((np.abs(part.prod(axis=0) / sums.variance) ** 1.5).sum()) / math.sqrt(chance * (1 - chance))
        for part, chance in jumps
    )
