"""Scores from counts.

Each score is a sum of one term over the cells, less the sum of a term over the parents' configurations. The
term is ln [Γ(α + n) / Γ(α)] or n ln n. A search meets the same few α again and again, so the terms of small
counts come from a table for each; larger ones take one logarithm, in Stirling's series.
"""

import math
import threading
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Floats
from twinbench.core.bayesnet.settings import COUNTED_KINDS, Scoring
from twinbench.impl.bayesnet.cells import Counts, counting
from twinbench.impl.bits import lowest_bit
from twinbench.impl.kernels import kernel

BDEU, LOGLIK, AIC, BIC, QNML, BDS, K2 = map(
    COUNTED_KINDS.index, ("bdeu", "loglik", "aic", "bic", "qnml", "bds", "k2")
)

N_LOG_N = math.inf
"""In place of ln α, asks for the term n ln n."""

_SMALL = 128
"""Counts below this are looked up. From here on, two terms of Stirling's series are exact to 1e-13."""

_ALPHA, _KEY = _SMALL + 1, _SMALL + 2
"""After the terms in a row of the memo come α, and the ln α that the row is for."""

_LARGE_ALPHA = 1e3
"""From here on, a plain difference of two lnΓ would lose digits."""

_SLOT_BITS = 9
_HASH = np.uint64(0x9E3779B97F4A7C15)

_LOG_COUNTLESS = 100.0
"""With more than e^100 states no two rows share one by chance, and the regret is N ln K to the last digit."""


class Memo(NamedTuple):
    """Direct-mapped caches, of the terms for each ln α and of the regret for each ln K."""

    terms: Floats
    regrets: Floats
    """Rows of (ln K, N, regret)."""


class Rule(NamedTuple):
    """A `Scoring` for kernels."""

    kind: int
    log_ess: float
    penalty: float
    rows: int


class _Memos(threading.local):
    def __init__(self) -> None:
        self.memo = Memo(np.full((2**_SLOT_BITS, _KEY + 1), np.nan), np.full((2**_SLOT_BITS, 3), np.nan))


MEMOS = _Memos()
"""Each thread's memo, of half a megabyte. What it holds depends on no table, so it serves all calls."""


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


@kernel(_nrt=False, inline="always")
def sum_terms(memo: Memo, counts: Counts, log_alpha: float) -> float:
    """The sum over `counts` of ln [Γ(α + n) / Γ(α)], or of n ln n."""
    return _sum_terms(memo.terms[_slot(log_alpha)], counts, log_alpha)


@counting
def _sum_terms(terms: Floats, counts: Counts, log_alpha: float) -> float:
    if terms[_KEY] != log_alpha:
        _tabulate_terms(terms, log_alpha)
    total, alpha = 0.0, terms[_ALPHA]
    for start in range(
        0, len(counts), 64
    ):  # Large counts are marked, since a branch on each would be mispredicted.
        part, large = counts[start : start + 64], np.uint64(0)
        for place in range(len(part)):
            total += terms[np.uint32(min(part[place], _SMALL))]
            large |= np.uint64(part[place] >= _SMALL) << np.uint64(place)
        while large:
            count = part[np.uint64(lowest_bit(large))]
            large &= large - np.uint64(1)
            if alpha < _LARGE_ALPHA:
                total += _stirling(alpha + count)
            elif log_alpha == N_LOG_N:
                total += count * math.log(count)
            else:
                total += _stirling_rise(alpha + _SMALL, count - _SMALL)
    return total


@counting
def _tabulate_terms(terms: Floats, log_alpha: float) -> None:
    """The entry `_SMALL` becomes the part of a large count's term that does not depend on the count."""
    alpha = math.exp(log_alpha)
    terms[0], terms[_ALPHA], terms[_KEY] = 0.0, alpha, log_alpha
    for n in range(1, _SMALL + 1):
        if log_alpha == N_LOG_N:
            terms[n] = n * math.log(n) * (n < _SMALL)
        else:
            terms[n] = terms[n - 1] + (math.log(alpha + (n - 1)) if n > 1 else log_alpha)
    if alpha < _LARGE_ALPHA:
        terms[_SMALL] -= _stirling(alpha + _SMALL)


@counting
def rising(alphas: Floats, counts: NDArray[np.int64]) -> float:
    """The sum of ln [Γ(α + n) / Γ(α)], where each count has its own α."""
    total = 0.0
    for cell in range(len(counts)):
        head = min(counts[cell], _SMALL)
        for n in range(head):
            total += math.log(alphas[cell] + n)
        total += _stirling_rise(alphas[cell] + head, counts[cell] - head)
    return total


@counting
def _stirling(x: float) -> float:
    """lnΓ(x), less a constant."""
    return (x - 0.5) * math.log(x) - x + _stirling_tail(x)


@counting
def _stirling_rise(start: float, steps: int) -> float:
    """lnΓ(start + steps) − lnΓ(start), in a form that keeps its digits when `start` is huge."""
    end = start + steps
    leading = (end - 0.5) * math.log1p(steps / start) + steps * (math.log(start) - 1)
    return leading + (_stirling_tail(end) - _stirling_tail(start))


@counting
def _stirling_tail(x: float) -> float:
    inverse = 1 / x
    return inverse * (1 / 12 - inverse * inverse * (1 / 360))


@counting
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


@counting
def _slot(key: float) -> np.uint64:
    return (np.float64(key).view(np.uint64) * _HASH) >> np.uint64(64 - _SLOT_BITS)
