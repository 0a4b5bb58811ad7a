"""The G² test of conditional independence."""

import math
from collections import Counter
from decimal import Decimal, localcontext

import numpy as np
from scipy.special import chdtrc

# isort: split
from _third_tables import codes, size


def _dof(states, x, y, given):
    return (int(states[x]) - 1) * (int(states[y]) - 1) * size(states, given)


def _tail(statistic, dof):
    return 1.0 if dof == 0 or dof > 1e100 else float(chdtrc(float(dof), statistic))


def _statistic(data, x, y, stratum, dtype=np.int64):
    local = np.column_stack([stratum, data[:, x], data[:, y]])
    keys = [codes(local, columns) for columns in ((0, 1, 2), (0,), (0, 1), (0, 2))]
    first = np.unique(keys[0], return_index=True)[1]
    cell, total, row, column = (np.bincount(key)[key[first]].astype(dtype) for key in keys)
    expected = row * column
    return max(0.0, 2 * float((cell * np.log1p((cell * total - expected) / expected)).sum()))


def right_decimal_logs(data, states, x, y, given):
    """Counts with dictionaries and takes the logs of the distinct ratios to 50 digits."""
    rows = list(zip(codes(data, given).tolist(), data[:, x].tolist(), data[:, y].tolist(), strict=True))
    total = Counter(z for z, _, _ in rows)
    left, right = Counter((z, a) for z, a, _ in rows), Counter((z, b) for z, _, b in rows)
    ratios = Counter()
    for (z, a, b), count in Counter(rows).items():
        ratios[count * total[z], left[z, a] * right[z, b]] += count
    with localcontext() as context:
        context.prec = 50
        statistic = float(2 * sum(count * (Decimal(a) / b).ln() for (a, b), count in ratios.items()))
    dof = _dof(states, x, y, given)
    return statistic, dof, _tail(statistic, dof)


def wrong_cube_root_tail(data, states, x, y, given):
    """Past 1000 degrees, takes the Wilson-Hilferty tail, which has few right digits when p is small."""
    statistic, dof = _statistic(data, x, y, codes(data, given)), _dof(states, x, y, given)
    if not 1000 < dof < 1e100:
        return statistic, dof, _tail(statistic, dof)
    variance = 2 / (9 * dof)
    z = ((statistic / dof) ** (1 / 3) - 1 + variance) / math.sqrt(variance)
    return statistic, dof, math.erfc(z / math.sqrt(2)) / 2


def wrong_int32_products(data, states, x, y, given):
    """Keeps counts in int32, whose products overflow in a stratum of some 50,000 rows or more."""
    statistic, dof = _statistic(data, x, y, codes(data, given), np.int32), _dof(states, x, y, given)
    return statistic, dof, _tail(statistic, dof)


def wrong_even_series_underflow(data, states, x, y, given):
    """Sums the closed form for even degrees, whose first term underflows while p is still above 1e-200."""
    statistic, dof = _statistic(data, x, y, codes(data, given)), _dof(states, x, y, given)
    if dof % 2 or not 0 < dof <= 1000:
        return statistic, dof, _tail(statistic, dof)
    term = tail = math.exp(-statistic / 2)
    for i in range(1, dof // 2):
        term *= statistic / (2 * i)
        tail += term
    return statistic, dof, min(tail, 1.0)


def wrong_float_strata(data, states, x, y, given):
    """Numbers strata by a float dot product, which merges neighbours past 2^53 configurations."""
    strides = np.cumprod([1.0, *(float(states[c]) for c in given)])[:-1]
    stratum = np.unique((data[:, list(given)] * strides).sum(axis=1), return_inverse=True)[1]
    statistic, dof = _statistic(data, x, y, stratum), _dof(states, x, y, given)
    return statistic, dof, _tail(statistic, dof)
