"""The Kullback–Leibler divergence: the mean under p of ln p − ln q."""

import math

import numpy as np
from scipy.special import xlogy

from twinbench.core.bayesnet.network import Model
from twinbench.core.bayesnet.results import Divergence
from twinbench.reference.bayesnet.networks import log_probabilities, marginal, sample


def kl(p: Model, q: Model, samples: int, seed: int) -> Divergence:
    """The exact mean if every family is tractable, and else the mean over a sample."""
    if (own := _expected_log(p, p)) is not None and (cross := _expected_log(p, q)) is not None:
        return Divergence(max(0.0, own - cross))
    codes = sample(p, samples, seed)
    ratios = log_probabilities(p, codes) - log_probabilities(q, codes)
    if np.isinf(ratios).any() or _rules_out(p, q, samples, seed):
        return Divergence(math.inf)
    return Divergence(ratios.mean(), math.sqrt(ratios.var(ddof=1) / samples))


def _expected_log(p: Model, q: Model) -> float | None:
    """The mean of ln q under p, which is a sum over the families of q; or None if one is intractable."""
    terms = []
    for child in range(len(q.tables)):
        if (term := _family_term(p, q, child)) is None:
            return None
        terms.append(term)
    return math.fsum(terms)


def _family_term(p: Model, q: Model, child: int) -> float | None:
    joint = marginal(p, (*q.parents[child], child))
    return None if joint is None else float(xlogy(joint, q.factor(child)).sum())


def _rules_out(p: Model, q: Model, samples: int, seed: int) -> bool:
    """Whether q gives probability 0 to a row that p allows, however seldom.

    That depends only on which states p allows, so they are made equally likely.
    """
    even = Model(p.parents, tuple((table > 0) / (table > 0).sum(axis=1, keepdims=True) for table in p.tables))
    terms = [_family_term(even, q, child) for child, table in enumerate(q.tables) if not table.all()]
    if None in terms:
        terms.append(log_probabilities(q, sample(even, samples, seed)).min())
    return -math.inf in terms
