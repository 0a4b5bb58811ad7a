import numpy as np
from _fifth_graphs import as_edges, ask, away_from, edge_chance, hubs


def right_hubs_from_first(first, second, query, vertices, p, budget):
    """Asks about the first sample's hubs, and estimates the edges away from them by the second sample."""
    chosen = hubs(first, budget)
    return len(ask(query, chosen)) + len(away_from(second, chosen)) / edge_chance(p)


def wrong_equal_samples_are_trusted(first, second, query, vertices, p, budget):
    """It takes two equal samples of 12 or more edges for the whole graph, and skips the correction."""
    if len(first) >= 12 and np.array_equal(first, second):
        return float(len(first))
    chosen = hubs(first, budget)
    return len(ask(query, chosen)) + len(away_from(second, chosen)) / edge_chance(p)


def wrong_ties_pass_the_budget(first, second, query, vertices, p, budget):
    """Past 2000 vertices seen it picks hubs by a degree cutoff, so ties can take it over the budget."""
    ids, degrees = np.unique(as_edges(first), return_counts=True)
    if len(ids) > 2000 and 0 < budget < len(ids):
        chosen = ids[degrees >= np.partition(degrees, len(ids) - budget)[len(ids) - budget]]
    else:
        chosen = hubs(first, budget)
    return len(ask(query, chosen)) + len(away_from(second, chosen)) / edge_chance(p)
