import numpy as np
from _sixth_graphs import as_edges, ask, away_from, busiest, edge_chance, look_up


def right_hubs_from_first(first, second, query, vertices, p, budget, seed=0):
    """Ask about the first sample's hubs, with ties at random, and estimate the rest from the second."""
    hubs = busiest(first, budget, np.random.default_rng(seed))
    return len(ask(query, hubs)) + len(away_from(second, hubs)) / edge_chance(p)


def wrong_ties_by_second_sample(first, second, query, vertices, p, budget):
    """With a budget of 16 or more, ties among hubs go by the second sample, which is then not independent."""
    hubs = busiest(first, budget)
    if budget >= 16:
        ids, degree = np.unique(as_edges(first), return_counts=True)
        ends = np.sort(as_edges(second).ravel())
        again = np.searchsorted(ends, ids, side="right") - np.searchsorted(ends, ids)
        hubs = ids[np.lexsort((-again, -degree))[:budget]]
    return len(ask(query, hubs)) + len(away_from(second, hubs)) / edge_chance(p)


def wrong_bisects_long_answers(first, second, query, vertices, p, budget):
    """Answers of over 128 neighbours are searched for other hubs by bisection, as if they were sorted."""
    hubs = busiest(first, budget)
    known = 0.0
    for hub in hubs:
        near = np.asarray(query(int(hub)))
        shared = look_up(near, hubs)[1] if len(near) > 128 else np.isin(near, hubs)
        known += len(near) - shared.sum() / 2
    return float(known + len(away_from(second, hubs)) / edge_chance(p))
