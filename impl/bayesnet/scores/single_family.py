"""The score of one family, for ``bayesnet.score`` and ``local_score``.

It is computed from the cells that occur, so time and memory follow the rows, however many configurations the
parents have. The formulas are the kernels that the searches use too.
"""

import math

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.core.bayesnet.settings import Scoring
from twinbench.core.bayesnet.table import Table
from twinbench.core.bayesnet.twin import Group
from twinbench.core.ranks import Ranks
from twinbench.impl.bayesnet.counting.contingency import sparse_counts
from twinbench.impl.bayesnet.scores.formulas import family_score, formula_of
from twinbench.impl.bayesnet.scores.log_gamma import sum_uncached_terms, thread_term_cache
from twinbench.impl.bayesnet.scores.mixture import fill_priors, mixture_score, new_priors


def local_score(table: Table, child: Group, parents: Group, scoring: Scoring, ranks: Ranks) -> float:
    """Return a family's score."""
    joint = sparse_counts(table, parents + child, ranks)
    cells, configurations = (
        joint.counts.astype(np.int32),
        joint.margin(range(len(parents)))[0].astype(np.int32),
    )
    if scoring.kind == "bdm":
        totals, indices = joint.margin([len(parents)])
        priors, states = new_priors(len(totals), table.rows, 1), indices.astype(np.int32)
        fill_priors(priors, 0, cells, states, len(totals))
        return mixture_score(priors, cells, states, configurations)
    log_q, log_r = log_states(table, parents), log_states(table, child)
    formula = formula_of(scoring, table.rows)
    return family_score(formula, thread_term_cache(), cells, configurations, log_q, log_r)


def dirichlet_score(table: Table, child: int, parents: Group, alpha: Floats, ranks: Ranks) -> float:
    """Return BD with the parameters `alpha`. If that has only one row, it serves all configurations."""
    joint = sparse_counts(table, (*parents, child), ranks)
    configurations, indices = joint.margin(range(len(parents)))
    rows = _rows_of_alpha(table, parents if len(alpha) > 1 else (), joint.codes)
    sums = np.empty(len(configurations))
    sums[indices] = alpha.sum(axis=1)[rows]
    of_cells = sum_uncached_terms(alpha[rows, joint.codes[-1]], joint.counts)
    return of_cells - sum_uncached_terms(sums, configurations)


def log_states(table: Table, variables: Group) -> float:
    """Return the logarithm of the number of declared configurations of `variables`."""
    return math.log(math.prod(table.states[list(variables)].tolist()))


def _rows_of_alpha(table: Table, parents: Group, codes: Ints) -> Ints:
    """Return each cell's index among the declared configurations of `parents`, which lead `codes`."""
    states = table.states[list(parents)]
    rows: Ints = states.prod() // states.cumprod() @ codes[: len(parents)]
    return rows
