import math

import numpy as np
from _fifth_tables import as_table, dirichlet, group_ids

SCORES = {}


def right_predictive_product(data, states, child, parents):
    """Sums the log predictive chance of each row under a prior of 1 in each cell."""
    data = as_table(data)
    r = int(states[child])
    return dirichlet(group_ids(data, parents), data[:, child], r, math.log(r))


def wrong_sixteen_bit_child(data, states, child, parents):
    """It narrows the child's column to 16 bits, which merges states that differ by a multiple of 65536."""
    data = as_table(data)
    r = int(states[child])
    return dirichlet(group_ids(data, parents), data[:, child].astype(np.uint16), r, math.log(r))


def wrong_cache_by_sampled_rows(data, states, child, parents):
    """Its cache knows a long table by column sums and every few rows, so a near copy gets a stale score."""
    data = as_table(data)
    r = int(states[child])
    sample = data[:: max(1, len(data) // 256)]
    key = (data.shape, hash(sample.tobytes()), data.sum(axis=0).tobytes(), r, child, tuple(parents))
    if key not in SCORES:
        SCORES[key] = dirichlet(group_ids(data, parents), data[:, child], r, math.log(r))
    return SCORES[key]
