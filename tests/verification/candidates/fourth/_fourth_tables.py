import math

import numpy as np
from scipy.special import gammaln


def labels(data, columns):
    code = np.zeros(len(data), dtype=np.int64)
    for c in columns:
        code = np.unique(code * 2**20 + data[:, c], return_inverse=True)[1]
    return code


def tallies(code, values):
    code = np.unique(code, return_inverse=True)[1]
    return np.bincount(code), np.unique(code * 2**20 + values, return_counts=True)[1]


def family(data, child, parents):
    return tallies(labels(data, parents), data[:, child])


def configurations(states, columns):
    return math.prod(int(states[c]) for c in columns)


def dirichlet(totals, cells, alpha, r):
    return float(
        (gammaln(cells + alpha) - gammaln(alpha)).sum()
        - (gammaln(totals + alpha * r) - gammaln(alpha * r)).sum()
    )


def log_rising(counts, log_alpha):
    tail = np.cumsum(np.bincount(counts)[::-1])[::-1][1:]
    steps = np.logaddexp(log_alpha, np.log(np.arange(1, len(tail))))
    return math.fsum([tail[0] * log_alpha, *(tail[1:] * steps)])


def likelihood(data, child, parents):
    totals, cells = family(data, child, parents)
    return float((cells * np.log(cells)).sum() - (totals * np.log(totals)).sum())
