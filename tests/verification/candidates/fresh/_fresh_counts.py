"""Sparse contingency counts shared by the score and test candidates."""

import math

import numpy as np


def _refine(labels, column):
    values = np.unique(column, return_inverse=True)[1]
    return np.unique(labels * (values.max() + 1) + values, return_inverse=True)[1]


def _labels(data, columns):
    """Number the configurations that occur from 0, and give each row's number."""
    labels = np.zeros(len(data), dtype=np.int64)
    for column in columns:
        labels = _refine(labels, data[:, column])
    return labels


def _size(states, columns):
    return math.prod(int(states[column]) for column in columns)


def _counts(labels, column):
    """Return the counts of the cells that occur, and of the configurations that occur."""
    return np.bincount(_refine(labels, column)), np.bincount(labels)


def _log_plus(log_alpha, counts):
    with np.errstate(divide="ignore", under="ignore"):
        return np.logaddexp(log_alpha, np.log(counts))


def _dirichlet(cells, totals, r, log_alpha):
    """Sum the rising factorials level by level, so that alpha itself is never formed."""
    levels = np.arange(totals.max(initial=0))

    def side(counts, log_prior):
        above = len(counts) - np.cumsum(np.bincount(counts, minlength=len(levels) + 1))[:-1]
        return above * _log_plus(log_prior, levels)

    return float(np.sum(side(cells, log_alpha) - side(totals, log_alpha + math.log(r))))


def _loglik(data, child, parents):
    cells, totals = _counts(_labels(data, parents), data[:, child])
    return float(cells @ np.log(cells) - totals @ np.log(totals))
