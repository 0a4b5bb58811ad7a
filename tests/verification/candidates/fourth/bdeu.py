import math

import numpy as np
from _fourth_tables import configurations, dirichlet, family, log_rising, tallies
from scipy.special import gammaln

_TABLES = {}


def right_rising_factorials(data, states, child, parents, ess):
    """Sums the logs of rising factorials, with the prior held as a logarithm."""
    totals, cells = family(data, child, parents)
    prior = math.log(ess) - math.log(configurations(states, parents))
    return log_rising(cells, prior - math.log(states[child])) - log_rising(totals, prior)


def wrong_prior_floor(data, states, child, parents, ess):
    """Keeps the cell prior above the smallest single-precision number, which huge families go under."""
    r = int(states[child])
    alpha = max(ess / (r * configurations(states, parents)), float(np.finfo(np.float32).tiny))
    return dirichlet(*family(data, child, parents), alpha, r)


def wrong_wrapping_codes(data, states, child, parents, ess):
    """Packs the parents into 64 bits, so that early parents are shifted out of large families."""
    code = np.zeros(len(data), dtype=np.int64)
    for c in parents:
        code = (code << (int(states[c]) - 1).bit_length()) | data[:, c]
    r = int(states[child])
    return dirichlet(*tallies(code, data[:, child]), ess / (r * configurations(states, parents)), r)


def _table(alpha, size):
    key = (round(alpha, 14), size)
    if key not in _TABLES:
        if len(_TABLES) > 256:
            _TABLES.clear()
        _TABLES[key] = gammaln(alpha + np.arange(size + 1)) - gammaln(alpha)
    return _TABLES[key]


def wrong_rounded_table_key(data, states, child, parents, ess):
    """Caches log-gamma tables under the prior rounded to 14 places, so tiny priors share a table."""
    totals, cells = family(data, child, parents)
    prior = ess / configurations(states, parents)
    return float(
        _table(prior / int(states[child]), len(data))[cells].sum() - _table(prior, len(data))[totals].sum()
    )
