"""The moments of continuous data, and the scores and the test that they give."""

import math
from collections.abc import Sequence

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.core.bayesnet.measurements import Measurements
from twinbench.core.bayesnet.moments import Moments
from twinbench.core.bayesnet.results import Independence
from twinbench.core.bayesnet.settings import Scoring
from twinbench.core.bayesnet.twin import Group


def moments(data: Measurements, _groups: Sequence[Group] = ()) -> Moments:
    """Each column is first moved to start at 0 and scaled to a span of 1, so no offset or scale matters."""
    least = data.values.min(axis=0)
    scaled = (data.values - least) / np.where(data.spans > 0, data.spans, 1)
    means, deviations = scaled.mean(axis=0), scaled.std(axis=0)
    standard = (scaled - means) / np.where(deviations > 0, deviations, 1)
    correlations = standard.T @ standard / data.rows
    np.fill_diagonal(correlations, 1)
    return Moments(least + means * data.spans, deviations * data.spans, correlations, data.rows, data.names)


def partial_covariances(data: Moments, variables: Group, given: Group) -> Floats:
    """Σ_vv − Σ_vg Σ_gg⁻¹ Σ_gv: the covariances that a regression on `given` leaves, in standard units."""
    r, v, g = data.correlations, list(variables), list(given)
    left: Floats = r[np.ix_(v, v)] - r[np.ix_(v, g)] @ np.linalg.solve(r[np.ix_(g, g)], r[np.ix_(g, v)])
    return left


def gaussian_score(data: Moments, child: int, parents: Group, scoring: Scoring) -> float:
    """One of `GAUSSIAN_KINDS`, without the penalty on each arc."""
    if scoring.kind == "bge":
        return _bge(data, (*parents, child), scoring.ess) - _bge(data, parents, scoring.ess)
    n, k = data.rows, len(parents)
    left = partial_covariances(data, (child,), parents).item()
    log_variance = math.log(left * n / (n - k - 1)) + 2 * math.log(data.deviations[child])  # RSS / (n−k−1)
    log_likelihood = -n / 2 * (math.log(2 * math.pi) + log_variance) - (n - k - 1) / 2
    return log_likelihood - (k + 2) * {"loglik": 0, "aic": 1, "bic": math.log(n) / 2}[scoring.kind]


def _bge(data: Moments, variables: Group, ess: float) -> float:
    """ln P(these columns) under a normal-Wishart prior (Kuipers, Moffa and Heckerman 2014).

    The prior mean is the sample's, with α_μ = `ess`. α_w is the number of all variables plus 2, and the prior
    scale matrix is t I. The posterior's is R = t I + the centred sums of products.
    """
    n, size, v, t = data.rows, len(variables), list(variables), ess / (ess + 1)
    units = np.maximum(data.deviations[v], 1)  # R is divided by these on both sides, lest it overflow.
    deviations = data.deviations[v] / units
    r = np.diag(t / units / units) + n * np.outer(deviations, deviations) * data.correlations[np.ix_(v, v)]
    log_det = float(np.linalg.slogdet(r)[1] + 2 * np.log(units).sum())
    degrees = size + 2
    return (
        size / 2 * math.log(ess / (n + ess))
        - size * n / 2 * math.log(math.pi)
        + sum(math.lgamma((n + degrees - j) / 2) - math.lgamma((degrees - j) / 2) for j in range(size))
        + degrees / 2 * size * math.log(t)
        - (n + degrees) / 2 * log_det
    )


def fisher_z(data: Moments, x: int, y: int, given: Group) -> Independence:
    """z = √(n − |given| − 3) atanh(partial correlation), which is standard normal under independence."""
    left, dof = partial_covariances(data, (x, y), given), data.rows - len(given) - 3
    z = math.sqrt(dof) * math.atanh(left[0, 1] / math.sqrt(left[0, 0] * left[1, 1]))
    return Independence(z, dof, math.erfc(abs(z) / math.sqrt(2)))
