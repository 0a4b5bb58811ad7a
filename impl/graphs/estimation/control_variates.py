"""Control variates, by which ``auto`` uses the list of hidden vertices on edges and triangles.

An estimate falls when a hub hides. Each vertex's centred indicator of hiding has mean 0, so a multiple of it
can be added to offset that fall, and adds no bias if the multiple is independent of the indicator. The
multiple grows with the vertex's **always-seen** copies: those whose other vertices all show, and which are
therefore seen whether it hides or not.

To use their full number would give the weights of ``plain`` with ``hidden``, which add noise where the number
is small. So it is shrunk towards 0, and a graph without hubs keeps the estimate that ignores who hides.
"""

from functools import partial
from typing import TypeVar

import numpy as np

from twinbench.core.arrays import Bools, Floats
from twinbench.core.graphs.patterns import Pattern
from twinbench.impl.graphs.estimation.copy_sums import sum_terms
from twinbench.impl.graphs.estimation.listing import Listing
from twinbench.impl.graphs.estimation.weights import Evidence, Rule, containment

Count = TypeVar("Count", float, Floats)


def shrunk(always_seen: Count, pattern_size: int) -> Count:
    """Shrink a vertex's count of always-seen copies towards 0, by about those that two neighbours give it.

    That is 2 of its edges, or 2 √n of its n triangles. `simulation` compiles this function as it stands.
    """
    bound: Count = np.maximum(always_seen - 2 * (1.0 if pattern_size == 2 else np.sqrt(always_seen)), 0.0)
    return bound


def variate_per_copy(rule: Rule, pattern: Pattern, hidden: Bools, p: Floats) -> Floats:
    """Return what a vertex adds for each of its `shrunk` copies. Both arrays have a row for each half.

    A cross-fitted fold needs mean 0 given its first half. The mean of two such folds' terms is the union's.
    """
    both = p[0] * p[1]
    if rule is Rule.CROSS_FITTED:
        centred = (hidden[0] + p[0]) * (hidden[1] - p[1])
    else:
        centred = hidden[0] * hidden[1] - both
    others, shows = pattern.size - 1, 1 - both
    added: Floats = centred * others * both / (shows ** (others + 1) * (1 + others * both))
    return added


def sum_of_variates(listing: Listing, rule: Rule, evidence: Evidence) -> float:
    """Add up the variates of the vertices that are not known."""
    assert evidence.hidden is not None
    pattern = listing.pattern
    always_seen = sum_terms(listing, partial(_is_always_seen, pattern), evidence).vertices[0]
    added = shrunk(always_seen, pattern.size) * variate_per_copy(rule, pattern, evidence.hidden, evidence.p)
    return float(added[~evidence.known].sum())


def _is_always_seen(pattern: Pattern, copies: Evidence) -> Floats:
    """Return `Terms` that are 1 for each subset of a copy outside which no vertex hides."""
    assert copies.hidden is not None
    hiding = (1 << np.arange(pattern.size)) @ (copies.hidden[0] & copies.hidden[1])
    terms: Floats = np.stack([containment(pattern.size)[:, hiding]] * 2)
    return terms
