"""Candidates for bdeu."""

import math

import numpy as np
from _fresh_counts import _counts, _dirichlet, _labels, _log_plus, _refine, _size


def _log_alpha(states, child, parents, ess):
    return math.log(ess) - math.log(_size(states, (child, *parents)))


def _earlier(labels):
    order = np.argsort(labels, kind="stable")
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    return ranks


def _score(labels, column, states, child, parents, ess):
    return _dirichlet(*_counts(labels, column), states[child], _log_alpha(states, child, parents, ess))


def right_prequential_in_random_order(data, states, child, parents, ess, seed=0):
    """Predicts each row from those before it in a random order; only the rounding depends on the seed."""
    data = data[np.random.default_rng(seed).permutation(len(data))]
    labels, log_alpha = _labels(data, parents), _log_alpha(states, child, parents, ess)
    cell = _log_plus(log_alpha, _earlier(_refine(labels, data[:, child])))
    total = _log_plus(log_alpha + math.log(states[child]), _earlier(labels))
    return float(np.sum(cell - total))


def wrong_lone_rows_skipped(data, states, child, parents, ess):
    """Skips configurations with a single row as uninformative, though each costs ln r."""
    cells, totals = _counts(_labels(data, parents), data[:, child])
    exact = _dirichlet(cells, totals, states[child], _log_alpha(states, child, parents, ess))
    return exact + np.count_nonzero(totals == 1) * math.log(states[child])


def wrong_uniform_limit_too_soon(data, states, child, parents, ess):
    """Uses the limit of an infinite prior once alpha is a thousand times the rows."""
    if _log_alpha(states, child, parents, ess) > math.log(1000 * len(data)):
        return -len(data) * math.log(states[child])
    return _score(_labels(data, parents), data[:, child], states, child, parents, ess)


def wrong_hash_table_without_probing(data, states, child, parents, ess):
    """Counts configurations in 65521 buckets and lets those that collide share one."""
    buckets = np.zeros(len(data), dtype=np.int64)
    for parent in parents:
        buckets = (buckets * (states[parent] % 65521) + data[:, parent]) % 65521
    return _score(np.unique(buckets, return_inverse=True)[1], data[:, child], states, child, parents, ess)
