"""The variance of an estimate, as a sum over the vertices, edges and triangles that copies share.

Two weights covary only through the vertices that their copies share. So a variance is the sum, over each such
subset, of the product of two sums over the copies that hold it. This module gives each copy's two terms for
each of its subsets, ``[2, subsets, copies]``, and a twin adds them up.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Bools, Floats
from twinbench.core.graphs.patterns import Pattern
from twinbench.core.graphs.weights import Evidence, Rule, exposed_weights, exposure

Terms = Callable[[Evidence], Floats]


class Sums(NamedTuple):
    """The two terms summed at each vertex and at each edge, and the sum of their products over triangles."""

    vertices: Floats
    edges: Floats
    triangles: float

    @property
    def variance(self) -> float:
        products = ((first * second).sum() for first, second in (self.vertices, self.edges))
        return max(0.0, float(sum(products) + self.triangles))


def exact_terms(rule: Rule, pattern: Pattern, copies: Evidence) -> Floats:
    """For the copies of the true graph: the exact variance, given the queries."""
    needed, _, p, hidden = exposure(rule, pattern, copies)
    effects = _effects(pattern, needed, p, told=hidden is not None)
    return np.stack([effects, effects])


def estimated_terms(rule: Rule, pattern: Pattern, copies: Evidence, power: float = 1) -> Floats:
    """For the copies that were seen: an estimate of the variance, had each p been raised to `power`.

    Each pair of copies adds its covariance over the chance that both are seen. That is unbiased when all
    copies are alike; two copies that differ take the mean of what each would add if paired with its like.
    """
    exposed = exposure(rule, pattern, copies)
    needed, _, p, hidden = exposed
    covariance = pattern.contains @ _effects(pattern, needed, p**power, told=hidden is not None) ** 2 - 1
    both_seen = pattern.contains @ _effects(pattern, needed, p, told=False) ** 2
    added_by_subset = np.linalg.inv(pattern.contains) @ (covariance / both_seen)
    weight = exposed_weights(pattern, exposed._replace(hidden=None))
    return np.stack([np.broadcast_to(weight, added_by_subset.shape), weight * added_by_subset])


def _effects(pattern: Pattern, needed: Bools, p: Floats, told: bool) -> Floats:
    """A weight's coefficients in Hoeffding's orthonormal basis, if it is `told` who hides or not."""
    table = pattern.visible(needed).astype(np.float64)
    for hides in p:
        shown, change = table[0::2], table[1::2] - table[0::2]
        if told:
            table = np.concatenate([shown, np.sqrt(hides / (1 - hides)) * change])
        else:
            mean = (1 - hides) * shown + hides * table[1::2]
            table = np.concatenate([mean, np.sqrt(hides * (1 - hides)) * change])
    effects: Floats = table / table[0]
    return effects
