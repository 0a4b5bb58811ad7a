"""The score ``bdm``: the mean of a family's marginal likelihoods under eight priors, one in each lane.

The priors depend on the child alone, so its tables of terms serve all its candidates. Each likelihood is
charged for what its prior knows of the child's counts, as `reference.bayesnet.scores` defines. A charge only
lowers a score, so the many candidates that lose even without it are spared the work.
"""

import math
from dataclasses import dataclass

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.core.bayesnet.settings import COUNTED_KINDS, MIXTURE_SIZES, MIXTURE_TILTS
from twinbench.impl.bayesnet.cells import Counts
from twinbench.impl.bayesnet.terms import SMALL, stirling_error
from twinbench.impl.jit.decorators import force_inlined, jit_only, py_callable
from twinbench.impl.jit.hints import ZERO, no_unroll
from twinbench.impl.jit.logarithm import log
from twinbench.impl.jit.structs import Struct
from twinbench.impl.jit.vectors import LANES, Vector, empty_doubles, lane, load, splat, store

BDM = COUNTED_KINDS.index("bdm")

_MOST_TERMS = 4096
"""For one state. More would not stay in the second cache."""

_CHARGES_PER_CHILD = 61
"""Few families of a child have more configurations than this."""


@dataclass(frozen=True)
class Priors(Struct):
    """The terms ln [Γ(α + n) / Γ(α)] of one child: for the configurations, and then for each state."""

    totals: Ints
    """The rows, and then the count of each state."""
    starts: Ints
    """Where the terms of each start in `terms`. The vector before them is α."""
    terms: Floats
    """For n up to `large`, whose entry is the part of a larger count's term that does not depend on it."""
    large: int
    child: Ints
    """Its number, and its width."""
    alone: Floats
    """Its score with no parents."""
    charges: Floats
    keys: Ints
    """A direct-mapped cache of the charges in one table, by child and by number of configurations."""


def new_priors(width: int, rows: int, candidates: int) -> Priors:
    """Room for a child of up to `width` states. More terms pay if more candidates share them."""
    large = max(SMALL, min(4 * candidates, _MOST_TERMS))
    terms = empty_doubles(min(rows, large * width) + large + 2 * width + 2)
    totals, starts = np.empty((2, width + 1), np.int64)
    slots = _CHARGES_PER_CHILD * candidates
    charges, keys = empty_doubles(slots), np.zeros(slots, np.int64)
    return Priors(totals, starts, terms, large, np.empty(2, np.int64), np.empty(1), charges, keys)


@py_callable
def fill_priors(priors: Priors, child: int, counts: Counts, states: Counts, width: int) -> None:
    """Set the priors of a child, from `counts` of cells that are in these `states` of it."""
    totals, terms, start = priors.totals, priors.terms, 1
    for state in range(width + 1):
        totals[state] = 0
    for cell in range(len(counts)):
        no_unroll()
        totals[1 + states[cell]] += counts[cell]
        totals[0] += counts[cell]
    weights = alone = splat(0.0)
    for state in range(1, width + 1):
        weights = weights + _weights(totals[state], terms, ZERO)
    for state in range(width + 1):
        alpha = _weights(totals[state], terms, start - 1) / weights if state else splat(1.0)
        for prior in range(LANES):
            terms[start - 1, prior] = MIXTURE_SIZES[prior] * lane(alpha, prior)
        alpha, term, length = load(terms, start - 1), splat(0.0), min(totals[state], priors.large)
        store(terms, start, term)
        for n in range(1, length + 1):
            term = term + log(alpha + splat(n - 1.0))
            store(terms, start + n, term if n < priors.large else term - _stirling(alpha + splat(float(n))))
        priors.starts[state], start = start, start + length + 2
        term = _term(priors, priors.starts[state], totals[state])
        alone = alone + term if state else alone - term
    priors.child[0], priors.child[1], priors.alone[0] = child, width, _log_mean(alone)


@py_callable
def mixture_score(
    priors: Priors, table: Counts, states: Counts, configurations: Counts, floor: float
) -> float:
    """The score of a family, or if that is under `floor`, perhaps a higher number that is too.

    Each row of `table` has a count for the cells that are in these `states` of the child.
    """
    scores = splat(0.0)
    for cell in range(len(states)):
        start, entry, part = priors.starts[np.uint64(1 + states[cell])], cell, splat(0.0)
        while entry < len(table):
            part, entry = part + _term(priors, start, table[np.uint64(entry)]), entry + len(states)
        scores = scores + part
    for count in configurations:
        scores = scores - _term(priors, priors.starts[0], count)
    best = _largest(scores)
    return best if best < floor else _charged(priors, scores, configurations)


@jit_only
def _charged(priors: Priors, scores: Vector, configurations: Counts) -> float:
    """The score of a family whose likelihoods are `scores`."""
    child, seen = priors.child[0], 0
    for count in configurations:
        seen += count > 0
    if seen == 1:
        return float(priors.alone[0])
    slot, key = (child * _CHARGES_PER_CHILD + seen) % len(priors.keys), child << 32 | seen
    if priors.keys[slot] != key:
        _fill_charges(priors, slot, seen)
        priors.keys[slot] = key
    return _log_mean(scores - load(priors.charges, slot))


@jit_only
def _fill_charges(priors: Priors, slot: int, configurations: int) -> None:
    rows = priors.totals[0]
    dilution = configurations * (rows - 1) / max(rows - configurations, 1)
    for prior in range(LANES):
        no_unroll()
        scale, pooled = ((MIXTURE_SIZES[prior] + 1) * dilution - 1) / MIXTURE_SIZES[prior], 0.0
        for state in range(priors.child[1] + 1):
            no_unroll()
            if priors.totals[state]:
                term = _centred(scale * priors.terms[priors.starts[state] - 1, prior], priors.totals[state])
                pooled += term if state else -term
        priors.charges[slot, prior] = max(0.0, pooled - priors.alone[0])


@jit_only
def _centred(alpha: float, count: int) -> float:
    """ln [n! P(n)], where P is the negative binomial distribution of shape α and mean n."""
    spread = stirling_error(alpha + count) - stirling_error(alpha) - math.log1p(count / alpha) / 2
    return count * (math.log(count) - 1) + spread


@force_inlined
def _largest(scores: Vector) -> float:
    best = -np.inf
    for prior in range(LANES):
        best = max(best, lane(scores, prior))
    return best


@force_inlined
def _log_mean(scores: Vector) -> float:
    """ln of the mean of e^scores."""
    best, total = _largest(scores), 0.0
    for prior in range(LANES):
        total += math.exp(lane(scores, prior) - best)
    return best + math.log(total / LANES)


@force_inlined
def _weights(count: int, room: Floats, row: int) -> Vector:
    for prior in range(LANES):
        room[row, prior] = count ** MIXTURE_TILTS[prior] if count else 0.0
    return load(room, row)


@force_inlined
def _term(priors: Priors, start: int, count: int) -> Vector:
    if count < priors.large:
        return load(priors.terms, start + count)
    return load(priors.terms, start + priors.large) + _stirling(
        load(priors.terms, start - 1) + splat(float(count))
    )


@force_inlined
def _stirling(x: Vector) -> Vector:
    """lnΓ(x), less a constant."""
    inverse = splat(1.0) / x
    return (x - splat(0.5)) * log(x) - x + inverse * (splat(1 / 12) - inverse * inverse * splat(1 / 360))
