"""Fitting, sampling and comparing linear-Gaussian networks."""

from graphlib import TopologicalSorter

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.core.bayesnet.arcs import Parents
from twinbench.core.bayesnet.gaussian_model import GaussianModel
from twinbench.core.bayesnet.measurements import Measurements
from twinbench.core.bayesnet.moments import Moments
from twinbench.core.stream import draw
from twinbench.reference.bayesnet.gaussian_scores import partial_covariances


def fit_gaussian(data: Moments, dag: Parents) -> GaussianModel:
    """β = Σ_pp⁻¹ Σ_pc. The regression passes through the means, and its variance is what it leaves."""
    r, means, deviations = data.correlations, data.means, data.deviations
    coefficients, intercepts, variances = [], [], []
    for child, parents in enumerate(dag):
        p = list(parents)
        coefficients.append(np.linalg.solve(r[np.ix_(p, p)], r[p, child]) * deviations[child] / deviations[p])
        intercepts.append(means[child] - coefficients[-1] @ means[p])
        variances.append(partial_covariances(data, (child,), parents).item() * deviations[child] ** 2)
    return GaussianModel(dag, tuple(coefficients), np.array(intercepts), np.array(variances))


def gaussian_log_likelihood(model: GaussianModel, data: Measurements) -> float:
    """Σ ln N(residual; 0, variance), over the rows and the variables."""
    residuals = data.values - model.intercepts - data.values @ model.weights
    return float(-(residuals**2 / model.variances + np.log(2 * np.pi * model.variances)).sum() / 2)


def gaussian_kl(p: GaussianModel, q: GaussianModel) -> float:
    """½ [tr(Σ_q⁻¹ Σ_p) + (μ_p − μ_q)ᵀ Σ_q⁻¹ (μ_p − μ_q) − variables + ln det Σ_q − ln det Σ_p].

    A network says that A x = intercepts + noise, with A = I − weightsᵀ. So Σ = A⁻¹ D A⁻ᵀ, where D holds the
    variances, and det Σ = det D.
    """
    size = len(p.parents)
    change = (np.eye(size) - q.weights.T) @ np.linalg.inv(np.eye(size) - p.weights.T)  # A_q A_p⁻¹
    trace = (change**2 * p.variances / q.variances[:, None]).sum()
    distance = ((change @ p.intercepts - q.intercepts) ** 2 / q.variances).sum()
    return float(trace + distance - size + np.log(q.variances).sum() - np.log(p.variances).sum()) / 2


def sample_gaussian(model: GaussianModel, rows: int, seed: int) -> Floats:
    """Parents first, each variable is its regression plus noise: the normal quantile of its draw."""
    from scipy.special import ndtri

    values = np.zeros((len(model.parents), rows))
    keys = draw(np.array([seed], np.uint64), np.arange(len(values), dtype=np.uint64))
    for child in TopologicalSorter(dict(enumerate(model.parents))).static_order():
        uniform = ((draw(keys[[child]], np.arange(rows, dtype=np.uint64)) >> np.uint64(12)) + 0.5) * 2.0**-52
        values[child] = model.intercepts[child] + np.sqrt(model.variances[child]) * ndtri(uniform)
        for parent, coefficient in zip(model.parents[child], model.coefficients[child], strict=True):
            values[child] += coefficient * values[parent]
    return values
