import math

from _fourth_tables import configurations, family, likelihood


def right_aic(data, states, child, parents):
    """Log likelihood less the number of free parameters."""
    return likelihood(data, child, parents) - float(
        (int(states[child]) - 1) * configurations(states, parents)
    )


def wrong_penalty_of_sparse_tables(data, states, child, parents):
    """BIC that charges only for the configurations seen once more than 3,000 are possible."""
    q = configurations(states, parents)
    if q > 3000:
        q = len(family(data, child, parents)[0])
    return likelihood(data, child, parents) - math.log(len(data)) / 2 * q * (int(states[child]) - 1)


def wrong_subsample_large_families(data, states, child, parents):
    """BIC that estimates the likelihood from every other row, given three parents and over 2,500 rows."""
    part = data[::2] if len(parents) >= 3 and len(data) > 2500 else data
    fit = likelihood(part, child, parents) * len(data) / len(part)
    return fit - math.log(len(data)) / 2 * configurations(states, parents) * (int(states[child]) - 1)
