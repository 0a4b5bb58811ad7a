"""The textbook scores of a family, from its counts: BDeu, BDs, K2, the log-likelihood, AIC, BIC and qNML.

Each is a sum of one term over the family's cells, less a sum over its parents' configurations, less a
penalty. Empty cells add nothing, so the work follows the cells that occur, and `log_gamma` has the terms in a
cache. The numbers of states, r for the child and q for the parents, are passed as logarithms, since q can be
huge.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from twinbench.core.bayesnet.settings import COUNTED_KINDS, Scoring
from twinbench.impl.bayesnet.counting.row_partition import Counts
from twinbench.impl.bayesnet.scores.log_gamma import N_LOG_N, TermCache, slot_of, sum_terms
from twinbench.impl.jit.decorators import jit_only, py_callable
from twinbench.impl.jit.structs import Struct

BDEU, AIC, BIC, QNML, BDS, K2, BDM = map(
    COUNTED_KINDS.index, ("bdeu", "aic", "bic", "qnml", "bds", "k2", "bdm")
)

_MAX_LOG_STATES = 100.0
"""With K > e^100 states no two of N rows share one by chance, and the regret is N ln K to the last digit."""


@dataclass(frozen=True)
class Formula(Struct):
    """A `Scoring` in the form that kernels take."""

    kind: int
    log_ess: float
    penalty: float
    """What each parent costs. It is the caller of `family_score` who subtracts it."""
    rows: int


@lru_cache
def formula_of(scoring: Scoring, rows: int) -> Formula:
    return Formula(COUNTED_KINDS.index(scoring.kind), math.log(scoring.ess), float(scoring.penalty), rows)


@py_callable
def family_score(
    formula: Formula, cache: TermCache, cells: Counts, configurations: Counts, log_q: float, log_r: float
) -> float:
    """Return the score of a family with these counts, which may be in any order and include zeros."""
    log_alpha = N_LOG_N  # The prior's weight on one configuration, which its r cells share.
    if formula.kind == K2:
        log_alpha = log_r
    elif formula.kind == BDEU:
        log_alpha = formula.log_ess - log_q
    elif formula.kind == BDS:
        seen = 0
        for count in configurations:
            seen += count > 0
        log_alpha = formula.log_ess - math.log(seen)
    fit = sum_terms(cache, cells, log_alpha - log_r) - sum_terms(cache, configurations, log_alpha)
    if formula.kind == QNML:
        return fit - (_regret(cache, log_q + log_r, formula.rows) - _regret(cache, log_q, formula.rows))
    if log_r > 0 and (formula.kind == AIC or (formula.kind == BIC and formula.rows > 1)):
        parameters = np.rint(math.exp(log_q) * math.expm1(log_r))
        return float(fit - parameters * (1.0 if formula.kind == AIC else math.log(formula.rows) / 2))
    return fit


@jit_only
def _regret(cache: TermCache, log_states: float, rows: int) -> float:
    """Return ln of the multinomial NML normaliser, by the series of Mononen and Myllymäki (2008)."""
    slot = cache.regrets[slot_of(log_states)]
    if log_states > _MAX_LOG_STATES:
        return rows * log_states
    if slot[0] != log_states or slot[1] != rows:
        states, term, total, log_scale = np.rint(math.exp(log_states)), 1.0, 1.0, 0.0
        for k in range(rows):
            term *= (rows - k) * (states - 1 + k) / (rows * (k + 1.0))
            total += term
            if term < total * 1e-18:  # The later terms are lost in rounding.
                break
            if total > 1e200:  # Rescale before the sum overflows.
                term, log_scale, total = term / total, log_scale + math.log(total), 1.0
        slot[0], slot[1], slot[2] = log_states, rows, log_scale + math.log(total)
    return float(slot[2])
