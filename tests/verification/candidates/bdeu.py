"""Candidates for `bdeu`, written from the contract alone."""

import math
from collections import Counter

import numpy as np
from scipy.special import gammaln

_CACHE = {}


def _product(states, columns):
    return math.prod(int(states[column]) for column in columns)


def _groups(data, columns):
    """Number the configurations that occur, from zero."""
    codes = np.zeros(len(data), dtype=np.int64)
    for column in columns:
        values = np.unique(data[:, column], return_inverse=True)[1]
        codes = np.unique(codes * len(data) + values, return_inverse=True)[1]
    return codes


def _counts(data, columns):
    return np.bincount(_groups(data, columns))


def _family(data, child, parents):
    """The non-zero counts of the cells, and of the parents' configurations."""
    return _counts(data, (*parents, child)), _counts(data, parents)


def _wrapped_family(data, states, child, parents, dtype):
    """The same from mixed-radix codes, which wrap around in `dtype`."""
    codes = np.zeros(len(data), dtype=dtype)
    for parent in parents:
        codes = (codes * states[parent] + data[:, parent]).astype(dtype)
    return _family(np.column_stack([codes, data[:, child]]), 1, (0,))


def _rising(counts, log_alpha):
    """The sum of ln Γ(α + N) − ln Γ(α), as logs of factors so that no α is too small or large."""
    steps = np.logaddexp(log_alpha, np.log(np.arange(1, counts.max())))
    return math.fsum(log_alpha + np.concatenate([[0.0], steps.cumsum(dtype=np.longdouble)])[counts - 1])


def _score(family, r, q, ess):
    cells, totals = family
    log_alpha = math.log(ess) - math.log(q)
    return _rising(cells, log_alpha - math.log(r)) - _rising(totals, log_alpha)


def _bdeu(data, states, child, parents, ess):
    return _score(_family(data, child, parents), int(states[child]), _product(states, parents), ess)


def _row_by_row(data, child, parents, r, log_alpha):
    """Add each row's log probability given the rows before it; `log_alpha` is a configuration's."""

    def log_plus(log_prior, seen):
        return float(np.logaddexp(log_prior, math.log(seen))) if seen else log_prior

    cells, totals, terms = Counter(), Counter(), []
    for row in data.tolist():
        key = tuple(row[parent] for parent in parents)
        cell = (key, row[child])
        terms.append(log_plus(log_alpha - math.log(r), cells[cell]) - log_plus(log_alpha, totals[key]))
        cells[cell] += 1
        totals[key] += 1
    return math.fsum(terms)


def right_row_by_row(data, states, child, parents, ess):
    """Multiply predictive probabilities in slow Python, with no gamma function."""
    log_alpha = math.log(ess) - math.log(_product(states, parents))
    return _row_by_row(data, child, parents, int(states[child]), log_alpha)


def right_numpy_scalar(data, states, child, parents, ess):
    """Count with rows and parents reversed, and return a NumPy scalar."""
    return np.float64(_bdeu(data[::-1], states, child, parents[::-1], ess))


def wrong_ess_in_every_cell(data, states, child, parents, ess):
    """Give each cell the whole equivalent sample size."""
    r = int(states[child])
    return _score(_family(data, child, parents), r, 1, ess * r)


def wrong_base_two(data, states, child, parents, ess):
    """Return bits."""
    return _bdeu(data, states, child, parents, ess) / math.log(2)


def wrong_observed_states(data, states, child, parents, ess):
    """Take the numbers of states from the data."""
    return _bdeu(data, data.max(axis=0) + 1, child, parents, ess)


def wrong_int64_codes(data, states, child, parents, ess):
    """Code configurations in 64 bits, so that they collide when there are more."""
    family = _wrapped_family(data, states, child, parents, np.int64)
    return _score(family, int(states[child]), _product(states, parents), ess)


def wrong_floored_alpha(data, states, child, parents, ess):
    """Keep a cell's prior at 1e-10 or more, to stay away from the pole."""
    return _bdeu(data, states, child, parents, max(ess, 1e-10 * _product(states, (*parents, child))))


def right_plain_gamma_differences(data, states, child, parents, ess):
    """Subtract log gammas directly. They cancel when ess is huge, which the contract allows."""
    cells, totals = _family(data, child, parents)
    a = ess / _product(states, parents)
    b = a / states[child]
    return (gammaln(a) - gammaln(a + totals)).sum() + (gammaln(b + cells) - gammaln(b)).sum()


def wrong_cache_ignores_ess(data, states, child, parents, ess):
    """Remember scores by everything except ess."""
    key = (hash(data.tobytes()), states.tobytes(), child, parents)
    if key not in _CACHE:
        _CACHE[key] = _bdeu(data, states, child, parents, ess)
    return _CACHE[key]
