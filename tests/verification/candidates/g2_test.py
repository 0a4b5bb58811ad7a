"""Candidates for `g2-test`, written from the contract alone."""

import math
from collections import Counter

import numpy as np
from bdeu import _counts, _groups, _product
from scipy.special import chdtr, chdtrc


def _ratios(data, x, y, given):
    """For each row, its cell's observed count over the expected one."""

    def count(*columns):
        groups = _groups(data, (*given, *columns))
        return np.bincount(groups)[groups]

    return (count(x, y) * count()) / (count(x) * count(y))


def _statistic(data, x, y, given):
    return max(0.0, 2 * math.fsum(np.log(_ratios(data, x, y, given))))


def _dof(states, x, y, given):
    return (int(states[x]) - 1) * (int(states[y]) - 1) * _product(states, given)


def _result(statistic, dof):
    # Past 1e18 degrees no data that fit in memory can move the p-value off one.
    return statistic, dof, float(chdtrc(float(dof), statistic)) if 0 < dof < 1e18 else 1.0


def right_pure_python(data, states, x, y, given):
    """Count in dictionaries and return a list."""
    cells = Counter((row[x], row[y], tuple(row[v] for v in given)) for row in data.tolist())
    xz, yz, zs = Counter(), Counter(), Counter()
    for (a, b, z), count in cells.items():
        xz[a, z] += count
        yz[b, z] += count
        zs[z] += count
    terms = (n * math.log(n * zs[z] / (xz[a, z] * yz[b, z])) for (a, b, z), n in cells.items())
    return list(_result(max(0.0, 2 * math.fsum(terms)), _dof(states, x, y, given)))


def right_numpy_scalars(data, states, x, y, given):
    """Add one term a row and return NumPy scalars, declining degrees that 64 bits cannot hold."""
    statistic, dof, p_value = _result(_statistic(data, y, x, given), _dof(states, x, y, given))
    if dof >= 2**63:
        raise NotImplementedError("too many degrees of freedom")
    return np.float64(statistic), np.int64(dof), np.float64(p_value)


def wrong_no_factor_two(data, states, x, y, given):
    """Return N times the conditional mutual information."""
    return _result(_statistic(data, x, y, given) / 2, _dof(states, x, y, given))


def wrong_ignores_given(data, states, x, y, given):
    """Test marginal independence."""
    return _result(_statistic(data, x, y, ()), _dof(states, x, y, given))


def wrong_seen_strata(data, states, x, y, given):
    """Count degrees of freedom only in the strata that occur."""
    return _result(_statistic(data, x, y, given), _dof(states, x, y, ()) * len(_counts(data, given)))


def wrong_one_minus_cdf(data, states, x, y, given):
    """Take the p-value as one less the distribution function, which loses the far tail."""
    statistic, dof = _statistic(data, x, y, given), _dof(states, x, y, given)
    return statistic, dof, 1 - chdtr(float(dof), statistic) if dof else 1.0


def wrong_zero_degrees(data, states, x, y, given):
    """Pass zero degrees of freedom on to the chi-squared tail."""
    statistic, dof = _statistic(data, x, y, given), _dof(states, x, y, given)
    return statistic, dof, chdtrc(float(dof), statistic)


def wrong_int32_products(data, states, x, y, given):
    """Multiply counts in 32 bits."""

    def count(*columns):
        groups = _groups(data, (*given, *columns))
        return np.bincount(groups).astype(np.int32)[groups]

    ratios = (count(x, y) * count()) / (count(x) * count(y))
    return _result(max(0.0, 2 * math.fsum(np.log(ratios))), _dof(states, x, y, given))


def wrong_skips_small_strata(data, states, x, y, given):
    """Leave out strata of fewer than five rows."""
    groups = _groups(data, given)
    kept = data[np.bincount(groups)[groups] >= 5]
    return _result(_statistic(kept, x, y, given), _dof(states, x, y, given))
