"""The K2 score of a family."""

import math
from functools import lru_cache
from itertools import product

import numpy as np
from scipy.special import gammaln

# isort: split
from _third_tables import dirichlet, family

_LOG_FACTORIAL = gammaln(np.arange(4096) + 1.0)


@lru_cache(maxsize=4096)
def _log_rising(start, count):
    return math.fsum(math.log(start + i) for i in range(count))


def right_cached_rising_factorials(data, states, child, parents):
    """Sums logs of rising factorials, cached by their start and length."""
    totals, cells = family(data, child, parents)
    r = int(states[child])
    return math.fsum(
        [_log_rising(1, c) for c in cells.tolist()] + [-_log_rising(r, t) for t in totals.tolist()]
    )


def wrong_table_check_ignores_states(data, states, child, parents):
    """Uses a table of log factorials if counts and states each fit, and clips when their sum does not."""
    totals, cells = family(data, child, parents)
    r = int(states[child])
    if max(totals.max(), r) >= len(_LOG_FACTORIAL):
        return dirichlet(totals, cells, 1.0, r)
    below = _LOG_FACTORIAL.take(totals + r - 1, mode="clip") - _LOG_FACTORIAL[r - 1]
    return float(_LOG_FACTORIAL[cells].sum() - below.sum())


def wrong_bitset_padding(data, states, child, parents):
    """Counts long binary families with bitsets, and the padding of the last byte counts as rows of zeros."""
    columns = (*parents, child)
    if len(data) < 1024 or not 2 <= len(parents) <= 5 or any(states[c] != 2 for c in columns):
        return dirichlet(*family(data, child, parents), 1.0, int(states[child]))
    ones = [np.packbits(data[:, c].astype(bool)) for c in columns]
    masks = [np.bitwise_and.reduce(choice) for choice in product(*[(~bits, bits) for bits in ones])]
    table = np.array([np.count_nonzero(np.unpackbits(mask)) for mask in masks]).reshape(-1, 2)
    return dirichlet(table.sum(axis=1), table.ravel(), 1.0, 2)
