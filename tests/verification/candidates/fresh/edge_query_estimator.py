"""Candidates for edge-query-estimator."""

from collections import Counter

import numpy as np
from _fresh_graphs import _ask, _by_degree, _edge_estimate, _edge_set


def right_random_crawl(first, second, query, vertices, p, budget, seed=0):
    """Walks at random along the answers, asking some vertices again, and reuses the first sample."""
    rng, known, asked = np.random.default_rng(seed), _edge_set(first), set()
    neighbours = ()
    for _ in range(2 * min(budget, vertices)):
        v = int(rng.choice(neighbours) if len(neighbours) and rng.random() < 0.7 else rng.integers(vertices))
        if v in asked or len(asked) < budget:
            asked.add(v)
            neighbours = query(v)
            known |= _edge_set([(v, u) for u in neighbours])
    return _edge_estimate(known, second, p)


def wrong_ties_broken_by_the_second_sample(first, second, query, vertices, p, budget):
    """Chooses by degree in the first sample, but breaks ties by the one it counts in."""
    one, two = Counter(np.ravel(first).tolist()), Counter(np.ravel(second).tolist())
    chosen = sorted(one, key=lambda v: (-one[v], -two[v], v))[:budget]
    return _edge_estimate(_ask(query, chosen), second, p)


def wrong_fruitless_queries_are_free(first, second, query, vertices, p, budget):
    """Charges the budget only for queries that reveal an edge no earlier query did."""
    known, spent = set(), 0
    for v in _by_degree(first, vertices):
        if spent == budget:
            break
        found = _ask(query, [v])
        spent += not found <= known
        known |= found
    return _edge_estimate(known, second, p)
