"""Candidates for `k2`, written from the contract alone."""

import math

import numpy as np
from bdeu import _family, _row_by_row, _score, _wrapped_family
from scipy.special import gammaln


def _k2(family, r):
    return _score(family, int(r), 1, int(r))


def right_rule_of_succession(data, states, child, parents):
    """Apply Laplace's rule to one row after another."""
    return _row_by_row(data, child, parents, int(states[child]), math.log(states[child]))


def right_prints(data, states, child, parents):
    """Print the score before returning it."""
    score = _k2(_family(data, child, parents), states[child])
    print("k2", child, parents, score)
    return score


def wrong_no_normaliser(data, states, child, parents):
    """Forget the factor (r − 1)! of each configuration."""
    cells, totals = _family(data, child, parents)
    return gammaln(cells + 1).sum() - gammaln(totals + states[child]).sum()


def wrong_int32_codes(data, states, child, parents):
    """Code the configurations in 32 bits."""
    return _k2(_wrapped_family(data, states, child, parents, np.int32), states[child])


def wrong_uint16_counts(data, states, child, parents):
    """Hold the counts in 16 bits."""
    cells, totals = (counts.astype(np.uint16).astype(float) for counts in _family(data, child, parents))
    return gammaln(cells + 1).sum() + (gammaln(states[child]) - gammaln(totals + states[child])).sum()


def wrong_stirling_past_the_table(data, states, child, parents):
    """Use Stirling's formula without its 1 / 12n term past a table of 1,024 factorials."""

    def log_factorial(n):
        large = np.maximum(n, 1.0)
        return np.where(
            n < 1024, gammaln(n + 1), large * np.log(large) - large + np.log(2 * np.pi * large) / 2
        )

    cells, totals = _family(data, child, parents)
    free = states[child] - 1
    return log_factorial(cells).sum() + (log_factorial(free) - log_factorial(totals + free)).sum()


def wrong_tail_rows_dropped(data, states, child, parents):
    """Past 4,096 rows, count only the full blocks."""
    return _k2(_family(data[: len(data) // 4096 * 4096 or None], child, parents), states[child])
