"""Candidates for k2."""

import numpy as np
from _fresh_counts import _counts, _dirichlet, _labels, _size
from scipy.special import gammaln


def right_counts_of_counts(data, states, child, parents):
    """Weighs each logarithm by how many cells reach it, with no factorial and no table over states."""
    return _dirichlet(*_counts(_labels(data, parents), data[:, child]), states[child], 0.0)


def wrong_single_precision_table(data, states, child, parents):
    """Stores the cells' log factorials as float32, though it sums them as float64."""
    cells, totals = _counts(_labels(data, parents), data[:, child])
    table, r = gammaln(np.arange(len(data) + 1) + 1).astype(np.float32), states[child]
    return float(table[cells].sum(dtype=np.float64) + np.sum(gammaln(r) - gammaln(r + totals)))


def wrong_strides_off_by_one(data, states, child, parents):
    """Shifts the code by the previous parent's states, which is right only when they do not grow."""
    labels = _labels(data, parents)
    if len(parents) > 1 and _size(states, parents) < 2**20:
        codes = data[:, parents[0]]
        for at in range(1, len(parents)):
            codes = codes * states[parents[at - 1]] + data[:, parents[at]]
        labels = np.unique(codes, return_inverse=True)[1]
    return _dirichlet(*_counts(labels, data[:, child]), states[child], 0.0)


def wrong_constant_child_is_free(data, states, child, parents):
    """Returns 0 for a constant column, even when it declares more than one state."""
    if np.ptp(data[:, child]) == 0:
        return 0.0
    return right_counts_of_counts(data, states, child, parents)
