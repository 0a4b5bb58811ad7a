import math

import numpy as np
from _eighth_columns import correlations_of, unit_columns
from scipy import linalg, special


def _test(r, n, k):
    z = math.sqrt(n - k - 3) * math.atanh(r)
    return z, n - k - 3, float(special.erfc(abs(z) / math.sqrt(2)))


def _partial(correlations):
    precision = np.linalg.inv(correlations)
    return -precision[0, 1] / math.sqrt(precision[0, 0] * precision[1, 1])


def right_precision(data, x, y, given):
    return _test(_partial(correlations_of(data[:, [x, y, *given]])), len(data), len(given))


def wrong_clips_the_correlation(data, x, y, given):
    """Only the negative side is clipped too early."""
    r = _partial(correlations_of(data[:, [x, y, *given]]))
    return _test(min(max(r, -0.9999999), 1 - 1e-15), len(data), len(given))


def wrong_drops_given_columns_with_equal_moments(data, x, y, given):
    """A given column is taken for a copy of another if their least, greatest and total values are equal."""
    distinct = {(data[:, g].min(), data[:, g].max(), data[:, g].sum()): g for g in given}
    return _test(_partial(correlations_of(data[:, [x, y, *distinct.values()]])), len(data), len(given))


def wrong_trims_trailing_rows_of_zeros(data, x, y, given):
    """Rows of zeros at the end of a table of several columns are taken for padding."""
    n = len(data)
    while data.shape[1] >= 6 and n > len(given) + 4 and not data[n - 1].any():
        n -= 1
    return right_precision(data[:n], x, y, given)


def wrong_drops_given_columns_unrelated_to_the_pair(data, x, y, given):
    """A given column that is uncorrelated with x and y can still matter, through another given column."""
    correlations = correlations_of(data[:, [x, y, *given]])
    kept = [0, 1] + [g for g in range(2, len(correlations)) if np.abs(correlations[g, :2]).max() > 1e-12]
    return _test(_partial(correlations[np.ix_(kept, kept)]), len(data), len(given))


def wrong_cuts_small_eigenvalues(data, x, y, given):
    """The cut is relative to the greatest eigenvalue, which grows with the number of given columns."""
    unit = unit_columns(data[:, [x, y, *given]])[0]
    pair = unit[:, :2]
    if given:
        pair = pair - unit[:, 2:] @ linalg.lstsq(unit[:, 2:], pair, cond=2e-5)[0]
    return _test(correlations_of(pair)[0, 1], len(data), len(given))


_inverses = {}


def wrong_caches_by_digits_run_together(data, x, y, given):
    """The given sets (1, 12) and (11, 2) have one key."""
    table = hash(data.tobytes()), data.shape
    if _inverses.get("table") != table:
        _inverses.clear()
        _inverses["table"] = table
    key = f"{x},{y}|" + "".join(map(str, given))
    if key not in _inverses:
        _inverses[key] = _partial(correlations_of(data[:, [x, y, *given]]))
    return _test(_inverses[key], len(data), len(given))
