"""Entropy, information and Pearson's statistic, as means over the rows."""

import math

import numpy as np
from scipy.special import digamma, entr

from twinbench.core.bayesnet.settings import Scoring
from twinbench.core.bayesnet.table import Table
from twinbench.core.bayesnet.twin import Group
from twinbench.reference.bayesnet.counts import alike, configurations
from twinbench.reference.bayesnet.scores import log_prior_size


def entropy(table: Table, variables: Group, given: Group) -> float:
    """The mean of −ln P(variables | given)."""
    return float(np.log(alike(table, given) / alike(table, given + variables)).mean())


def information(table: Table, x: Group, y: Group, given: Group) -> float:
    """The mean of ln [P(x, y, z) P(z) / (P(x, z) P(y, z))]."""
    return float(np.log(_observed_over_expected(table, x, y, given)).mean())


def pearson(table: Table, x: Group, y: Group, given: Group) -> float:
    """Σ (O − E)² / E, which is Σ O (O / E − 1), since O and E have the same sum."""
    return float(np.sum(_observed_over_expected(table, x, y, given) - 1))


def _observed_over_expected(table: Table, x: Group, y: Group, z: Group) -> np.ndarray:
    ratio: np.ndarray = (
        alike(table, z + x + y) * alike(table, z) / (alike(table, z + x) * alike(table, z + y))
    )
    return ratio


def expected_entropy(table: Table, child: int, parents: Group, scoring: Scoring, exact: bool) -> float:
    """The mean entropy under each posterior Dirichlet, summed over the configurations that occur."""
    j = configurations(table, parents)
    r, q = int(table.states[child]), math.prod(table.states[list(parents)].tolist())
    a_k = np.full((j.max() + 1, r), math.exp(log_prior_size(scoring, r, q, j.max() + 1)) / r)
    np.add.at(a_k, (j, table.codes[child]), 1)
    a = a_k.sum(axis=1, keepdims=True)
    if exact:
        return float(digamma(a + 1).sum() - (a_k / a * digamma(a_k + 1)).sum())
    return float(entr(a_k / a).sum() - ((r - 1) / (2 * a)).sum())
