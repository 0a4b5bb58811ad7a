"""The scores of a family, as they are defined."""

import functools
import math
from collections.abc import Callable

import numpy as np
from scipy.special import betaln, gammaln, logsumexp

from twinbench.core.arrays import Floats, Ints
from twinbench.core.bayesnet.settings import MIXTURE_SIZES, MIXTURE_TILTS, Scoring
from twinbench.core.bayesnet.table import Table
from twinbench.core.bayesnet.twin import Group
from twinbench.reference.bayesnet.counts import alike, counts, representatives, table_rows

FamilyScore = Callable[[int, frozenset[int]], float]


def local_score(table: Table, child: Group, parents: Group, scoring: Scoring) -> float:
    """A family's score. Configurations and cells that never occur add nothing, so they are left out."""
    n_jk, n_j = counts(table, parents + child), counts(table, parents)
    r, q = math.prod(table.states[list(child)].tolist()), math.prod(table.states[list(parents)].tolist())
    if scoring.kind in ("bdeu", "bds", "k2"):
        return uniform_prior_score(n_jk, n_j, r, q, scoring)
    if scoring.kind == "bdm":
        n_k_of_cell = alike(table, child)[representatives(table, parents + child)]
        return _mixture(n_jk, n_j, counts(table, child), n_k_of_cell)
    loglik = float(np.log(alike(table, parents + child) / alike(table, parents)).sum())
    if scoring.kind == "loglik":
        return loglik
    if scoring.kind == "qnml":
        return loglik - (_regret(q * r, table.rows) - _regret(q, table.rows))
    charge = 1.0 if scoring.kind == "aic" else math.log(table.rows) / 2
    parameters = q * (r - 1)
    return loglik - (charge * parameters if parameters < 1e308 else math.inf if charge else 0.0)


def uniform_prior_score(n_jk: Ints, n_j: Ints, r: int, q: int, scoring: Scoring) -> float:
    """BDeu, BDs or K2, from the counts of the cells and the configurations that occur."""
    log_alpha_j = log_prior_size(scoring, r, q, len(n_j))
    return _log_rising(log_alpha_j - math.log(r), n_jk) - _log_rising(log_alpha_j, n_j)


def _mixture(n_jk: Ints, n_j: Ints, n_k: Ints, n_k_of_cell: Ints) -> float:
    """``bdm``: the mean of eight BD likelihoods, each charged for what its prior knows of the child's counts.

    Repeated in many configurations, a prior can predict those counts better than the family without parents
    does, though the parents tell nothing. The charge is that advantage, at its largest: the configurations
    are taken to be equal, which gives the counts their least variance, and the prior to have their mean.
    """
    n, q = n_k.sum(keepdims=True), len(n_j)
    priors = [
        (size, n_k**tilt / np.sum(n_k**tilt), n_k_of_cell**tilt / np.sum(n_k**tilt))
        for size, tilt in zip(MIXTURE_SIZES, MIXTURE_TILTS, strict=True)
    ]
    without = [_log_rising(np.log(a * m_k), n_k) - _log_rising(math.log(a), n) for a, m_k, _ in priors]
    alone, scores = float(logsumexp(without, b=1 / len(priors))), []
    if q == 1:
        return alone
    for a, m_k, m_k_of_cell in priors:
        bd = _log_rising(np.log(a * m_k_of_cell), n_jk) - _log_rising(math.log(a), n_j)
        pooled = (a + 1) * q * (n - 1) / np.maximum(n - q, 1) - 1  # One prior with the variance of q.
        scores.append(bd - max(0.0, _centred(pooled * m_k, n_k) - _centred(pooled, n) - alone))
    return float(logsumexp(scores, b=1 / len(priors)))


def _centred(alpha: Floats, n: Ints) -> float:
    """Σ ln [n! P(n)], where P is the negative binomial distribution of shape α and mean n."""
    return _log_rising(np.log(alpha), n) - float(alpha @ np.log1p(n / alpha) + n @ np.log1p(alpha / n))


def log_prior_size(scoring: Scoring, r: int, q: int, q_seen: int) -> float:
    """ln α_j. It is a log since q, and so 1 / α_j, may pass the range of floats."""
    if scoring.kind == "k2":
        return math.log(r)
    return math.log(scoring.ess) - math.log(q if scoring.kind == "bdeu" else q_seen)


def dirichlet_score(table: Table, child: int, parents: Group, alpha: Floats) -> float:
    """BD with the parameters `alpha`, whose one row serves all configurations if it has no more."""
    j = table_rows(table.codes, table.states, parents if len(alpha) > 1 else ())
    family = (*parents, child)
    alpha_jk = alpha[j, table.codes[child]][representatives(table, family)]
    alpha_j = alpha.sum(axis=1)[j][representatives(table, parents)]
    if not alpha_jk.all():
        return -math.inf
    n_jk, n_j = counts(table, family), counts(table, parents)
    return _log_rising(np.log(alpha_jk), n_jk) - _log_rising(np.log(alpha_j), n_j)


def family_score(table: Table, scoring: Scoring) -> FamilyScore:
    """The score that a search maximises, as a cached function of a child and its parents."""

    @functools.cache
    def score(child: int, parents: frozenset[int]) -> float:
        fit = local_score(table, (child,), tuple(sorted(parents)), scoring)
        return fit - scoring.penalty * len(parents)

    return score


def _log_rising(log_alpha: float | Floats, n: Ints) -> float:
    """Σ lnΓ(α + n) − lnΓ(α), through the beta function, which keeps its digits when α is huge or tiny."""
    alpha = np.exp(log_alpha)
    return float(np.sum(log_alpha - np.log(alpha + n) + gammaln(n) - betaln(alpha + 1, n)))


@functools.lru_cache(maxsize=1024)
def _regret(states: int, rows: int) -> float:
    """ln of the multinomial NML normaliser: Σ_k N (N − 1) ... (N − k + 1) / N^k × C(K + k − 2, k)."""
    if states == 1:
        return 0.0
    k = np.arange(rows)
    log_ratios = np.log((rows - k) / rows / (k + 1)) + math.log(states - 1) + np.log1p(k * (1 / (states - 1)))
    return float(logsumexp([0.0, *np.cumsum(log_ratios)]))
