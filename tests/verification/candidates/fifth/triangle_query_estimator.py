import numpy as np
from _fifth_graphs import as_edges, ask, away_from, hubs, mixed_triangles


def right_hubs_from_first(first, second, query, vertices, p, budget):
    """Asks about the first sample's hubs, and weighs triangles by the edges left to the second sample."""
    chosen = hubs(first, budget)
    return mixed_triangles(ask(query, chosen), away_from(second, chosen), p)


def wrong_long_answers_taken_as_sorted(first, second, query, vertices, p, budget):
    """It finds other hubs in an answer of over 100 neighbours by bisection, as if the answer were sorted."""
    chosen = np.sort(hubs(first, budget))
    known = [as_edges([])]
    for i, hub in enumerate(chosen):
        near = np.asarray(query(int(hub)))
        if len(near) > 100:
            places = np.minimum(np.searchsorted(near, chosen[:i]), len(near) - 1)
            near = np.delete(near, places[near[places] == chosen[:i]])
        else:
            near = near[~np.isin(near, chosen[:i])]
        known.append(np.column_stack([np.full(len(near), hub), near]))
    return mixed_triangles(np.vstack(known), away_from(second, chosen), p)


def wrong_ample_budget_shortcut(first, second, query, vertices, p, budget):
    """If it can ask about all of 4 or more vertices seen, it ignores the edges among those never seen."""
    chosen = hubs(first, budget)
    rest = as_edges([]) if 4 <= len(chosen) < budget else away_from(second, chosen)
    return mixed_triangles(ask(query, chosen), rest, p)
