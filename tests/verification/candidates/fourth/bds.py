import math
from collections import Counter

import numpy as np
from _fourth_tables import dirichlet, family, labels, log_rising, tallies


def right_counters(data, states, child, parents, ess):
    """Counts the rows as tuples and spreads the prior over the configurations seen."""
    rows = [tuple(row) for row in data[:, [*parents, child]].tolist()]
    totals = list(Counter(row[:-1] for row in rows).values())
    prior = math.log(ess) - math.log(len(totals))
    return log_rising(list(Counter(rows).values()), prior - math.log(states[child])) - log_rising(
        totals, prior
    )


def wrong_float_codes(data, states, child, parents, ess):
    """Codes configurations by a floating dot product, which merges them past 2^53."""
    columns = list(parents)
    strides = np.cumprod(np.r_[1.0, states[columns]])[:-1]
    totals, cells = tallies(data[:, columns] @ strides, data[:, child])
    r = int(states[child])
    return dirichlet(totals, cells, ess / (r * len(totals)), r)


def wrong_sparse_path_states(data, states, child, parents, ess):
    """When the count table would pass 50,000 cells, keeps only the child states seen and forgets the rest."""
    code = labels(data, parents)
    q, r = int(code.max()) + 1, int(states[child])
    if q * r <= 50_000:
        return dirichlet(*family(data, child, parents), ess / (r * q), r)
    seen, values = np.unique(data[:, child], return_inverse=True)
    return dirichlet(*tallies(code, values), ess / (len(seen) * q), len(seen))
