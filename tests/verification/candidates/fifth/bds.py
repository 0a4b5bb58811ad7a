import math

import numpy as np
from _fifth_tables import as_table, compact, dirichlet, group_ids


def right_predictive_product(data, states, child, parents, ess):
    """Sums the log predictive chance of each row, with ess spread over the configurations that occur."""
    data = as_table(data)
    ids = group_ids(data, parents)
    return dirichlet(ids, data[:, child], int(states[child]), math.log(ess) - math.log(ids.max() + 1))


def wrong_lone_rows_leave_q(data, states, child, parents, ess):
    """When over 500 rows are alone in their configurations it scores them apart, and omits them from q."""
    data = as_table(data)
    ids, values, r = group_ids(data, parents), data[:, child], int(states[child])
    alone = np.bincount(ids)[ids] == 1
    total = 0.0
    if alone.sum() > 500:
        total = -int(alone.sum()) * math.log(r)
        if alone.all():
            return total
        ids, values = compact(ids[~alone]), values[~alone]
    return total + dirichlet(ids, values, r, math.log(ess) - math.log(ids.max() + 1))


def wrong_parents_stop_early(data, states, child, parents, ess):
    """It stops refining once a batch of 16 parents splits no configuration, though later parents may."""
    data = as_table(data)
    ids = np.zeros(len(data), dtype=np.int64)
    for start in range(0, len(parents), 16):
        block = np.column_stack([ids, data[:, list(parents[start : start + 16])]])
        finer = group_ids(block, range(block.shape[1]))
        if finer.max() == ids.max():
            break
        ids = finer
    return dirichlet(ids, data[:, child], int(states[child]), math.log(ess) - math.log(ids.max() + 1))
