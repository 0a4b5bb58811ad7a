"""The scores of given families, for ``bayesnet.score``, ``local_score`` and ``held_out_log_likelihood``.

Each is computed from the cells that occur, so time and memory follow the rows, however many configurations
the parents have. The formulas are the kernels that the searches use too.
"""

import math
from collections.abc import Sequence

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.core.bayesnet.arcs import Parents
from twinbench.core.bayesnet.settings import MIXTURE_SIZES, Scoring
from twinbench.core.bayesnet.table import Table
from twinbench.core.bayesnet.twin import Family, Group
from twinbench.impl.bayesnet.counting.contingency import SparseCounts, each_table
from twinbench.impl.bayesnet.counting.row_partition import Counts
from twinbench.impl.bayesnet.scores.formulas import family_score, formula_of
from twinbench.impl.bayesnet.scores.log_gamma import sum_uncached_terms, thread_term_cache
from twinbench.impl.bayesnet.scores.mixture import (
    fill_likelihoods,
    fill_priors,
    new_priors,
    score_of_likelihoods,
)

_PENALISED_KINDS = ("aic", "bic", "qnml")


def local_scores(table: Table, families: Sequence[Family], scoring: Scoring) -> list[float]:
    """Return each family's score. Spread cells are kept together by their parents, if they have any."""
    groups = [(parents + child, len(parents) or None) for child, parents in families]
    return each_table(
        lambda place, joint: _local_score(table, *families[place], scoring, joint), table, groups
    )


def _local_score(table: Table, child: Group, parents: Group, scoring: Scoring, joint: SparseCounts) -> float:
    # What belongs to the whole family is left to the first rank: a lone configuration, and a penalty.
    is_first, cells = joint.ranks.rank == 0, joint.counts.astype(np.int32)
    sizes = joint.margin(range(len(parents)))[0] if parents else [table.rows] * is_first
    configurations = np.array(sizes, np.int32)
    if scoring.kind == "bdm":
        return _mixture_score(table, joint, cells, configurations)
    log_q, log_r = log_states(table, parents), log_states(table, child)
    if scoring.kind == "bds":  # It is BDeu, with the configurations that occur on all ranks in place of q.
        scoring, log_q = Scoring("bdeu", scoring.ess), math.log(joint.ranks.total(len(configurations)))
    elif scoring.kind in _PENALISED_KINDS and not is_first:
        scoring = Scoring("loglik")
    formula = formula_of(scoring, table.rows)
    return joint.sum(family_score(formula, thread_term_cache(), cells, configurations, log_q, log_r))


def _mixture_score(table: Table, joint: SparseCounts, cells: Counts, configurations: Counts) -> float:
    ranks, likelihoods = joint.ranks, np.empty(len(MIXTURE_SIZES))
    occurring = np.unique(ranks.concatenate(np.unique(joint.codes[-1])))
    states, width = np.searchsorted(occurring, joint.codes[-1]).astype(np.int32), len(occurring)
    totals, priors = (
        ranks.sum(np.bincount(states, cells, width).astype(np.int32)),
        new_priors(width, table.rows, 1),
    )
    fill_priors(priors, 0, totals, np.arange(width, dtype=np.int32), width)
    fill_likelihoods(priors, cells, states, configurations, likelihoods)
    return score_of_likelihoods(priors, ranks.sum(likelihoods), ranks.total(len(configurations)))


def dirichlet_scores(table: Table, families: Sequence[Family], alphas: Sequence[Floats]) -> list[float]:
    """Return each family's BD. If its parameters have only one row, that serves all configurations."""

    def score(place: int, joint: SparseCounts) -> float:
        parents, alpha = families[place][1], alphas[place]
        configurations, indices = joint.margin(range(len(parents)))
        rows = _rows_of_alpha(table, parents if len(alpha) > 1 else (), joint.codes)
        sums = np.empty(len(configurations))
        sums[indices] = alpha.sum(axis=1)[rows]
        of_cells = sum_uncached_terms(alpha[rows, joint.codes[-1]], joint.counts)
        return joint.sum(of_cells - sum_uncached_terms(sums, configurations))

    return each_table(score, table, [(parents + child, len(parents)) for child, parents in families])


def held_out_log_likelihood(table: Table, dag: Parents, ess: float) -> float:
    """Return the sum of ln P over the rows whose last variable is 1, under the posterior of the others."""

    def of_family(child: int, joint: SparseCounts) -> float:
        held_out, size = joint.codes[-1] == 1, len(dag[child])
        fitted = joint._replace(counts=np.where(held_out, 0, joint.counts))
        log_prior = math.log(ess) - log_states(table, dag[child])
        with np.errstate(divide="ignore"):
            cells, configurations = (
                np.log(counts[indices[held_out]])
                for counts, indices in map(fitted.margin, (range(size + 1), range(size)))
            )
        cells = np.logaddexp(cells, log_prior - log_states(table, (child,)))
        return joint.sum(joint.counts[held_out] * (cells - np.logaddexp(configurations, log_prior)))

    groups = [((*parents, child, len(dag)), len(parents)) for child, parents in enumerate(dag)]
    return math.fsum(each_table(of_family, table, groups))


def log_states(table: Table, variables: Group) -> float:
    """Return the logarithm of the number of declared configurations of `variables`."""
    return math.log(math.prod(table.states[list(variables)].tolist()))


def _rows_of_alpha(table: Table, parents: Group, codes: Ints) -> Ints:
    """Return each cell's index among the declared configurations of `parents`, which lead `codes`."""
    states = table.states[list(parents)]
    rows: Ints = states.prod() // states.cumprod() @ codes[: len(parents)]
    return rows
