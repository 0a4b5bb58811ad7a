"""Scores from counts.

Each score is a sum of one term over the cells, less the sum of a term over the parents' configurations. The term
is ln [Γ(α + n) / Γ(α)] or n ln n. A search meets the same few α again and again, so the terms of small counts
come from a table for each; larger ones take one logarithm, in Stirling's series.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Floats
from twinbench.core.bayesnet.settings import COUNTED_KINDS, Scoring
from twinbench.impl.bayesnet.cells import Counts, counting

BDEU, LOGLIK, AIC, BIC, QNML, BDS, K2 = map(
    COUNTED_KINDS.index, ("bdeu", "loglik", "aic", "bic", "qnml", "bds", "k2")
)

N_LOG_N = math.inf
"""In place of ln α, asks for the term n ln n."""

_SMALL = 128
"""Counts below this are looked up. From here on, two terms of Stirling's series are exact to 1e-13."""

_START, _LOG_START = _SMALL, _SMALL + 1
"""After the terms of an α come α + `_SMALL` − 1, where Stirling's series takes over, and its log."""

_SLOT_BITS = 9
_HASH = np.uint64(0x9E3779B97F4A7C15)

_LOG_COUNTLESS = 100.0
"""With more than e^100 states no two rows share one by chance, and the regret is N ln K to the last digit."""


class Memo(NamedTuple):
    """Direct-mapped caches, of the terms for each ln α and of the regret for each ln K."""

    alphas: Floats
    terms: Floats
    sizes: Floats
    regrets: Floats


class Rule(NamedTuple):
    """A `Scoring` for kernels."""

    kind: int
    log_ess: float
    penalty: float
    rows: int


def new_memo() -> Memo:
    slots = 2**_SLOT_BITS
    return Memo(
        np.full(slots, np.nan), np.empty((slots, _SMALL + 2)), np.full(slots, np.nan), np.empty(slots)
    )


def new_rule(scoring: Scoring, rows: int) -> Rule:
    return Rule(COUNTED_KINDS.index(scoring.kind), math.log(scoring.ess), scoring.penalty, rows)


@counting
def family_score(
    rule: Rule, memo: Memo, cells: Counts, configurations: Counts, log_q: float, log_r: float
) -> float:
    """The score of a family with these counts, among which there may be zeros."""
    log_configuration = N_LOG_N
    if rule.kind == K2:
        log_configuration = log_r
    elif rule.kind == BDEU:
        log_configuration = rule.log_ess - log_q
    elif rule.kind == BDS:
        seen = 0
        for count in configurations:
            seen += count > 0
        log_configuration = rule.log_ess - math.log(seen)
    log_cell = log_configuration - log_r
    fit = sum_terms(memo, cells, log_cell) - sum_terms(memo, configurations, log_configuration)
    if rule.kind == QNML:
        return fit - (_regret(memo, log_q + log_r, rule.rows) - _regret(memo, log_q, rule.rows))
    if log_r > 0 and (rule.kind == AIC or (rule.kind == BIC and rule.rows > 1)):
        parameters = np.rint(math.exp(log_q) * math.expm1(log_r))
        return float(fit - parameters * (1.0 if rule.kind == AIC else math.log(rule.rows) / 2))
    return fit


@counting
def sum_terms(memo: Memo, counts: Counts, log_alpha: float) -> float:
    """The sum over `counts` of ln [Γ(α + n) / Γ(α)], or of n ln n."""
    slot = _slot(log_alpha)
    terms = memo.terms[slot]
    if memo.alphas[slot] != log_alpha:
        memo.alphas[slot] = log_alpha
        terms[0], terms[_START] = 0.0, math.exp(log_alpha) + (_SMALL - 1)
        terms[_LOG_START] = math.log(terms[_START])
        for n in range(1, _SMALL):
            if log_alpha == N_LOG_N:
                terms[n] = n * math.log(n)
            else:
                terms[n] = terms[n - 1] + (math.log(math.exp(log_alpha) + (n - 1)) if n > 1 else log_alpha)
    total = 0.0
    for count in counts:
        if count < _SMALL:
            total += terms[np.uint32(count)]
        elif log_alpha == N_LOG_N:
            total += count * math.log(count)
        else:
            total += terms[_SMALL - 1] + _stirling(terms[_START], terms[_LOG_START], count - (_SMALL - 1))
    return total


@counting
def rising(alphas: Floats, counts: NDArray[np.int64]) -> float:
    """The sum of ln [Γ(α + n) / Γ(α)], where each count has its own α."""
    total = 0.0
    for cell in range(len(counts)):
        head = min(counts[cell], _SMALL)
        for n in range(head):
            total += math.log(alphas[cell] + n)
        total += _stirling(alphas[cell] + head, math.log(alphas[cell] + head), counts[cell] - head)
    return total


@counting
def _stirling(start: float, log_start: float, steps: int) -> float:
    """lnΓ(start + steps) − lnΓ(start), in a form that keeps its digits when `start` is huge."""
    end = start + steps
    over_start, over_end = 1 / start, 1 / end
    log_ratio = math.log(end * over_start) if start < 1e3 and steps else math.log1p(steps * over_start)
    tail = (over_end - over_start) / 12 - (over_end**3 - over_start**3) / 360
    return (end - 0.5) * log_ratio + steps * (log_start - 1) + tail


@counting
def _regret(memo: Memo, log_states: float, rows: int) -> float:
    """ln of the multinomial NML normaliser, by the series of Mononen and Myllymäki (2008)."""
    slot = _slot(log_states)
    if log_states > _LOG_COUNTLESS:
        return rows * log_states
    if memo.sizes[slot] != log_states:
        states, term, total, log_scale = np.rint(math.exp(log_states)), 1.0, 1.0, 0.0
        for k in range(rows):
            term *= (rows - k) * (states - 1 + k) / (rows * (k + 1.0))
            total += term
            if term < total * 1e-18:
                break
            if total > 1e200:
                term, log_scale, total = term / total, log_scale + math.log(total), 1.0
        memo.sizes[slot], memo.regrets[slot] = log_states, log_scale + math.log(total)
    return float(memo.regrets[slot])


@counting
def _slot(key: float) -> np.uint64:
    return (np.float64(key).view(np.uint64) * _HASH) >> np.uint64(64 - _SLOT_BITS)
