import math
from collections import Counter
from decimal import Decimal, localcontext

import numpy as np
from _fourth_tables import configurations, labels
from scipy.special import chdtrc, ndtr


def _cells(data, x, y, given):
    codes = [labels(data, (*given, *extra)) for extra in ((x, y), (), (x,), (y,))]
    first = np.unique(codes[0], return_index=True)[1]
    return [np.bincount(code)[code[first]] for code in codes]


def _terms(n, z, a, b):
    return 2 * n * np.log1p((n * z - a * b) / (a * b))


def _dof(states, x, y, given):
    return (int(states[x]) - 1) * (int(states[y]) - 1) * configurations(states, given)


def _answer(g, dof):
    g = max(float(g), 0.0)
    return g, dof, float(chdtrc(float(dof), g)) if dof > 0 else 1.0


def right_decimal_entropies(data, states, x, y, given):
    """Adds the four entropies in 60-digit decimals, so that nothing is lost when they cancel."""
    factor = Counter()
    for sign, extra in ((1, (x, y)), (1, ()), (-1, (x,)), (-1, (y,))):
        for n in np.bincount(labels(data, (*given, *extra))).tolist():
            factor[n] += sign * n
    with localcontext() as context:
        context.prec = 60
        g = float(2 * sum(f * Decimal(n).ln() for n, f in factor.items()))
    return _answer(g if g > 1e-40 else 0.0, _dof(states, x, y, given))


def wrong_cube_root_tail(data, states, x, y, given):
    """Takes the p-value from a normal approximation above 400 degrees of freedom."""
    g, dof, p = _answer(_terms(*_cells(data, x, y, given)).sum(), _dof(states, x, y, given))
    if dof > 400:
        v = 2 / (9 * dof)
        p = float(ndtr(-((g / dof) ** (1 / 3) - 1 + v) / math.sqrt(v)))
    return g, dof, p


def wrong_narrow_products(data, states, x, y, given):
    """Multiplies the margins in 32 bits, which overflow in tables of some 50,000 rows or more."""
    n, z, a, b = (c.astype(np.int32) for c in _cells(data, x, y, given))
    with np.errstate(all="ignore"):
        g = (2 * n * np.log(n.astype(float) * z / (a * b))).sum()
    return _answer(g, _dof(states, x, y, given))


def wrong_skips_close_cells(data, states, x, y, given):
    """Skips cells within 0.01 percent of their expectation, which matters in long tables."""
    n, z, a, b = _cells(data, x, y, given)
    keep = ~np.isclose(n, a * b / z, rtol=1e-4, atol=0)
    return _answer(_terms(n, z, a, b)[keep].sum(), _dof(states, x, y, given))


def wrong_series_underflow(data, states, x, y, given):
    """Uses the closed series for even degrees, whose first term underflows for a large statistic."""
    g, dof, p = _answer(_terms(*_cells(data, x, y, given)).sum(), _dof(states, x, y, given))
    if 0 < dof <= 5000 and dof % 2 == 0:
        term = p = math.exp(-g / 2)
        for i in range(1, dof // 2):
            term *= g / 2 / i
            p += term
    return g, dof, min(p, 1.0)
