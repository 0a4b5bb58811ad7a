"""How ``auto`` uses the knowledge of who hides: it takes out each vertex's sway, as far as that is known.

A vertex's **witnesses** are the copies at it whose other vertices all show. They are seen whether it hides or
not, so any function of their number, times its own luck, has mean 0 and adds no bias. Their number itself
gives the weights of ``plain`` with ``hidden``, which add noise where witnesses are few. So only a lower bound
of it is trusted, and a graph without hubs keeps the estimate that ignores who hides.
"""

from functools import partial
from typing import TypeVar

import numpy as np

from twinbench.core.arrays import Bools, Floats
from twinbench.core.graphs.labels import Graph
from twinbench.core.graphs.legs import Leg
from twinbench.core.graphs.patterns import Pattern
from twinbench.core.graphs.twin import Summing
from twinbench.core.graphs.weights import Evidence, Rule

Count = TypeVar("Count", float, Floats)


def trusted(witnesses: Count, size: int) -> Count:
    """Their number, less about as many as hang on two neighbours. numba compiles this as it stands."""
    bound: Count = np.maximum(witnesses - 2 * (1.0 if size == 2 else np.sqrt(witnesses)), 0.0)
    return bound


def sway(rule: Rule, pattern: Pattern, hidden: Bools, p: Floats) -> Floats:
    """What each trusted witness of a vertex that is not settled adds. Both arrays have a row for each half.

    A crossed leg may use only luck in its second half. The mean of two such legs is that of the union.
    """
    both = p[0] * p[1]
    luck = (hidden[0] + p[0]) * (hidden[1] - p[1]) if rule is Rule.CROSSED else hidden[0] * hidden[1] - both
    others, shows = pattern.size - 1, 1 - both
    added: Floats = luck * others * both / (shows ** (others + 1) * (1 + others * both))
    return added


def leg_total(twin: Summing, graph: Graph, pattern: Pattern, leg: Leg, evidence: Evidence) -> float:
    """The estimate of one leg."""
    if not leg.steadied or evidence.hidden is None:
        return twin.total(graph, pattern, leg.rule, evidence)
    witnesses = twin.sums(graph, pattern, partial(_witnessing, pattern), evidence).vertices[0]
    added = trusted(witnesses, pattern.size) * sway(leg.rule, pattern, evidence.hidden, evidence.p)
    unaware = twin.total(graph, pattern, leg.rule, evidence._replace(hidden=None))
    return unaware + float(added[~evidence.settled].sum())


def _witnessing(pattern: Pattern, copies: Evidence) -> Floats:
    """As `Terms`: 1 for each subset of a copy outside which no vertex hides."""
    assert copies.hidden is not None
    hiding = (1 << np.arange(pattern.size)) @ (copies.hidden[0] & copies.hidden[1])
    terms: Floats = np.stack([pattern.contains[:, hiding]] * 2)
    return terms
