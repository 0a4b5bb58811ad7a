import numpy as np
from _fourth_graphs import edge_chance, hubs


def _estimate(asked, second, query, p):
    known = {(min(v, u), max(v, u)) for v in asked for u in query(v).tolist()}
    return len(known) + int((~np.isin(second, asked).any(axis=1)).sum()) / edge_chance(p)


def right_hubs_from_first(first, second, query, vertices, p, budget):
    """Counts edges at the first sample's hubs exactly and estimates the rest from the second."""
    return _estimate(hubs(first, budget), second, query, p)


def wrong_whole_batches(first, second, query, vertices, p, budget):
    """Sends large budgets in whole batches of 32 queries, so the last batch can overspend."""
    spend = budget if budget <= 32 else -(-budget // 32) * 32
    return _estimate(hubs(first, spend), second, query, p)


def wrong_spare_budget_on_second(first, second, query, vertices, p, budget):
    """Spends a dozen or more spare queries on the second sample's hubs, then reuses that sample."""
    asked = hubs(first, budget)
    spare = budget - len(asked)
    if spare >= 12:
        asked += hubs(second[~np.isin(second, asked).any(axis=1)], spare)
    return _estimate(asked, second, query, p)
