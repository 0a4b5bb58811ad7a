"""Sound ways to a family's residuals, written as users write them. The gate must pass them all."""

import numpy as np
from scipy import linalg, stats


def _with_ones(given):
    return np.column_stack([np.ones(len(given)), given])


def _products(residuals):
    return residuals.T @ residuals


def raw_least_squares(targets, given):
    design = _with_ones(given)
    return _products(targets - design @ np.linalg.lstsq(design, targets, rcond=None)[0])


def centred_least_squares(targets, given):
    targets, given = targets - targets.mean(axis=0), given - given.mean(axis=0)
    return _products(targets - given @ np.linalg.lstsq(given, targets, rcond=None)[0])


def raw_qr(targets, given):
    basis = np.linalg.qr(_with_ones(given))[0]
    return _products(targets - basis @ (basis.T @ targets))


def _scatter(targets, given):
    return np.atleast_2d(np.cov(np.column_stack([given, targets]).T)) * (len(given) - 1), given.shape[1]


def cholesky(targets, given):
    scatter, k = _scatter(targets, given)
    return _products(linalg.cholesky(scatter)[k:, k:])


def normal_equations(targets, given):
    scatter, k = _scatter(targets, given)
    return scatter[k:, k:] - scatter[k:, :k] @ np.linalg.solve(scatter[:k, :k], scatter[:k, k:])


def inverse_of_the_given(targets, given):
    scatter, k = _scatter(targets, given)
    return scatter[k:, k:] - scatter[k:, :k] @ np.linalg.inv(scatter[:k, :k]) @ scatter[:k, k:]


def precision_matrix(targets, given):
    scatter, k = _scatter(targets, given)
    scales = np.outer(*[np.sqrt(np.diag(scatter))] * 2)
    return np.linalg.inv(np.linalg.inv(scatter / scales)[k:, k:]) * scales[k:, k:]


METHODS = (
    raw_least_squares,
    centred_least_squares,
    raw_qr,
    cholesky,
    normal_equations,
    inverse_of_the_given,
    precision_matrix,
)


def bic(method, data, child, parents):
    n, k = len(data), len(parents)
    variance = method(data[:, [child]], data[:, list(parents)]).item() / (n - k - 1)
    return -n / 2 * np.log(2 * np.pi * variance) - (n - k - 1) / 2 - (k + 2) / 2 * np.log(n)


def fisher_z(method, data, x, y, given):
    (xx, xy), (_, yy) = method(data[:, [x, y]], data[:, list(given)])
    dof = len(data) - len(given) - 3
    z = np.sqrt(dof) * np.arctanh(xy / np.sqrt(xx * yy))
    return z, dof, 2 * stats.norm.sf(abs(z))
