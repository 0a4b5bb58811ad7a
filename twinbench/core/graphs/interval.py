"""The error bar of an estimate of edges or triangles."""

import math
from functools import partial
from statistics import NormalDist, fmean

from twinbench.core.graphs.patterns import Pattern
from twinbench.core.graphs.twin import Graph, Twin
from twinbench.core.graphs.variance import estimated_terms
from twinbench.core.graphs.weights import Evidence, Rule


def error_bar(
    twin: Twin,
    graph: Graph,
    pattern: Pattern,
    rule: Rule,
    views: list[Evidence],
    value: float,
    from_p: float,
    level: float,
) -> tuple[float, tuple[float, float]]:
    """The standard error of `value`, and an interval that holds the count with chance `level`."""
    sums = [twin.sums(graph, pattern, partial(estimated_terms, rule, pattern), view) for view in views]
    stderr = math.sqrt(fmean(each.variance for each in sums) + from_p**2)
    reach = NormalDist().inv_cdf((1 + level) / 2) * stderr
    return stderr, (max(0.0, value - reach), value + reach)
