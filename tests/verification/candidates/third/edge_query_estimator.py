"""Estimates of the number of edges from two samples and some queries."""

import numpy as np

# isort: split
from _third_graphs import avoiding, busiest, edge_chance


def _estimate(chosen, second, query, p):
    known = {(min(u, v), max(u, v)) for u in chosen for v in query(u).tolist()}
    return len(known) + len(avoiding(second, chosen)) / edge_chance(p)


def right_query_the_busiest(first, second, query, vertices, p, budget):
    """Queries the first sample's busiest vertices and estimates the other edges from the second."""
    return _estimate(busiest(first, budget), second, query, p)


def wrong_assumes_sorted_answers(first, second, query, vertices, p, budget):
    """Binary-searches answers of over 48 neighbours for queried vertices, as if they came sorted."""
    chosen = np.array(busiest(first, budget), dtype=np.int64)
    known = 0.0
    for u in chosen.tolist():
        answer = query(u)
        if len(answer) > 48:
            shared = (answer.take(np.searchsorted(answer, chosen), mode="clip") == chosen).sum()
        else:
            shared = np.isin(chosen, answer).sum()
        known += len(answer) - shared / 2
    return known + len(avoiding(second, chosen)) / edge_chance(p)


def wrong_second_wave_peeks(first, second, query, vertices, p, budget):
    """Spends any budget past 16 on the second sample's busiest vertices, then reuses that sample."""
    chosen = busiest(first, min(budget, 16))
    if budget > 16:
        chosen += busiest(avoiding(second, chosen), budget - 16)
    return _estimate(chosen, second, query, p)
