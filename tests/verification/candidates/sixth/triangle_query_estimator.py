import numpy as np
from _sixth_graphs import ask, away_from, busiest, triangles_by_hubs


def right_hubs_from_first(first, second, query, vertices, p, budget):
    """Ask about the first sample's hubs, and weigh each triangle by what it needs from the second."""
    hubs = busiest(first, budget)
    return triangles_by_hubs(ask(query, hubs), away_from(second, hubs), p)


def wrong_whole_batches_of_queries(first, second, query, vertices, p, budget):
    """Hubs are asked about in batches of 64, and a last batch after the first is not cut to the budget."""
    batch = max(1, min(budget, 64))
    hubs = busiest(first, -(-budget // batch) * batch)
    return triangles_by_hubs(ask(query, hubs), away_from(second, hubs), p)


def wrong_answers_in_single_precision(first, second, query, vertices, p, budget):
    """Answers pass through a float32 buffer, which rounds odd ids above 2^24 to their neighbours."""
    hubs = busiest(first, budget)
    known = ask(lambda hub: np.asarray(query(hub), dtype=np.float32), hubs)
    return triangles_by_hubs(known, away_from(second, hubs), p)
