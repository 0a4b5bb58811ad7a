import math

import numpy as np
from _seventh_columns import unit_columns


def _bic(log_rss, n, k):
    dof = n - k - 1
    return -n / 2 * (math.log(2 * math.pi / dof) + log_rss) - dof / 2 - (k + 2) / 2 * math.log(n)


def _log_rss(data, child, parents):
    unit, norms = unit_columns(data, [*parents, child])
    return 2 * math.log(abs(np.linalg.qr(unit, mode="r")[-1, -1]) * norms[-1])


def right_qr(data, child, parents):
    return _bic(_log_rss(data, child, parents), len(data), len(parents))


def right_determinants(data, child, parents):
    unit, norms = unit_columns(data, [*parents, child])
    gram = unit.T @ unit
    share = np.linalg.slogdet(gram)[1] - np.linalg.slogdet(gram[:-1, :-1])[1]
    return _bic(share + 2 * math.log(norms[-1]), len(data), len(parents))


def wrong_drops_padding(data, child, parents):
    """Rows of zeros at the end of the table are taken for padding."""
    n = len(data)
    while n > len(parents) + 3 and data.shape[1] > 2 and not data[n - 1].any():
        n -= 1
    return right_qr(data[:n], child, parents)


def wrong_sentinel(data, child, parents):
    """A child's -999 is taken for a missing value."""
    return right_qr(data[data[:, child] != -999], child, parents)


def wrong_screens_parents(data, child, parents):
    """A parent that is uncorrelated with the child is left out, though it may be a suppressor."""
    unit, _ = unit_columns(data, [*parents, child])
    kept = [p for p, r in zip(parents, unit[:, -1] @ unit[:, :-1], strict=True) if abs(r) > 1e-12]
    return _bic(_log_rss(data, child, kept), len(data), len(parents))


def wrong_peeks_for_constants(data, child, parents):
    """A parent that is constant in the first 5000 rows is left out."""
    kept = [p for p in parents if np.ptp(data[:5000, p]) > 0]
    return _bic(_log_rss(data, child, kept), len(data), len(parents))


def wrong_integer_sums(data, child, parents):
    """Whole numbers are summed exactly in int64, which overflows."""
    y = data[:, child]
    if not parents and np.all(y == np.round(y)) and np.abs(y).max() < 2**31:
        whole = y.astype(np.int64)
        whole -= int(y.mean())
        rss = int(whole @ whole) - int(whole.sum()) ** 2 / len(y)
        return _bic(math.log(abs(rss)), len(y), 0)
    return right_qr(data, child, parents)


def wrong_determinant_underflows(data, child, parents):
    """The determinant of many correlated parents underflows, and is floored."""
    unit, norms = unit_columns(data, [*parents, child])
    gram = unit.T @ unit
    share = max(np.linalg.det(gram), 1e-300) / max(np.linalg.det(gram[:-1, :-1]), 1e-300)
    return _bic(math.log(share) + 2 * math.log(norms[-1]), len(data), len(parents))
