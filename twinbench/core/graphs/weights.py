"""What one copy of a pattern adds to an estimate. Every weight has mean 1, so every estimate is unbiased.

The samples are split in two halves, the first and the second, each merged into its union. With one sample the
first half is empty, as if every vertex had hidden in it. A vertex is settled if its true neighbours are
known, as by a query, and an edge is known if an end of it is settled.
"""

from enum import Enum, auto
from typing import NamedTuple, TypeVar

import numpy as np

from twinbench.core.arrays import Bools, Floats, Ints
from twinbench.core.graphs.patterns import Pattern

Array = TypeVar("Array", Floats, Bools)


class Rule(Enum):
    """Which edges of a copy are left to chance, and where they must be seen."""

    UNION = auto()
    """The edges that are not known, in either half."""
    THESIS = auto()
    """The edges that are not known, in the second half."""
    REUSE = auto()
    """The edges that are neither known nor in the first half, in the second."""
    CROSSED = auto()
    """As `UNION`, with a correction that lets the first half choose the queries."""

    @property
    def uses_both_halves(self) -> bool:
        return self in (Rule.UNION, Rule.CROSSED)

    def exposed(self, by_half: Array) -> Array:
        """From chances or facts of hiding in each half, those of hiding wherever this rule looks."""
        exposed: Array = by_half[0] * by_half[1] if self.uses_both_halves else by_half[1]
        return exposed


class Evidence(NamedTuple):
    """What was observed: of a graph's edges and vertices, or, with one more axis, of those of some copies."""

    seen: Bools
    """``[half, edge]``."""
    settled: Bools
    """``[vertex]``."""
    p: Floats
    """``[half, vertex]``: the chance of hiding in every sample of the half. One column may stand for all."""
    hidden: Bools | None = None
    """``[half, vertex]``, where the crawler can tell."""

    @classmethod
    def blank(cls, edges: Ints, vertices: int, p: Floats, told: bool = False) -> "Evidence":
        """Nothing seen or queried yet, for an estimator that will be `told` who hides or not."""
        hidden = np.zeros((2, vertices), bool) if told else None
        return cls(np.zeros((2, len(edges)), bool), np.zeros(vertices, bool), p, hidden)

    def at(self, vertices: Ints, edges: Ints) -> "Evidence":
        hidden = None if self.hidden is None else self.hidden[:, vertices]
        return Evidence(
            self.seen[:, edges], self.settled[vertices], self.p.take(vertices, 1, mode="clip"), hidden
        )

    def swapped(self) -> "Evidence":
        hidden = None if self.hidden is None else self.hidden[::-1]
        return Evidence(self.seen[::-1], self.settled, self.p[::-1], hidden)


class Exposure(NamedTuple):
    """The part of some copies that a rule leaves to chance, and how it came out."""

    needed: Bools
    seen: Bools
    p: Floats
    hidden: Bools | None


def exposure(rule: Rule, pattern: Pattern, copies: Evidence) -> Exposure:
    seen, settled, p, hidden = copies
    unknown = ~(settled[pattern.ends[0]] | settled[pattern.ends[1]])
    return Exposure(
        unknown & ~seen[0] if rule is Rule.REUSE else unknown,
        seen[0] | seen[1] if rule.uses_both_halves else seen[1],
        rule.exposed(p),
        None if hidden is None else rule.exposed(hidden),
    )


def weights(rule: Rule, pattern: Pattern, copies: Evidence) -> Floats:
    weight = exposed_weights(pattern, exposure(rule, pattern, copies))
    if rule is Rule.CROSSED:
        # The first term takes out all that the first half says about the weight, and the second has mean 0
        # whatever that half is. Where both legs know the same edges, the terms cancel between the legs.
        weight += _shortfall(pattern, copies) - _shortfall(pattern, copies.swapped())
    return weight


def exposed_weights(pattern: Pattern, copies: Exposure) -> Floats:
    """One over the chance of being seen; or, where the hidden are known, a weight that no one vertex sways.

    That one is the polynomial for the chance of being seen, at a stand-in for p that has mean 0 and is 1 for
    a hidden vertex. For an r-clique it is (1 − r p) / q^r if no vertex hides, and 1 / q^(r−1) if one does.
    """
    needed, seen, p, hidden = copies
    if hidden is not None:
        return pattern.chance(needed, (hidden - p) / (1 - p))
    weight: Floats = (seen | ~needed).all(axis=0) / pattern.chance(needed, p)
    return weight


def _shortfall(pattern: Pattern, copies: Evidence) -> Floats:
    """One less the union's mean weight given the first half, estimated from the second."""
    unknown, _, p, _ = exposure(Rule.UNION, pattern, copies)
    if copies.hidden is None:
        mean = pattern.chance(unknown & ~copies.seen[0], copies.p[1]) / pattern.chance(unknown, p)
    else:
        mean = pattern.chance(unknown, (copies.hidden[0] * copies.p[1] - p) / (1 - p))
    return (1 - mean) * weights(Rule.THESIS, pattern, copies)
