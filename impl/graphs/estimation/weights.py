"""The weight that one copy of a pattern adds to an estimate. Each has mean 1, so each estimate is unbiased.

These are Horvitz–Thompson weights: a copy that is seen weighs one over its probability of being seen.
Vertices hide independently, so that probability is found by averaging a table of a copy's 2^k outcomes over
one vertex at a time. An edge with a **known** end, such as a queried one, is taken as given and need not be
seen.

An array has a column for each copy, and a row for each vertex, edge or subset of the pattern's vertices.
Subset s holds vertex i if bit i of s is set.
"""

from enum import Enum, auto
from functools import cache
from typing import NamedTuple, TypeVar

import numpy as np

from twinbench.core.arrays import Bools, Floats, Ints
from twinbench.core.graphs.labels import Graph
from twinbench.core.graphs.patterns import Pattern

Array = TypeVar("Array", Floats, Bools)


class Rule(Enum):
    """Which edges of a copy must be seen, and in which half of the samples."""

    UNION = auto()
    """The edges that are not known, in either half."""
    THESIS = auto()
    """The edges that are not known, in the second half."""
    REUSE = auto()
    """The edges that are neither known nor in the first half, in the second."""
    CROSS_FITTED = auto()
    """As `UNION`, with a correction that lets the first half choose the queries."""

    @property
    def uses_both_halves(self) -> bool:
        return self in (Rule.UNION, Rule.CROSS_FITTED)

    def combined(self, by_half: Array) -> Array:
        """Turn the probability or the fact of hiding in each half into that in all halves that it uses."""
        combined: Array = by_half[0] * by_half[1] if self.uses_both_halves else by_half[1]
        return combined


class Evidence(NamedTuple):
    """What one fold has observed of a graph. With one more axis, it is what was observed of some copies."""

    seen: Bools
    """``[half, edge]``."""
    known: Bools
    """``[vertex]``."""
    p: Floats
    """``[half, vertex]``: the probability of hiding throughout the half. One column may stand for all."""
    hidden: Bools | None = None
    """``[half, vertex]``, if the estimator is told who hides."""

    @classmethod
    def of_whole_graph(cls, graph: Graph, p: Floats, knows_hidden: bool = False) -> "Evidence":
        """Return the evidence of one sample at `p` in which all of `graph` is seen, with no queries."""
        seen, hidden = np.zeros((2, len(graph.edges)), bool), np.zeros((2, graph.vertices), bool)
        seen[1] = True
        by_half = np.stack([np.ones_like(p), p])
        return cls(seen, np.zeros(graph.vertices, bool), by_half, hidden if knows_hidden else None)

    def at(self, vertices: Ints, edges: Ints) -> "Evidence":
        """Return the evidence on the copies that have these vertices and edges."""
        hidden = None if self.hidden is None else self.hidden[:, vertices]
        return Evidence(
            self.seen[:, edges], self.known[vertices], self.p.take(vertices, 1, mode="clip"), hidden
        )

    def with_halves_swapped(self) -> "Evidence":
        hidden = None if self.hidden is None else self.hidden[::-1]
        return Evidence(self.seen[::-1], self.known, self.p[::-1], hidden)


class RandomPart(NamedTuple):
    """The edges of some copies that a rule needs to see, and what happened in the halves that it uses."""

    needed: Bools
    seen: Bools
    p: Floats
    hidden: Bools | None


@cache
def containment(size: int) -> Floats:
    """Return a matrix whose ``[s, t]`` is 1 if subset t lies within subset s, and else 0."""
    subsets = np.arange(2**size)
    within: Bools = subsets[:, None] & subsets == subsets
    return within.astype(np.float64)


def edge_subsets(pattern: Pattern) -> list[int]:
    return [1 << u | 1 << v for u, v in pattern.edges]


def visibility_table(pattern: Pattern, needed: Bools) -> Floats:
    """Return 1 for each subset that can hide and leave all the `needed` edges visible, and else 0."""
    stays_visible: Bools = containment(pattern.size)[:, edge_subsets(pattern)] @ needed == 0
    return stays_visible.astype(np.float64)


def visible_probability(pattern: Pattern, needed: Bools, p: Floats) -> Floats:
    """Return the probability that all the `needed` edges are visible, if vertex i hides with ``p[i]``."""
    table = visibility_table(pattern, needed)
    for hides in p:
        table = (1 - hides) * table[0::2] + hides * table[1::2]
    probability: Floats = table[0]
    return probability


def whole_probability(pattern: Pattern, p: float) -> float:
    """Return the probability that a whole copy is visible, if every vertex has the same `p`."""
    all_edges = np.ones((len(pattern.edges), 1), bool)
    return float(visible_probability(pattern, all_edges, np.full((pattern.size, 1), p))[0])


def random_part(rule: Rule, pattern: Pattern, copies: Evidence) -> RandomPart:
    seen, known, p, hidden = copies
    unknown = ~(known[pattern.ends[0]] | known[pattern.ends[1]])
    return RandomPart(
        unknown & ~seen[0] if rule is Rule.REUSE else unknown,
        seen[0] | seen[1] if rule.uses_both_halves else seen[1],
        rule.combined(p),
        None if hidden is None else rule.combined(hidden),
    )


def weights(rule: Rule, pattern: Pattern, copies: Evidence) -> Floats:
    weight = weights_of_part(pattern, random_part(rule, pattern, copies))
    if rule is Rule.CROSS_FITTED:
        # The first term takes out all that the first half says about the weight, and the second has mean 0
        # whatever that half is. Where both folds know the same edges, their terms cancel each other.
        weight += _conditional_bias(pattern, copies) - _conditional_bias(
            pattern, copies.with_halves_swapped()
        )
    return weight


def weights_of_part(pattern: Pattern, part: RandomPart) -> Floats:
    """Return one over the probability of being seen, or another weight if the hidden vertices are given.

    That one is the polynomial for the probability, at a stand-in for p that has mean 0 and is 1 for a hidden
    vertex. Its mean is the same whether any one vertex hides or not, so hubs drop out of the variance. For an
    r-clique it is (1 − r p) / q^r if no vertex hides, and 1 / q^(r−1) if one does.
    """
    needed, seen, p, hidden = part
    if hidden is not None:
        return visible_probability(pattern, needed, (hidden - p) / (1 - p))
    weight: Floats = (seen | ~needed).all(axis=0) / visible_probability(pattern, needed, p)
    return weight


def _conditional_bias(pattern: Pattern, copies: Evidence) -> Floats:
    """Return 1 less the union's mean weight given the first half, times the weight in the second half."""
    unknown, _, p, _ = random_part(Rule.UNION, pattern, copies)
    if copies.hidden is None:
        mean = visible_probability(pattern, unknown & ~copies.seen[0], copies.p[1])
        mean /= visible_probability(pattern, unknown, p)
    else:
        mean = visible_probability(pattern, unknown, (copies.hidden[0] * copies.p[1] - p) / (1 - p))
    return (1 - mean) * weights(Rule.THESIS, pattern, copies)
