"""Candidates for triangle-query-estimator."""

import numpy as np
from _fresh_graphs import _ask, _by_degree, _chances, _edge_set, _triangle_estimate


def right_both_ways_round(first, second, query, vertices, p, budget):
    """Lets each sample spend half of the budget and count in the other, then averages the two."""
    total = 0.0
    for guide, counted, share in (first, second, budget // 2), (second, first, budget - budget // 2):
        known = _edge_set(guide) | _ask(query, _by_degree(guide, share))
        total += _triangle_estimate(known, counted, _chances(p))
    return total / 2


def wrong_closing_edge_independent(first, second, query, vertices, p, budget):
    """Takes an unknown triangle for a wedge and an independent edge, though they share both ends."""
    chances = _chances(p)
    chances[3] = chances[2] * chances[1]
    return _triangle_estimate(_edge_set(first) | _ask(query, _by_degree(first, budget)), second, chances)


def wrong_odd_budget_rounded_up(first, second, query, vertices, p, budget):
    """Asks both ends of some edges, and rounds the number of edges up when the budget is odd."""
    chosen = np.unique(sorted(_edge_set(first))[: (budget + 1) // 2]).tolist()
    return _triangle_estimate(_ask(query, chosen), second, _chances(p))
