import math

import numpy as np
from _sixth_tables import as_table, counts_within, dirichlet, family_counts, groups


def right_sparse_counts(data, states, child, parents, ess):
    """Spread the prior over the configurations that occur, and sum log rising factorials."""
    totals, cells = family_counts(data, child, parents)
    return dirichlet(totals, cells, int(states[child]), math.log(ess) - math.log(len(totals)))


def wrong_float_keys_for_q(data, states, child, parents, ess):
    """Configurations are told apart for q by float64 keys, which lose the last parents past 2^53."""
    data = as_table(data)
    keys = np.zeros(len(data))
    for parent in parents:
        keys = keys * (data[:, parent].max() + 1) + data[:, parent]
    log_prior = math.log(ess) - math.log(len(np.unique(keys)))
    return dirichlet(*family_counts(data, child, parents), int(states[child]), log_prior)


def wrong_q_from_richest_block(data, states, child, parents, ess):
    """q is the most configurations in any block of 32768 rows, and not the number in their union."""
    data = as_table(data)
    labels = groups(data, parents)
    q = max(len(np.unique(labels[start : start + 32768])) for start in range(0, len(data), 32768))
    return dirichlet(*counts_within(labels, data[:, child]), int(states[child]), math.log(ess) - math.log(q))
