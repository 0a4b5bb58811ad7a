"""Local scores that should not tell equivalent DAGs apart."""

import math

import numpy as np

# isort: split
from _third_tables import codes, family, log_likelihood, size


def right_aic_on_occupied_cells(data, states, child, parents):
    """The log likelihood less the occupied cells that the child adds: a difference of one set function."""
    totals, cells = family(data, child, parents)
    return log_likelihood(totals, cells) - (len(cells) - len(totals))


def wrong_skips_rare_configurations(data, states, child, parents):
    """BIC that skips parent configurations with under a thousandth of the rows."""
    code = codes(data, parents)
    kept = data[np.bincount(code)[code] >= len(data) / 1000]
    fit = log_likelihood(*family(kept, child, parents)) if len(kept) else 0.0
    return fit - math.log(len(data)) / 2 * (int(states[child]) - 1) * size(states, parents)


def wrong_sparse_path_penalty(data, states, child, parents):
    """BIC whose path for six or more parents counts the states that occur, not the declared ones."""
    q = size(states, parents)
    if len(parents) >= 6:
        q = math.prod(len(np.unique(data[:, c])) for c in parents)
    penalty = math.log(len(data)) / 2 * (int(states[child]) - 1) * q
    return log_likelihood(*family(data, child, parents)) - penalty
