"""Counting and Dirichlet terms for tables of discrete data."""

import math

import numpy as np
from scipy.special import gammaln


def codes(data, columns):
    """Numbers the configurations that occur from 0."""
    code = np.zeros(len(data), dtype=np.int64)
    for c in columns:
        code = np.unique(code * (int(data[:, c].max()) + 1) + data[:, c], return_inverse=True)[1]
    return code


def tally(code):
    return np.unique(code, return_counts=True)[1]


def family(data, child, parents):
    """The non-zero counts of the configurations and of the cells."""
    code = codes(data, parents)
    return tally(code), tally((code << 21) + data[:, child])


def size(states, columns):
    return math.prod(int(states[c]) for c in columns)


def dirichlet(totals, cells, alpha, r):
    """The log marginal likelihood with alpha in each cell."""
    if r == 1:
        return 0.0
    top = (gammaln(cells + alpha) - gammaln(alpha)).sum()
    return float(top - (gammaln(totals + alpha * r) - gammaln(alpha * r)).sum())


def log_likelihood(totals, cells):
    return float((cells * np.log(cells)).sum() - (totals * np.log(totals)).sum())
