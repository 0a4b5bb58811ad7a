"""Splits a method into folds. An estimate is the mean of its folds' estimates.

To choose queries and to count in the same sample would be biased. So a fold chooses its queries in the first
half of the samples. ``thesis`` and ``reuse`` have one fold, which counts in the second half. ``auto`` uses
cross-fitting: it has two folds, each with half of the budget, and in the second the halves trade places.
"""

from typing import NamedTuple

from twinbench.core.graphs.methods import Method
from twinbench.core.graphs.patterns import WITH_VARIANCE, Pattern
from twinbench.core.graphs.twin import Observations
from twinbench.impl.graphs.estimation.weights import Evidence, Rule

_CANDIDATES_PER_QUERY = 4
"""A fold that skips visible vertices considers this many for each query, since most of them cost it none."""


class Fold(NamedTuple):
    """One estimate: its rule for weighing copies, and how it chooses its queries."""

    rule: Rule
    budget: int = 0
    pairs: int = 0
    """The ends of this many pairs with most common neighbours are queried before the highest degrees."""
    swaps_halves: bool = False
    uses_control_variates: bool = False
    """Whether a list of the hidden vertices goes into `control_variates`, and not into the weights."""

    @property
    def skips_known_visible(self) -> bool:
        """Whether it spends no query on a vertex that is known to show. The first half has all its edges."""
        return self.rule is Rule.CROSS_FITTED

    @property
    def candidates(self) -> int:
        """The number of vertices that it considers for a query."""
        return self.budget * (_CANDIDATES_PER_QUERY if self.skips_known_visible else 1)

    def has_degree_cutoff(self, knows_hidden: bool) -> bool:
        """Whether a candidate that lost no edge counts as known only if its degree is high enough.

        If the weights ignore who hides, such a vertex adds only noise, unless the other fold would query it
        when it hides there. For that it must keep, on average, the degree of the first candidate for which no
        query is left, or else that of the last candidate.
        """
        return self.skips_known_visible and (self.uses_control_variates or not knows_hidden)


def folds_of(method: Method, pattern: Pattern) -> list[Fold]:
    name, budget, by_pairs = method
    if name != "auto":
        rule = {"plain": Rule.UNION, "thesis": Rule.THESIS, "reuse": Rule.REUSE}[name]
        return [Fold(rule, budget, budget // 3 * by_pairs)]
    uses_control_variates = pattern.name in WITH_VARIANCE
    if not budget:
        return [Fold(Rule.UNION, uses_control_variates=uses_control_variates)]
    return [
        Fold(Rule.CROSS_FITTED, share, share // 3 * by_pairs, swaps_halves, uses_control_variates)
        for share, swaps_halves in [(budget - budget // 2, False), (budget // 2, True)]
    ]


def evidence_by_fold(observed: Observations, folds: list[Fold]) -> list[Evidence]:
    """Return what each fold has observed, with its own first half first."""
    halves = observed.halves
    unswapped = (Evidence(halves.seen, known, halves.p, halves.hidden) for known in observed.known)
    return [
        evidence.with_halves_swapped() if fold.swaps_halves else evidence
        for fold, evidence in zip(folds, unswapped, strict=True)
    ]
