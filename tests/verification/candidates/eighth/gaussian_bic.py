import math

import numpy as np
from _eighth_columns import unit_columns


def _bic(rss, n, k):
    return -n / 2 * math.log(2 * math.pi * rss / (n - k - 1)) - (n - k - 1) / 2 - (k + 2) / 2 * math.log(n)


def _rss(columns):
    unit, norms = unit_columns(columns)
    return (np.linalg.qr(unit, mode="r")[-1, -1] * norms[-1]) ** 2


def _rss_of_scatter(scatter):
    norms = np.sqrt(np.diag(scatter))
    return (np.linalg.cholesky(scatter / norms / norms[:, None])[-1, -1] * norms[-1]) ** 2


def right_qr(data, child, parents):
    return _bic(_rss(data[:, [*parents, child]]), len(data), len(parents))


def right_sweeps(data, child, parents):
    unit, norms = unit_columns(data[:, [*parents, child]])
    left = unit.T @ unit
    for _ in parents:
        left = left[1:, 1:] - np.outer(left[0, 1:], left[0, 1:]) / left[0, 0]
    return _bic(left[0, 0] * norms[-1] ** 2, len(data), len(parents))


def wrong_skips_a_last_block_of_one_row(data, child, parents):
    """Blocks fill a megabyte, and a block of one row is taken to add nothing to the scatter."""
    columns = data[:, [*parents, child]]
    columns = columns - columns.mean(axis=0)
    step = max(2, 2**20 // columns[0].nbytes)
    if len(columns) > step and len(columns) % step == 1:
        columns = columns[:-1]
    return _bic(_rss(columns), len(data), len(parents))


def wrong_judges_a_parent_constant_by_its_ends(data, child, parents):
    """A parent is left out if its first 500 and last 500 values are all equal."""
    ends = np.concatenate([data[:500], data[-500:]])
    kept = [parent for parent in parents if np.ptp(ends[:, parent]) > 0]
    return _bic(_rss(data[:, [*kept, child]]), len(data), len(parents))


def wrong_sums_whole_numbers_in_int64(data, child, parents):
    """The sums of squares are guarded against overflow, but not their product with n."""
    columns, n = data[:, [*parents, child]], len(data)
    if (columns == np.round(columns)).all() and np.abs(columns).max() < 2**16:
        whole = columns.astype(np.int64)
        sums = whole.sum(axis=0)
        return _bic(_rss_of_scatter((n * (whole.T @ whole) - np.outer(sums, sums)) / n), n, len(parents))
    return right_qr(data, child, parents)


def wrong_takes_parents_for_a_slice(data, child, parents):
    """Four or more parents are taken for a run of columns if the first and the last could be its ends."""
    k = len(parents)
    if k >= 4 and parents[-1] - parents[0] == k - 1:
        parents = range(parents[0], parents[-1] + 1)
    return right_qr(data, child, parents)


def wrong_loses_negatives_of_a_sparse_column(data, child, parents):
    """A column that is over 95% zeros is stored by its positive entries."""
    columns = data[:, [*parents, child]]
    for column in columns.T:
        if (column == 0).mean() > 0.95 and column.max() > 0:
            column[column < 0] = 0
    return _bic(_rss(columns), len(data), len(parents))


def wrong_divides_determinants(data, child, parents):
    """The determinants of many correlated parents underflow."""
    unit, norms = unit_columns(data[:, [*parents, child]])
    pivots = np.diag(np.linalg.qr(unit, mode="r")) ** 2
    share = max(pivots.prod(), 1e-300) / max(pivots[:-1].prod(), 1e-300)
    return _bic(share * norms[-1] ** 2, len(data), len(parents))
