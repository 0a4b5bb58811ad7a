"""The score ``bdm``: the mean of a family's marginal likelihoods under eight Dirichlet priors.

The priors are fitted to the child's counts, so each likelihood pays a *charge* for what its prior already
knows. `reference.bayesnet.scores` has the definition, and ``core/bayesnet/settings.py`` the priors.

Eight priors cost little more than one, because each has a lane of a SIMD vector. They depend on the child
alone, so one table of their terms serves all its candidate parents. Call `fill_priors` for a child before
`mixture_score`.
"""

import math
from dataclasses import dataclass

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.core.bayesnet.settings import MIXTURE_SIZES, MIXTURE_TILTS
from twinbench.impl.bayesnet.counting.row_partition import Counts
from twinbench.impl.bayesnet.scores.log_gamma import STIRLING_FROM, stirling_error
from twinbench.impl.jit.decorators import force_inlined, jit_only, py_callable
from twinbench.impl.jit.hints import ZERO, no_unroll
from twinbench.impl.jit.logarithm import log
from twinbench.impl.jit.structs import Struct
from twinbench.impl.jit.vectors import LANES, Vector, empty_doubles, lane, least_across, load, splat, store

_CHARGES_PER_CHILD = 61
"""The room for each child in the cache of charges. Few families have more configurations than this."""


@dataclass(frozen=True)
class Priors(Struct):
    """One child's priors. Part 0 is for a whole configuration, and part 1 + k for the child's state k."""

    totals: Ints
    """The number of rows, and then the count of each state."""
    starts: Ints
    """Where each part starts in `terms`. The vector just before a part holds its α."""
    terms: Floats
    """The vectors ln [Γ(α + n) / Γ(α)] for n below `STIRLING_FROM`. The next vector is the part of a larger
    count's term that does not depend on the count."""
    child: Ints
    """The child's index and its width."""
    empty_score: Floats
    """The child's score with no parents."""
    charges: Floats
    """A direct-mapped cache. A charge depends only on the child and on how many configurations occur."""
    charge_keys: Ints


def new_priors(width: int, rows: int, children: int) -> Priors:
    """Allocate the priors for so many `children` of one table, each of at most `width` states."""
    totals, starts = np.empty((2, width + 1), np.int64)
    return Priors(
        totals=totals,
        starts=starts,
        terms=empty_doubles(min(rows, STIRLING_FROM * width) + STIRLING_FROM + 2 * width + 2),
        child=np.empty(2, np.int64),
        empty_score=np.empty(1),
        charges=empty_doubles(_CHARGES_PER_CHILD * children),
        charge_keys=np.zeros(_CHARGES_PER_CHILD * children, np.int64),
    )


@py_callable
def fill_priors(priors: Priors, child: int, counts: Counts, states: Counts, width: int) -> None:
    """Set the priors of `child`, from the `counts` of cells in which it has these `states`."""
    totals, terms, start = priors.totals, priors.terms, 1
    for part in range(width + 1):
        totals[part] = 0
    for cell in range(len(counts)):
        no_unroll()
        totals[1 + states[cell]] += counts[cell]
        totals[0] += counts[cell]
    all_weights = empty = splat(0.0)
    for part in range(1, width + 1):
        all_weights = all_weights + _weights(totals[part], terms, ZERO)
    for part in range(width + 1):
        share = _weights(totals[part], terms, start - 1) / all_weights if part else splat(1.0)
        for prior in range(LANES):
            terms[start - 1, prior] = MIXTURE_SIZES[prior] * lane(share, prior)
        alpha, term, length = load(terms, start - 1), splat(0.0), min(totals[part], STIRLING_FROM)
        store(terms, start, term)
        for n in range(1, length + 1):
            term = term + log(alpha + (n - 1.0))
            store(terms, start + n, term if n < STIRLING_FROM else term - _stirling(alpha + float(n)))
        priors.starts[part], start = start, start + length + 2
        term = _term(priors, priors.starts[part], totals[part])
        empty = empty + term if part else empty - term
    priors.child[0], priors.child[1], priors.empty_score[0] = child, width, _log_mean_exp(empty)


@jit_only
def mixture_score(
    priors: Priors, table: Counts, states: Counts, configurations: Counts, floor: float
) -> float:
    """Return a family's score. `table` has rows as long as `states`, the child's state in each column.

    A charge only lowers a score. So if every likelihood is below `floor`, the best is returned as it is.
    """
    likelihoods, seen = _likelihoods(priors, table, states, configurations)
    best = -least_across(-likelihoods)
    return best if best < floor else _charged(priors, likelihoods, seen)


@py_callable
def fill_likelihoods(
    priors: Priors, cells: Counts, states: Counts, configurations: Counts, out: Floats
) -> None:
    """Do the first half of `mixture_score`, which adds up over ranks that each have some of the cells."""
    store(out, 0, _likelihoods(priors, cells, states, configurations)[0])


@py_callable
def score_of_likelihoods(priors: Priors, likelihoods: Floats, seen: int) -> float:
    """Do the second half, for a family in which so many configurations were `seen`."""
    return _charged(priors, load(likelihoods, 0), seen)


@force_inlined
def _likelihoods(priors: Priors, table: Counts, states: Counts, configurations: Counts) -> tuple[Vector, int]:
    """Return the log-likelihood under each prior, and the number of configurations that occur."""
    likelihoods, seen = splat(0.0), 0
    for cell in range(len(states)):
        start, entry, column = priors.starts[np.uint64(1 + states[cell])], cell, splat(0.0)
        while entry < len(table):
            column, entry = column + _term(priors, start, table[np.uint64(entry)]), entry + len(states)
        likelihoods = likelihoods + column
    for count in configurations:
        likelihoods, seen = likelihoods - _term(priors, priors.starts[0], count), seen + (count > 0)
    return likelihoods, seen


@force_inlined
def _charged(priors: Priors, likelihoods: Vector, seen: int) -> float:
    if seen == 1:
        return float(priors.empty_score[0])
    child = priors.child[0]
    slot, key = (child * _CHARGES_PER_CHILD + seen) % len(priors.charge_keys), child << 32 | seen
    if priors.charge_keys[slot] != key:
        _fill_charges(priors, slot, seen)
        priors.charge_keys[slot] = key
    return _log_mean_exp(likelihoods - load(priors.charges, slot))


@jit_only
def _fill_charges(priors: Priors, slot: int, configurations: int) -> None:
    """Compute each prior's charge for a family in which so many `configurations` occur."""
    rows = priors.totals[0]
    dilution = configurations * (rows - 1) / max(rows - configurations, 1)
    for prior in range(LANES):
        no_unroll()
        scale, pooled = ((MIXTURE_SIZES[prior] + 1) * dilution - 1) / MIXTURE_SIZES[prior], 0.0
        for part in range(priors.child[1] + 1):
            no_unroll()
            if priors.totals[part]:
                term = _centred(scale * priors.terms[priors.starts[part] - 1, prior], priors.totals[part])
                pooled += term if part else -term
        priors.charges[slot, prior] = max(0.0, pooled - priors.empty_score[0])


@jit_only
def _centred(alpha: float, count: int) -> float:
    """Return ln [n! P(n)], where P is the negative binomial distribution of shape α and mean n."""
    spread = stirling_error(alpha + count) - stirling_error(alpha) - math.log1p(count / alpha) / 2
    return count * (math.log(count) - 1) + spread


@force_inlined
def _log_mean_exp(scores: Vector) -> float:
    best, total = -least_across(-scores), 0.0
    for prior in range(LANES):
        total += math.exp(lane(scores, prior) - best)
    return best + math.log(total / LANES)


@force_inlined
def _weights(count: int, scratch: Floats, row: int) -> Vector:
    """Return each prior's weight on a state of this `count`. It is put together in ``scratch[row]``."""
    for prior in range(LANES):
        scratch[row, prior] = count ** MIXTURE_TILTS[prior] if count else 0.0
    return load(scratch, row)


@force_inlined
def _term(priors: Priors, start: int, count: int) -> Vector:
    """Return ln [Γ(α + count) / Γ(α)] for the part at `start`."""
    if count < STIRLING_FROM:
        return load(priors.terms, start + count)
    return load(priors.terms, start + STIRLING_FROM) + _stirling(load(priors.terms, start - 1) + float(count))


@force_inlined
def _stirling(x: Vector) -> Vector:
    """Return lnΓ(x) − ½ ln 2π, for a large x."""
    inverse = 1.0 / x
    return (x - 0.5) * log(x) - x + inverse * (1 / 12 - inverse * inverse * (1 / 360))
