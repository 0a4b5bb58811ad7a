"""Candidates for g2-test."""

import math

import numpy as np
from _fresh_counts import _labels, _refine, _size
from scipy.special import chdtrc, ndtr, xlogy


def _statistic(data, x, y, given):
    strata = _labels(data, given)
    with_x, with_y = _refine(strata, data[:, x]), _refine(strata, data[:, y])
    _, rows, seen = np.unique(_refine(with_x, data[:, y]), return_index=True, return_counts=True)
    sizes, stratum = np.bincount(strata), strata[rows]
    margins = np.bincount(with_x)[with_x[rows]] * np.bincount(with_y)[with_y[rows]]
    d = (seen * sizes[stratum] - margins) / margins
    series = d * d * (1 / 2 - d * (1 / 6 - d * (1 / 12 - d / 20)))
    deviance = np.where(np.abs(d) < 1e-3, series, (1 + d) * np.log1p(d) - d)
    empty = sizes * sizes
    np.subtract.at(empty, stratum, margins)
    return 2 * float(np.sum(margins / sizes[stratum] * deviance) + np.sum(empty / sizes))


def _tail(statistic, dof):
    return float(chdtrc(float(min(dof, 10**300)), statistic)) if dof > 0 else 1.0


def right_nonnegative_deviances(data, states, x, y, given):
    """Sums terms that cannot cancel, and returns a list whose degrees are an unbounded integer."""
    statistic = _statistic(data, x, y, given)
    dof = (int(states[x]) - 1) * (int(states[y]) - 1) * _size(states, given)
    return [statistic, dof, _tail(statistic, dof)]


def wrong_continuity_correction(data, states, x, y, given):
    """Applies Yates's correction to a lone 2 by 2 table, as a library's default would."""
    statistic, dof, _ = right_nonnegative_deviances(data, states, x, y, given)
    if dof == 1 and statistic > 0:
        table = np.bincount(2 * data[:, x] + data[:, y], minlength=4).reshape(2, 2)
        expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / len(data)
        table = table + np.clip(expected - table, -0.5, 0.5)
        statistic = max(0.0, 2 * float(xlogy(table, table / expected).sum()))
    return statistic, dof, _tail(statistic, dof)


def wrong_cube_root_tail(data, states, x, y, given):
    """Takes the p-value from the Wilson-Hilferty approximation past a hundred degrees."""
    statistic, dof, p_value = right_nonnegative_deviances(data, states, x, y, given)
    if 100 < dof < 10**300:
        variance = 2 / (9 * dof)
        p_value = float(ndtr((1 - variance - (statistic / dof) ** (1 / 3)) / math.sqrt(variance)))
    return statistic, dof, p_value


def wrong_degrees_wrap(data, states, x, y, given):
    """Multiplies out the degrees in int64, which wraps under many conditioning variables."""
    statistic = _statistic(data, x, y, given)
    dof = int(np.prod([states[x] - 1, states[y] - 1, *states[list(given)]]))
    return statistic, dof, _tail(statistic, dof)
