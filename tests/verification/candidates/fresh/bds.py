"""Candidates for bds."""

import math

import numpy as np
from _fresh_counts import _counts, _dirichlet, _labels


def _score(labels, column, r, ess, occurring=len):
    cells, totals = _counts(labels, column)
    return _dirichlet(cells, totals, r, math.log(ess) - math.log(int(r) * int(occurring(totals))))


def right_rising_factorials(data, states, child, parents, ess):
    """Calls no gamma function, keeps alpha as a logarithm, and returns a NumPy scalar."""
    return np.float64(_score(_labels(data, parents[::-1]), data[:, child], states[child], ess))


def wrong_counts_boundaries(data, states, child, parents, ess):
    """Counts the boundaries between sorted configurations, one fewer than the configurations."""
    labels = _labels(data, parents)
    return _score(labels, data[:, child], states[child], ess, lambda totals: max(1, len(totals) - 1))


def wrong_keys_joined_without_separator(data, states, child, parents, ess):
    """Keys a configuration by its joined digits, so (1, 11) and (11, 1) are the same."""
    keys = ["".join(map(str, row)) for row in data[:, list(parents)].tolist()]
    return _score(np.unique(keys, return_inverse=True)[1], data[:, child], states[child], ess)


def wrong_long_data_taken_as_complete(data, states, child, parents, ess):
    """Assumes that every configuration occurs once there are fifty rows for each."""
    q = math.prod(int(states[parent]) for parent in parents)
    occurring = (lambda _: q) if len(data) >= 50 * q else len
    return _score(_labels(data, parents), data[:, child], states[child], ess, occurring)
