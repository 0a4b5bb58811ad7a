import math

import numpy as np
from _seventh_columns import unit_columns
from scipy import linalg, special


def _z(r, n, k):
    z = math.sqrt(n - k - 3) * math.atanh(r)
    return z, n - k - 3, math.erfc(abs(z) / math.sqrt(2))


def _partial(data, x, y, given):
    r = np.linalg.qr(unit_columns(data, [*given, x, y])[0], mode="r")
    return np.sign(r[-2, -2]) * r[-2, -1] / math.hypot(r[-2, -1], r[-1, -1])


def right_qr(data, x, y, given):
    return _z(_partial(data, x, y, given), len(data), len(given))


def right_precision(data, x, y, given):
    precision = linalg.inv(np.corrcoef(data[:, [x, y, *given]].T))
    r = -precision[0, 1] / math.sqrt(precision[0, 0] * precision[1, 1])
    dof = len(data) - len(given) - 3
    z = 0.5 * math.sqrt(dof) * math.log((1 + r) / (1 - r))
    return z, dof, 2 * special.ndtr(-abs(z))


def wrong_clips(data, x, y, given):
    """The correlation is clipped to 1 - 1e-7."""
    return _z(np.clip(_partial(data, x, y, given), -1 + 1e-7, 1 - 1e-7), len(data), len(given))


def wrong_truncated_svd(data, x, y, given):
    """Directions of the given columns with a singular value under 3e-4 of the largest are cut."""
    unit, _ = unit_columns(data, [x, y, *given])
    left = unit[:, :2]
    if given:
        u, s, _ = np.linalg.svd(unit[:, 2:], full_matrices=False)
        u = u[:, s > 3e-4 * s[0]]
        left = left - u @ (u.T @ left)
    return _z(np.corrcoef(left.T)[0, 1], len(data), len(given))


def wrong_winsorises(data, x, y, given):
    """Values over 100 standard deviations from the mean are clipped."""
    unit, _ = unit_columns(data, [x, y, *given])
    limit = 100 / math.sqrt(len(data))
    return right_qr(np.clip(unit, -limit, limit), 0, 1, range(2, unit.shape[1]))


def wrong_indicators(data, x, y, given):
    """Two columns of 0 and 1 get Pearson's statistic when nothing is given."""
    z, dof, p = right_qr(data, x, y, given)
    if not given and np.isin(data[:, [x, y]], (0, 1)).all():
        z = math.sqrt(len(data)) * _partial(data, x, y, ())
        p = math.erfc(abs(z) / math.sqrt(2))
    return z, dof, p


def wrong_ignores_row_numbers(data, x, y, given):
    """A given column that counts the rows is taken for an index."""
    kept = [g for g in given if not np.all(np.diff(data[:, g]) == 1)]
    return _z(_partial(data, x, y, kept), len(data), len(given))
