"""The standard error and the confidence interval of an estimate of edges or triangles.

The lower end is that of the normal interval, or the count that was seen if that is more. The upper end is the
estimate plus the largest of four margins, each of which has a function here. ``docs/graphs.md`` defines them.
"""

import math
from bisect import bisect_left
from collections.abc import Callable
from statistics import NormalDist

import numpy as np

from twinbench.core.arrays import Bools
from twinbench.core.graphs import interval_constants as constants
from twinbench.core.graphs.labels import Graph
from twinbench.core.graphs.methods import Method
from twinbench.core.graphs.patterns import TRIANGLE, Pattern
from twinbench.core.graphs.twin import ErrorBar, Observations
from twinbench.core.ranks import Ranks
from twinbench.reference.graphs.copies import counts
from twinbench.reference.graphs.estimators import fold_estimate, folds
from twinbench.reference.graphs.queries import likeliest_missing_edges
from twinbench.reference.graphs.variance import Components, estimated_components
from twinbench.reference.graphs.weights import Fold, Sample, whole_probability


def error_bar(
    observed: Observations, pattern: Pattern, method: Method, value: float, error_from_p: float, level: float
) -> ErrorBar:
    graph, each_fold, tail = observed.halves.graph, folds(observed, method), (1 - level) / 2
    known, queries = np.any(observed.known, axis=0), int(observed.queried.sum())
    (seen,) = counts(graph.edges, [pattern], Ranks())
    # What only one fold knows counts half in `value`. That error is in neither fold's variance.
    pooled = value
    if len(each_fold) > 1:
        pooled = fold_estimate(graph, pattern, method, each_fold[0]._replace(rule="plain", known=known))
    centre, p = max(value, seen, pooled), float(each_fold[0].counted_sample.p.mean())
    visible = whole_probability(pattern, p).item()

    def bar(each_fold: list[Fold]) -> ErrorBar:
        variances = [estimated_components(graph, pattern, fold) for fold in each_fold]
        stderr = math.hypot(np.mean([each.total for each in variances]) ** 0.5, error_from_p, pooled - value)
        normal = NormalDist().inv_cdf(1 - tail) * stderr
        union = each_fold[0].first.union(each_fold[0].second)
        may_hide = ~known & ~observed.queried & (True if union.hidden is None else union.hidden)

        vanished, growth = 0.0, constants.INDEPENDENT_GROWTH
        if not seen:
            vanished = _invisible_clique(pattern, p, tail)
        elif union.hidden is None:
            all_hide, hubs = _all_hubs_hide(graph, may_hide, p, queries)
            if pattern == TRIANGLE:
                vanished = (centre - seen) / visible * all_hide
            elif all_hide:
                vanished = _edges_of_hidden_hubs(variances, hubs, all_hide, p)
        if pattern == TRIANGLE:
            vanished += _triangles_on_missing_edges(graph, union, may_hide, stderr, tail)
            if union.hidden is None:
                has_few = (centre - seen) * visible < constants.FEW_COPIES * (1 - visible)
                growth = constants.FEW_COPIES_GROWTH if has_few else constants.CLUSTERED_GROWTH
        skewness = float(np.mean([_skewness(each, p) for each in variances]))
        margin = max(
            normal * min(1 + 2 * skewness, constants.MAX_SKEWNESS_FACTOR),
            _wilson_margin(centre, normal, growth),
            vanished + stderr,
            _invisible_disjoint_copies(visible, tail) if may_hide.any() else 0,
        )
        return stderr, (min(value, max(float(seen), value - normal)), centre + margin)

    bars = [bar(each_fold)]
    if method.name == "auto" and observed.halves.hidden is not None:
        # Control variates make it about as precise as the better of the estimates with and without `hidden`.
        bars.append(bar([fold.without_hidden() for fold in each_fold]))
    return min(bars, key=lambda found: found[1][1] - found[1][0])


def _skewness(variance: Components, p: float) -> float:
    """Take the component of each vertex and each edge as an independent Bernoulli variable."""
    if not variance.total * p**2:
        return 0.0
    of_vertices = np.sum(np.abs(variance.vertices / variance.total) ** 1.5) / math.sqrt(p * (1 - p))
    of_edges = np.sum(np.abs(variance.edges / variance.total) ** 1.5) / math.sqrt(p**2 * (1 - p**2))
    return float(of_vertices + of_edges)


def _wilson_margin(centre: float, normal: float, growth: float) -> float:
    """Find the count whose own margin reaches down to `centre`, if margins grow as a power of the count."""
    if not normal:
        return 0.0
    count = max(centre, normal / 2)
    upper = count + normal
    for _ in range(constants.WILSON_ITERATIONS):
        upper = count + normal * (upper / count) ** growth
    return upper - count


def _all_hubs_hide(graph: Graph, may_hide: Bools, p: float, queries: int) -> tuple[float, float]:
    """Return the probability that every hub hides and escapes the queries, and the number of hubs."""
    degrees = graph.degrees * may_hide
    if not degrees.any():
        return 0.0, 0.0
    squares = degrees.astype(float) ** 2
    hubs = float(squares.sum() ** 2 / (squares**2).sum())  # Kish's effective number.
    largest = np.argsort(-degrees, kind="stable")[: math.ceil(hubs / 2)]
    if queries:
        return p ** (hubs / constants.HUB_DISCOUNT_AFTER_QUERIES + queries / constants.QUERIES_PER_HUB), hubs
    are_joined = np.isin(graph.edges, largest).all(axis=1).any()
    return p ** (hubs if are_joined else hubs / constants.HUB_DISCOUNT_IF_UNJOINED), hubs


def _edges_of_hidden_hubs(variances: list[Components], hubs: float, all_hide: float, p: float) -> float:
    """Return the edges that are missed if all hubs hide, tapered if that is unlikely."""
    variance_per_hub = max(0.0, np.mean([each.vertices.sum() for each in variances])) / hubs
    missed_per_hub = math.sqrt(variance_per_hub * ((1 - p) * (1 + p) ** 2 / p + p**2))
    return hubs * missed_per_hub * min(1, all_hide / constants.FULL_ALLOWANCE_PROBABILITY)


def _triangles_on_missing_edges(
    graph: Graph, union: Sample, may_hide: Bools, stderr: float, tail: float
) -> float:
    """Suspect pairs with many common neighbours of being edges, while their ends could well all hide."""
    q, each_p = 1 - float(union.p.mean()), np.broadcast_to(union.p, graph.vertices)
    if union.p.max() ** 2 < tail:
        return 0.0
    fewest = max(constants.MIN_COMMON_NEIGHBOURS, math.ceil(stderr * q / 2))
    triangles, suspects = 0.0, np.empty(0, np.int64)
    for common, *ends in likeliest_missing_edges(graph, may_hide, constants.MAX_MISSING_EDGES, fewest):
        if each_p[np.union1d(suspects, ends)].prod() >= tail:
            suspects = np.union1d(suspects, ends)
            triangles += float(common + 2 * math.sqrt(common * (1 - q))) / q
    return triangles


def _invisible_disjoint_copies(visible: float, tail: float) -> int:
    """Return the most disjoint copies that all stay unseen with probability `tail` or more."""
    unseen = 1 - visible
    return _largest(lambda copies: unseen**copies >= tail) if 0 < unseen < 1 else 0


def _invisible_clique(pattern: Pattern, p: float, tail: float) -> float:
    """Return the copies in the largest clique that shows none with probability `tail` or more."""

    def shows_none(size: int) -> float:
        shown = range(min(pattern.size - 1, size + 1))  # A copy is seen if all but one of its vertices show.
        return sum(math.comb(size, some) * (1 - p) ** some * p ** (size - some) for some in shown)

    return float(math.comb(_largest(lambda size: shows_none(size) >= tail), pattern.size))


def _largest(holds: Callable[[int], bool]) -> int:
    """Return the last number for which a condition `holds`. It does so from 0 up to that number."""
    return bisect_left(range(2**62), True, key=lambda number: not holds(number)) - 1
