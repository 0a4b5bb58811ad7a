"""The weight that each copy of a pattern adds to an estimate. Every weight has mean 1.

Each probability here is a sum over the **outcomes** of a copy: the 2^k ways in which its k vertices can hide.
An array has a row for each outcome, vertex or edge, and a column for each copy.
"""

from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Bools, Floats
from twinbench.core.graphs.patterns import Pattern
from twinbench.reference.graphs.copies import Copies


class Sample(NamedTuple):
    """One sample, or the union of several."""

    seen: Bools
    """Whether it has each edge."""
    p: Floats
    """The probability that each vertex hides in it, or one probability for all."""
    hidden: Bools | None = None
    """Whether each vertex hides in it, if the estimator is told."""

    def union(self, other: "Sample") -> "Sample":
        hidden = None if self.hidden is None or other.hidden is None else self.hidden & other.hidden
        return Sample(self.seen | other.seen, self.p * other.p, hidden)

    def p_at(self, copies: Copies) -> Floats:
        return self.p[copies.vertices] if len(self.p) > 1 else np.full((copies.pattern.size, 1), self.p[0])


class Fold(NamedTuple):
    """An estimator that chose its queries in `first`, and so came to know all edges of some vertices."""

    rule: str
    """``plain``, ``thesis``, ``reuse``, or ``auto`` for a fold of ``auto`` with queries."""
    first: Sample
    second: Sample
    known: Bools

    @property
    def counted_sample(self) -> Sample:
        """The sample in which a copy must be seen."""
        return self.second if self.rule in ("thesis", "reuse") else self.first.union(self.second)

    def needed_edges(self, copies: Copies) -> Bools:
        """Return which edges of each copy must be seen there. The others are taken as given."""
        u, v = copies.vertices[copies.pattern.ends]
        given: Bools = self.known[u] | self.known[v]
        return ~(given | self.first.seen[copies.edges]) if self.rule == "reuse" else ~given

    def without_hidden(self) -> "Fold":
        return self._replace(first=self.first._replace(hidden=None), second=self.second._replace(hidden=None))


@cache
def outcomes(size: int) -> Bools:
    """Return whether each vertex hides in each outcome, as ``[outcome, vertex, 1]``."""
    return np.array(list(product([False, True], repeat=size)))[:, :, None]


def vertex_probabilities(p: Floats) -> Floats:
    """Return the probability that each vertex does as each outcome says, as ``[outcome, vertex, copy]``."""
    return np.where(outcomes(len(p)), p, 1 - p)


def stays_visible(pattern: Pattern, needed: Bools) -> Bools:
    """Return whether each outcome leaves all the `needed` edges of each copy visible."""
    is_lost = outcomes(pattern.size)[:, pattern.ends].all(axis=1)
    return ~np.asarray((is_lost & needed).any(axis=1))


def visible_probability(pattern: Pattern, needed: Bools, p: Floats) -> Floats:
    """Return the probability that all the `needed` edges of each copy are visible."""
    total: Floats = (vertex_probabilities(p).prod(axis=1) * stays_visible(pattern, needed)).sum(axis=0)
    return total


def whole_probability(pattern: Pattern, p: float | Floats) -> Floats:
    """Return the probability that a whole copy is visible if all its vertices have `p`, for each of `p`."""
    return visible_probability(pattern, np.ones((len(pattern.edges), 1), bool), np.tile(p, (pattern.size, 1)))


def weight_given_hidden(pattern: Pattern, needed: Bools, p: Floats, hidden: Bools | Floats) -> Floats:
    """Return the weight for an estimator that is told who hides.

    It is `visible_probability` with (hidden − p) / (1 − p) in the place of each p. That has mean 0, and the
    formula is linear in each p and is 1 when all are 0, so the weight has mean 1. It is 1 for a vertex that
    hides, so a copy that is not visible weighs 0.
    """
    return visible_probability(pattern, needed, (hidden - p) / (1 - p))


def sample_weights(copies: Copies, needed: Bools, sample: Sample) -> Floats:
    """Return the Horvitz–Thompson weights, or `weight_given_hidden` if the sample says who hides."""
    if sample.hidden is not None:
        return weight_given_hidden(
            copies.pattern, needed, sample.p_at(copies), sample.hidden[copies.vertices]
        )
    is_seen = (sample.seen[copies.edges] | ~needed).all(axis=0)
    weight: Floats = is_seen / visible_probability(copies.pattern, needed, sample.p_at(copies))
    return weight


def weights(copies: Copies, fold: Fold) -> Floats:
    """Return the weight of each copy in one fold.

    A fold of ``auto`` counts in the union of both halves, although the first half chose its queries. Given
    that half, the weight has some mean m instead of 1. So it adds 1 − m times the weight in the second half,
    which restores the mean. It subtracts the mirror image of that term, which has mean 0 given the first half
    and cancels the other fold's term wherever both folds know the same edges.
    """
    needed = fold.needed_edges(copies)
    weight = sample_weights(copies, needed, fold.counted_sample)
    if fold.rule == "auto":
        for sign, given, other in (1, fold.first, fold.second), (-1, fold.second, fold.first):
            mean = _mean_union_weight(copies, needed, given, other)
            weight += sign * (1 - mean) * sample_weights(copies, needed, other)
    return weight


def _mean_union_weight(copies: Copies, needed: Bools, given: Sample, other: Sample) -> Floats:
    """Return the mean weight in the union of two samples, if one is `given` and the `other` is random."""
    pattern, other_p = copies.pattern, other.p_at(copies)
    union_p = given.p_at(copies) * other_p
    if given.hidden is not None:  # The weight is linear in each vertex's indicator, so its mean can stand in.
        return weight_given_hidden(pattern, needed, union_p, given.hidden[copies.vertices] * other_p)
    completed = visible_probability(pattern, needed & ~given.seen[copies.edges], other_p)
    return completed / visible_probability(pattern, needed, union_p)
