"""Scores from counts.

Each score is a sum of one term over the cells, less the sum of a term over the parents' configurations. The
term is ln [Γ(α + n) / Γ(α)] or n ln n. A search meets the same few α again and again, so each has a
table of the terms met so far. A new one takes one logarithm, in Stirling's series.
"""

import math
import threading
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Floats
from twinbench.core.bayesnet.settings import COUNTED_KINDS, Scoring
from twinbench.impl.bayesnet.cells import Counts
from twinbench.impl.jit.decorators import force_inlined, jit_only, py_callable
from twinbench.impl.jit.structs import Struct

BDEU, AIC, BIC, QNML, BDS, K2 = map(COUNTED_KINDS.index, ("bdeu", "aic", "bic", "qnml", "bds", "k2"))

N_LOG_N = math.inf
"""In place of ln α, asks for the term n ln n."""

SMALL = 128
"""Terms of smaller counts are sums of logarithms. From here on, two terms of Stirling's series give 1e-13."""

_KEPT = 4088
"""Terms of larger counts are not kept: counting so many rows takes longer than a logarithm."""

_KEY, _ALPHA, _OFFSET, _LENGTH, _TERMS = range(5)
"""A row of the memo has ln α, α, the part of a large count's term that does not depend on the count, the
number of terms that follow, and those terms, each NaN until it is met."""

_LARGE_ALPHA = 1e3
"""From here on, a plain difference of two lnΓ would lose digits."""

_SLOT_BITS = 8
_HASH = np.uint64(0x9E3779B97F4A7C15)

_LOG_COUNTLESS = 100.0
"""With more than e^100 states no two rows share one by chance, and the regret is N ln K to the last digit."""


@dataclass(frozen=True)
class Memo(Struct):
    """Direct-mapped caches, of the terms for each ln α and of the regret for each ln K."""

    terms: Floats
    regrets: Floats
    """Rows of (ln K, N, regret)."""


@dataclass(frozen=True)
class Rule(Struct):
    """A `Scoring` for kernels."""

    kind: int
    log_ess: float
    penalty: float
    rows: int


class _Memos(threading.local):
    def __init__(self) -> None:
        self.memo = Memo(np.empty((2**_SLOT_BITS, _TERMS + _KEPT)), np.full((2**_SLOT_BITS, 3), np.nan))
        self.memo.terms[:, _KEY] = np.nan


MEMOS = _Memos()
"""Each thread's memo, of 8 MB. What it holds depends on no table, so it serves all calls."""


@lru_cache
def new_rule(scoring: Scoring, rows: int) -> Rule:
    return Rule(COUNTED_KINDS.index(scoring.kind), math.log(scoring.ess), float(scoring.penalty), rows)


@py_callable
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


@force_inlined
def sum_terms(memo: Memo, counts: Counts, log_alpha: float) -> float:
    """The sum over `counts` of ln [Γ(α + n) / Γ(α)], or of n ln n."""
    terms = memo.terms[_slot(log_alpha)]
    if terms[_KEY] != log_alpha:
        _start_terms(terms, log_alpha)
    one, other, length = 0.0, 0.0, int(terms[_LENGTH])
    for place in range(len(counts)):
        count = counts[place]
        term = terms[np.uint64(_TERMS + count)] if count < length else np.nan
        if np.isnan(term):
            term, length = _new_term(terms, count), int(terms[_LENGTH])
        one, other = other, one + term  # Two sums, so that an addition need not wait for the last.
    return one + other


@jit_only
def _start_terms(terms: Floats, log_alpha: float) -> None:
    alpha, total = math.exp(log_alpha), 0.0
    for n in range(SMALL):
        terms[_TERMS + n] = total
        if log_alpha == N_LOG_N:
            total = (n + 1) * math.log(n + 1)
        else:
            total += math.log(alpha + n) if n else log_alpha
    terms[_KEY], terms[_ALPHA], terms[_LENGTH] = log_alpha, alpha, SMALL
    terms[_OFFSET] = total - (_stirling(alpha + SMALL) if alpha < _LARGE_ALPHA else 0.0)


@jit_only
def _new_term(terms: Floats, count: int) -> float:
    if terms[_ALPHA] < _LARGE_ALPHA:
        term = terms[_OFFSET] + _stirling(terms[_ALPHA] + count)
    elif terms[_KEY] == N_LOG_N:
        term = count * math.log(count)
    else:
        term = terms[_OFFSET] + _stirling_rise(terms[_ALPHA] + SMALL, count - SMALL)
    if count < _KEPT:
        for unmet in range(int(terms[_LENGTH]), count):
            terms[np.uint64(_TERMS + unmet)] = np.nan
        terms[_TERMS + count], terms[_LENGTH] = term, max(terms[_LENGTH], count + 1)
    return float(term)


@py_callable
def rising(alphas: Floats, counts: NDArray[np.int64]) -> float:
    """The sum of ln [Γ(α + n) / Γ(α)], where each count has its own α."""
    total = 0.0
    for cell in range(len(counts)):
        head = min(counts[cell], SMALL)
        for n in range(head):
            total += math.log(alphas[cell] + n)
        total += _stirling_rise(alphas[cell] + head, counts[cell] - head)
    return total


@jit_only
def stirling_error(x: float) -> float:
    """lnΓ(x) − (x − ½) ln x + x − ½ ln 2π."""
    if x >= SMALL:
        return _stirling_tail(x)
    return math.lgamma(x) - (x - 0.5) * math.log(x) + x - math.log(math.tau) / 2


@jit_only
def _stirling(x: float) -> float:
    """lnΓ(x), less a constant."""
    return (x - 0.5) * math.log(x) - x + _stirling_tail(x)


@jit_only
def _stirling_rise(start: float, steps: int) -> float:
    """lnΓ(start + steps) − lnΓ(start), in a form that keeps its digits when `start` is huge."""
    end = start + steps
    leading = (end - 0.5) * math.log1p(steps / start) + steps * (math.log(start) - 1)
    return leading + (_stirling_tail(end) - _stirling_tail(start))


@jit_only
def _stirling_tail(x: float) -> float:
    inverse = 1 / x
    return inverse * (1 / 12 - inverse * inverse * (1 / 360))


@jit_only
def _regret(memo: Memo, log_states: float, rows: int) -> float:
    """ln of the multinomial NML normaliser, by the series of Mononen and Myllymäki (2008)."""
    slot = memo.regrets[_slot(log_states)]
    if log_states > _LOG_COUNTLESS:
        return rows * log_states
    if slot[0] != log_states or slot[1] != rows:
        states, term, total, log_scale = np.rint(math.exp(log_states)), 1.0, 1.0, 0.0
        for k in range(rows):
            term *= (rows - k) * (states - 1 + k) / (rows * (k + 1.0))
            total += term
            if term < total * 1e-18:
                break
            if total > 1e200:
                term, log_scale, total = term / total, log_scale + math.log(total), 1.0
        slot[0], slot[1], slot[2] = log_states, rows, log_scale + math.log(total)
    return float(slot[2])


@jit_only
def _slot(key: float) -> np.uint64:
    return (np.float64(key).view(np.uint64) * _HASH) >> np.uint64(64 - _SLOT_BITS)
