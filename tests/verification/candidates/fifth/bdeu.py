import math

import numpy as np
from _fifth_tables import as_table, compact, configurations, dirichlet, group_ids, refine
from scipy.special import gammaln


def right_predictive_product(data, states, child, parents, ess):
    """Sums the log predictive chance of each row, with the prior held as a logarithm."""
    data = as_table(data)
    log_mass = math.log(ess) - math.log(configurations(states, parents))
    return dirichlet(group_ids(data, parents), data[:, child], int(states[child]), log_mass)


def wrong_keys_by_float_product(data, states, child, parents, ess):
    """It builds keys with a float dot product whenever they fit int64, so they merge from 2^53 to 2^63."""
    data = as_table(data)
    q = configurations(states, parents)
    if parents and q < 2**63:
        strides = np.array([configurations(states, parents[:i]) for i in range(len(parents))], dtype=float)
        ids = compact((data[:, list(parents)] * strides).sum(axis=1))
    else:
        ids = group_ids(data, parents)
    return dirichlet(ids, data[:, child], int(states[child]), math.log(ess) - math.log(q))


def wrong_stirling_for_large_counts(data, states, child, parents, ess):
    """For counts past 2048 it uses Stirling's formula without the 1 / (12 x) term."""
    data = as_table(data)
    ids = group_ids(data, parents)
    mass = float(ess) / configurations(states, parents)

    def rising(counts, prior):
        ends = counts + prior
        rough = (ends - 0.5) * np.log(ends) - ends + math.log(2 * math.pi) / 2
        return float((np.where(counts > 2048, rough, gammaln(ends)) - gammaln(prior)).sum())

    cells = np.bincount(refine(ids, data[:, child]))
    return rising(cells, mass / int(states[child])) - rising(np.bincount(ids), mass)


def wrong_floor_on_the_prior(data, states, child, parents, ess):
    """It floors the cell prior at 1e-200 against underflow, which vast parent sets go below."""
    data = as_table(data)
    r = int(states[child])
    cell = max(float(ess) / (r * configurations(states, parents)), 1e-200)
    return dirichlet(group_ids(data, parents), data[:, child], r, math.log(cell * r))
