"""The variance of an estimate of edges or triangles, by Hoeffding's decomposition.

Two weights covary only through the vertices that their copies share. So the variance, which is a sum over
pairs of copies, is also a sum over vertices, edges and triangles of the product of two sums over the copies
that contain each. That takes time in proportion to the copies, and not to their pairs. This module gives each
copy's two `Terms`, and `copy_sums` adds them up.
"""

from functools import partial

import numpy as np

from twinbench.core.arrays import Bools, Floats
from twinbench.core.graphs.labels import Graph
from twinbench.core.graphs.patterns import Pattern
from twinbench.impl.graphs.estimation.copy_sums import sum_terms
from twinbench.impl.graphs.estimation.listing import Listing
from twinbench.impl.graphs.estimation.weights import (
    Evidence,
    Rule,
    containment,
    random_part,
    visibility_table,
    weights_of_part,
)


def variance(graph: Graph, pattern: Pattern, p: Floats, knows_hidden: bool) -> float:
    evidence = Evidence.of_whole_graph(graph, p, knows_hidden)
    return sum_terms(Listing(graph, pattern), partial(exact_terms, Rule.UNION, pattern), evidence).variance


def exact_terms(rule: Rule, pattern: Pattern, copies: Evidence) -> Floats:
    """Summed over the copies of the true graph, these give the exact variance, given the queries."""
    needed, _, p, hidden = random_part(rule, pattern, copies)
    coefficients = _coefficients(pattern, needed, p, knows_hidden=hidden is not None)
    return np.stack([coefficients, coefficients])


def estimated_terms(rule: Rule, pattern: Pattern, copies: Evidence, power: float = 1) -> Floats:
    """Summed over the copies that were seen, these estimate the variance, had each p been raised to `power`.

    Each pair of copies adds its covariance over the probability that both are seen. That is unbiased when all
    copies are alike. Two copies that differ add the mean of what each would add if paired with its like.
    """
    part, contains = random_part(rule, pattern, copies), containment(pattern.size)
    needed, _, p, hidden = part
    covariance = contains @ _coefficients(pattern, needed, p**power, knows_hidden=hidden is not None) ** 2 - 1
    both_seen = contains @ _coefficients(pattern, needed, p, knows_hidden=False) ** 2
    added_by_subset = np.linalg.inv(contains) @ (covariance / both_seen)  # This is Möbius inversion.
    weight = weights_of_part(pattern, part._replace(hidden=None))
    return np.stack([np.broadcast_to(weight, added_by_subset.shape), weight * added_by_subset])


def _coefficients(pattern: Pattern, needed: Bools, p: Floats, knows_hidden: bool) -> Floats:
    """Return a weight's coefficients in Hoeffding's orthonormal basis, by a Walsh–Hadamard-like transform."""
    table = visibility_table(pattern, needed)
    for hides in p:
        shown, change = table[0::2], table[1::2] - table[0::2]
        if knows_hidden:
            table = np.concatenate([shown, np.sqrt(hides / (1 - hides)) * change])
        else:
            mean = (1 - hides) * shown + hides * table[1::2]
            table = np.concatenate([mean, np.sqrt(hides * (1 - hides)) * change])
    coefficients: Floats = table / table[0]
    return coefficients
