"""Scores and measures of information for one family, from the cells that occur."""

import math

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.core.bayesnet.permutations import Association, Margin, state_weights
from twinbench.core.bayesnet.settings import Scoring
from twinbench.core.bayesnet.table import Table
from twinbench.core.bayesnet.twin import Group
from twinbench.core.ranks import Ranks
from twinbench.impl.bayesnet.joint import count_all, count_joint
from twinbench.impl.bayesnet.mixture import fill_priors, mixture_score, new_priors
from twinbench.impl.bayesnet.terms import MEMOS, family_score, new_rule, rising


def local_score(table: Table, child: Group, parents: Group, scoring: Scoring, ranks: Ranks) -> float:
    """A family's score."""
    joint = count_joint(table, parents + child, ranks)
    configurations, _ = joint.margin(range(len(parents)))
    counts = joint.counts.astype(np.int32), configurations.astype(np.int32)
    if scoring.kind == "bdm":
        totals, numbers = joint.margin([len(parents)])
        priors, states = new_priors(len(totals), table.rows, 1), numbers.astype(np.int32)
        fill_priors(priors, 0, counts[0], states, len(totals))
        return mixture_score(priors, counts[0], states, counts[1], -math.inf)
    sizes = _log_states(table, parents), _log_states(table, child)
    return family_score(new_rule(scoring, table.rows), MEMOS.memo, *counts, *sizes)


def dirichlet_score(table: Table, child: int, parents: Group, alpha: Floats, ranks: Ranks) -> float:
    """BD with the parameters `alpha`, whose one row serves all configurations if it has no more."""
    joint = count_joint(table, (*parents, child), ranks)
    configurations, numbers = joint.margin(range(len(parents)))
    rows = _table_rows(table, parents if len(alpha) > 1 else (), joint.codes)
    sums = np.empty(len(configurations))
    sums[numbers] = alpha.sum(axis=1)[rows]
    return rising(alpha[rows, joint.codes[-1]], joint.counts) - rising(sums, configurations)


def fit(table: Table, child: int, parents: Group, ess: float) -> Floats:
    """The posterior mean of a family's table."""
    counts = count_all(table, (*parents, child), table.states, Ranks()).reshape(-1, table.states[child])
    totals = counts.sum(axis=1, keepdims=True) + ess / len(counts)
    means = np.full(counts.shape, 1 / counts.shape[1])
    np.divide(counts + ess / counts.size, totals, out=means, where=totals >= 1)
    return means


def entropy(table: Table, variables: Group, given: Group) -> float:
    """Empirical conditional entropy."""
    joint = count_joint(table, given + variables, Ranks())
    configurations, numbers = joint.margin(range(len(given)))
    return float(np.sum(joint.counts * np.log(configurations[numbers] / joint.counts))) / table.rows


def information(table: Table, x: Group, y: Group, given: Group) -> float:
    """Empirical conditional mutual information."""
    counts, excess = _excess(table, x, y, given)
    return float(np.sum(counts * np.log1p(excess))) / table.rows


def pearson(table: Table, x: Group, y: Group, given: Group) -> float:
    """Pearson's statistic, as Σ O (O / E − 1), to which empty cells add nothing."""
    counts, excess = _excess(table, x, y, given)
    return float(np.sum(counts * excess))


def association(table: Table, x: Group, y: Group, given: Group) -> Association:
    """Σ w_x w_y (O − E)², as Σ w_x w_y E² over all cells, and what the cells that occur change in that."""
    joint, start, stop = count_joint(table, x + given + y, Ranks()), len(x), len(x + given)
    rows, configurations = joint.margin(range(start, stop))

    def side(places: range) -> tuple[Margin, Ints, Floats, Floats]:
        """The margin; its count and its weight for each cell; and Σ w × count² in each configuration."""
        counts, numbers = joint.margin(places)
        margin = Margin(counts, np.empty_like(counts))
        margin.configurations[numbers] = configurations
        weights = state_weights(counts, rows[margin.configurations])
        return margin, counts[numbers], weights[numbers], margin.sum(weights * counts)

    first, n_x, w_x, x_squares = side(range(stop))
    second, n_y, w_y, y_squares = side(range(start, stop + len(y)))
    weights, observed, expected = w_x * w_y, joint.counts, n_x * n_y / rows[configurations]
    statistic = np.sum(x_squares * y_squares / rows**2) + np.sum(
        weights * observed * (observed - 2 * expected)
    )
    steps = (weights * (2 * (observed - expected) - 1))[expected < 1]
    return Association(float(statistic), float(steps.max(initial=0)), first, second)


def expected_entropy(table: Table, child: int, parents: Group, scoring: Scoring, exact: bool) -> float:
    """Posterior expected entropy. The empty cells of a configuration are alike, and go together."""
    from scipy.special import digamma, entr

    joint = count_joint(table, (*parents, child), Ranks())
    configurations, numbers = joint.margin(range(len(parents)))
    r, shared_by = int(table.states[child]), math.exp(-_log_states(table, parents))
    size = {"k2": r, "bdeu": scoring.ess * shared_by, "bds": scoring.ess / len(configurations)}[scoring.kind]
    a, a_seen, a_empty = configurations + size, joint.counts + size / r, size / r
    empty = r - np.bincount(numbers)
    if exact:
        weighted = np.bincount(numbers, a_seen * digamma(a_seen + 1)) + empty * a_empty * digamma(a_empty + 1)
        return float(np.sum(digamma(a + 1) - weighted / a))
    return float(entr(a_seen / a[numbers]).sum() + np.sum(empty * entr(a_empty / a) - (r - 1) / (2 * a)))


def _excess(table: Table, x: Group, y: Group, given: Group) -> tuple[Ints, Floats]:
    """O and O / E − 1 for each cell that occurs. The difference is taken in integers, and loses no digit."""
    joint = count_joint(table, x + given + y, Ranks())

    def totals(start: int, stop: int) -> Ints:
        counts, numbers = joint.margin(range(start, stop))
        return counts[numbers]

    start, stop = len(x), len(x + given)
    expected = totals(0, stop) * totals(start, stop + len(y))
    return joint.counts, (joint.counts * totals(start, stop) - expected) / expected


def _log_states(table: Table, variables: Group) -> float:
    return math.log(math.prod(table.states[list(variables)].tolist()))


def _table_rows(table: Table, parents: Group, codes: Ints) -> Ints:
    """The row of each cell in a table over all declared configurations, given that `parents` lead `codes`."""
    states = table.states[list(parents)]
    rows: Ints = states.prod() // states.cumprod() @ codes[: len(parents)]
    return rows
