"""Entropy, mutual information and Pearson's statistic.

Each is a sum over the cells that occur. The rows are counted once, and the margins come from those counts.
"""

import math

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.core.bayesnet.settings import Scoring
from twinbench.core.bayesnet.table import Table
from twinbench.core.bayesnet.twin import Group
from twinbench.impl.bayesnet.counting.contingency import SparseCounts, sparse_counts
from twinbench.impl.bayesnet.scores.single_family import log_states


def entropy(table: Table, variables: Group, given: Group) -> float:
    """Return the empirical conditional entropy."""
    joint = sparse_counts(table, given + variables)
    return joint.sum(joint.counts * np.log(joint.totals(range(len(given))) / joint.counts)) / table.rows


def information(table: Table, x: Group, y: Group, given: Group) -> float:
    """Return the empirical conditional mutual information."""
    joint, excess = _excess(table, x, y, given)
    return joint.sum(joint.counts * np.log1p(excess)) / table.rows


def pearson(table: Table, x: Group, y: Group, given: Group) -> float:
    """Return Pearson's statistic as Σ O (O / E − 1), to which empty cells add nothing."""
    joint, excess = _excess(table, x, y, given)
    return joint.sum(joint.counts * excess)


def expected_entropy(table: Table, child: int, parents: Group, scoring: Scoring, exact: bool) -> float:
    """Return the posterior expected entropy. A configuration's empty cells are summed as one term."""
    from scipy.special import digamma, entr

    joint = sparse_counts(table, (*parents, child), len(parents))
    configurations, indices = joint.margin(range(len(parents)))
    r, one_in_q = int(table.states[child]), math.exp(-log_states(table, parents))
    seen = joint.ranks.total(len(configurations))
    size = {"k2": r, "bdeu": scoring.ess * one_in_q, "bds": scoring.ess / seen}[scoring.kind]
    a, a_seen, a_empty = configurations + size, joint.counts + size / r, size / r
    empty = r - np.bincount(indices)
    if exact:
        weighted = np.bincount(indices, a_seen * digamma(a_seen + 1)) + empty * a_empty * digamma(a_empty + 1)
        return joint.sum(digamma(a + 1) - weighted / a)
    return joint.sum(entr(a_seen / a[indices]).sum() + np.sum(empty * entr(a_empty / a) - (r - 1) / (2 * a)))


def _excess(table: Table, x: Group, y: Group, given: Group) -> tuple[SparseCounts, Floats]:
    """Return the cells that occur, and O / E − 1 for each. Subtracting integers loses no digit."""
    joint, start, stop = sparse_counts(table, x + given + y), len(x), len(x + given)
    expected = joint.totals(range(stop)) * joint.totals(range(start, stop + len(y)))
    return joint, (joint.counts * joint.totals(range(start, stop)) - expected) / expected
