import math

import numpy as np
from _sixth_tables import as_table, configurations, counts_within, dirichlet, family_counts, renumber


def right_sparse_counts(data, states, child, parents, ess):
    """Sum log rising factorials over the cells that occur, with the prior kept as a logarithm."""
    log_prior = math.log(ess) - math.log(configurations(states, parents))
    return dirichlet(*family_counts(data, child, parents), int(states[child]), log_prior)


def wrong_wrapping_keys(data, states, child, parents, ess):
    """Mixed-radix keys wrap at 2^64, which erases early parents if later ones have many factors of two."""
    data = as_table(data)
    keys = np.zeros(len(data), dtype=np.int64)
    for parent in parents:
        keys = keys * int(states[parent]) + data[:, parent]
    log_prior = math.log(ess) - math.log(configurations(states, parents))
    return dirichlet(*counts_within(renumber(keys), data[:, child]), int(states[child]), log_prior)


def wrong_floor_under_prior(data, states, child, parents, ess):
    """A guard against underflow lifts a configuration's prior to 1e-100, which huge families go below."""
    prior = max(float(ess) / configurations(states, parents), 1e-100)
    return dirichlet(*family_counts(data, child, parents), int(states[child]), math.log(prior))


def wrong_limit_for_strong_prior(data, states, child, parents, ess):
    """A cell prior over a thousand times the rows, on a long table, is treated as infinitely strong."""
    r, q = int(states[child]), configurations(states, parents)
    if len(data) >= 500 and float(ess) / (r * q) > 1000 * len(data):
        return -len(data) * math.log(r)
    return dirichlet(*family_counts(data, child, parents), r, math.log(ess) - math.log(q))
