import numpy as np
from _fourth_graphs import adjacency, count_triangles, edge_chance, hubs, triangle_chance


def _estimate(known, second, p):
    rest = second[~np.isin(second, list(known)).any(axis=1)]
    adj = adjacency(rest)
    total = count_triangles(rest) / triangle_chance(p)
    for v, near in known.items():
        plain = near - known.keys()
        total += sum(len(adj[u] & plain) for u in plain) / 2 / edge_chance(p)
        for u in near & known.keys():
            if u > v:
                total += sum(w not in known or w > u for w in near & known[u])
    return total


def right_hubs_and_closing_edges(first, second, query, vertices, p, budget):
    """Queries the first sample's hubs and weights each triangle by what the second must show of it."""
    return _estimate({v: set(query(v).tolist()) for v in hubs(first, budget)}, second, p)


def wrong_reply_buffer(first, second, query, vertices, p, budget):
    """Keeps only the first 160 neighbours of each reply, losing triangles at large hubs."""
    return _estimate({v: set(query(v)[:160].tolist()) for v in hubs(first, budget)}, second, p)


def wrong_ids_in_single_precision(first, second, query, vertices, p, budget):
    """Stores the replies in single precision, which rounds ids past 2^24."""
    replies = {v: query(v).astype(np.float32) for v in hubs(first, budget)}
    return _estimate({v: set(map(int, near)) for v, near in replies.items()}, second, p)
