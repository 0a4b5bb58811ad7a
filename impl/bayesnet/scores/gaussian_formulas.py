"""The four Gaussian scores, reduced to one form so that a kernel need not know which it computes.

Each gives a set A of l variables the score

    constants[l] − weights[l] × (ln det matrix[A, A] + Σ log_diagonal[A])

and a family that of all its members less that of its parents. This is why all four are equal on equivalent
DAGs. `matrix` has a unit diagonal, so a child multiplies its parents' determinant by the share of its
variance that they leave. For all but BGe the weights are equal, and the parents' determinant cancels.
"""

import math
from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.core.bayesnet.moments import Moments
from twinbench.core.bayesnet.settings import Scoring


class GaussianTerms(NamedTuple):
    """The terms of a score, without the penalty on each arc."""

    matrix: Floats
    log_diagonal: Floats
    constants: Floats
    """For sets of 0 to all variables. Except for BGe, it is −inf for a set of as many as there are rows."""
    weights: Floats


def gaussian_terms(moments: Moments, scoring: Scoring) -> GaussianTerms:
    """Return the terms of one of `GAUSSIAN_KINDS`."""
    with np.errstate(divide="ignore"):
        log_squares = math.log(moments.rows) + 2 * np.log(moments.deviations)
    if scoring.kind == "bge":
        return _bge(moments, log_squares, scoring.ess)
    rows, variables = moments.rows, len(moments.names)
    charge = {"loglik": 0.0, "aic": 1.0, "bic": math.log(rows) / 2}[scoring.kind]
    # With k parents, the variance is the residual sum of squares over rows − k − 1, and k + 2 are fitted.
    parents = np.arange(min(variables, rows - 1))
    degrees = rows - 1 - parents
    steps = np.full(variables, -np.inf)
    steps[parents] = rows / 2 * np.log(degrees / (2 * math.pi)) - degrees / 2 - charge * (parents + 2)
    constants = np.append(0.0, steps.cumsum())
    return GaussianTerms(moments.correlations, log_squares, constants, np.full(variables + 1, rows / 2))


def _bge(moments: Moments, log_squares: Floats, ess: float) -> GaussianTerms:
    """The prior has the sample's means with the weight `ess`, and a Wishart of variables + 2 degrees."""
    rows, sizes = moments.rows, np.arange(len(moments.names) + 1)
    log_prior_scale = -math.log1p(1 / ess)
    log_diagonal = np.logaddexp(log_squares, log_prior_scale)
    shrinkage = np.exp((log_squares - log_diagonal) / 2)
    matrix = moments.correlations * np.outer(shrinkage, shrinkage)
    np.fill_diagonal(matrix, 1)
    gammas = np.array([math.lgamma((rows + 2 + size) / 2) - math.lgamma(1 + size / 2) for size in sizes[1:]])
    each = math.log(ess / (rows + ess)) / 2 - rows / 2 * math.log(math.pi)
    constants = np.append(0.0, gammas.cumsum()) + sizes * (each + (2 + sizes) / 2 * log_prior_scale)
    return GaussianTerms(matrix, log_diagonal, constants, (rows + 2 + sizes) / 2)
