import math

from _fifth_tables import as_table, configurations, dirichlet, group_ids, log_likelihood


def right_bic(data, states, child, parents):
    """Returns BIC, with the free parameters counted exactly from the declared states."""
    data = as_table(data)
    free = (int(states[child]) - 1) * configurations(states, parents)
    return log_likelihood(group_ids(data, parents), data[:, child]) - free * math.log(len(data)) / 2


def wrong_sparse_path_counts_seen(data, states, child, parents):
    """It is BDeu, but past 2^22 cells its sparse path takes q from the configurations that occur."""
    data = as_table(data)
    ids, r, q = group_ids(data, parents), int(states[child]), configurations(states, parents)
    if r * q > 2**22:
        q = int(ids.max()) + 1
    return dirichlet(ids, data[:, child], r, -math.log(q))


def wrong_constant_child_shortcut(data, states, child, parents):
    """It is BIC, but a constant child of three or more parents scores 0, without its penalty."""
    data = as_table(data)
    values = data[:, child]
    if len(parents) >= 3 and values.min() == values.max():
        return 0.0
    free = (int(states[child]) - 1) * configurations(states, parents)
    return log_likelihood(group_ids(data, parents), values) - free * math.log(len(data)) / 2
