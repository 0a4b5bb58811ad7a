import math

from _sixth_tables import as_table, configurations, family_counts, log_likelihood


def right_bic(data, states, child, parents):
    """Return BIC, with the free parameters counted exactly from the declared states."""
    free = (int(states[child]) - 1) * configurations(states, parents)
    return log_likelihood(*family_counts(data, child, parents)) - free * math.log(len(data)) / 2


def wrong_saturating_penalty(data, states, child, parents):
    """BIC's number of configurations saturates at the int64 limit, which tells arcs from their reverses."""
    free = (int(states[child]) - 1) * min(configurations(states, parents), 2**63 - 1)
    return log_likelihood(*family_counts(data, child, parents)) - free * math.log(len(data)) / 2


def wrong_thinning_by_family_size(data, states, child, parents):
    """Families of over 2^17 entries are fitted on thinned rows, so different families see different data."""
    data = as_table(data)
    thinned = data[:: math.ceil(len(data) * (len(parents) + 1) / 2**17)]
    fit = log_likelihood(*family_counts(thinned, child, parents)) * len(data) / len(thinned)
    return fit - (int(states[child]) - 1) * configurations(states, parents) * math.log(len(data)) / 2
