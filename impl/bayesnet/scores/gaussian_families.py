"""Gaussian scores and Fisher's z outside a search, from the Cholesky factor of each family's correlations.

With the child last, the factor's diagonal gives the determinant of the parents and that of the whole family.
LAPACK factors all families of one size in one call, so nothing here is compiled.
"""

import math
from collections.abc import Sequence

import numpy as np

from twinbench.core.bayesnet.moments import Moments, by_size, submatrices
from twinbench.core.bayesnet.results import Independence
from twinbench.core.bayesnet.settings import Scoring
from twinbench.core.bayesnet.twin import Group
from twinbench.impl.bayesnet.scores.gaussian_formulas import gaussian_terms


def gaussian_scores(moments: Moments, families: Sequence[Group], scoring: Scoring) -> list[float]:
    """Return the score of each family, which lists its parents and then its child."""
    matrix, log_diagonal, constants, weights = gaussian_terms(moments, scoring)
    scores = np.empty(len(families))
    for places, members in by_size(families):
        size, factors = members.shape[1], np.linalg.cholesky(submatrices(matrix, members))
        logs = 2 * np.log(factors.diagonal(axis1=1, axis2=2)) + log_diagonal[members]
        of_parents = (weights[size] - weights[size - 1]) * logs[:, :-1].sum(axis=1)
        scores[places] = constants[size] - constants[size - 1] - weights[size] * logs[:, -1] - of_parents
    return list(scores.tolist())


def fisher_z(moments: Moments, x: int, y: int, given: Group) -> Independence:
    """Return the test. The factor's last row splits what `given` leaves of y: along x, and across it."""
    members, dof = [*given, x, y], moments.rows - len(given) - 3
    along, across = np.linalg.cholesky(moments.correlations[np.ix_(members, members)])[-1, -2:]
    z = math.sqrt(dof) * math.asinh(along / across)  # atanh r = asinh(r / √(1 − r²))
    return Independence(z, dof, math.erfc(abs(z) / math.sqrt(2)))
