"""Estimates of the number of triangles from two samples and some queries."""

from _third_graphs import avoiding, busiest, edge_chance, neighbours, triangle_chance, triangles


def _estimate(chosen, second, query, p, limit=None):
    true = {u: set(query(u).tolist()) for u in chosen}
    queried = set(true)
    rest = avoiding(second, queried)
    seen = neighbours(rest)
    two = three = one = 0
    for mine in true.values():
        for v in mine & queried:
            common = mine & true[v]
            two += len(common - queried)
            three += len(common & queried)
        outside = set(sorted(mine - queried)[:limit])
        one += sum(len(seen[v] & outside) for v in outside if v in seen)
    return two / 2 + three / 6 + one / 2 / edge_chance(p) + triangles(rest) / triangle_chance(p)


def right_by_queried_corners(first, second, query, vertices, p, budget):
    """Weighs each triangle by its chance of being seen, given how many of its corners were queried."""
    return _estimate(busiest(first, budget), second, query, p)


def wrong_whole_batches(first, second, query, vertices, p, budget):
    """Asks in batches of up to 24 and checks the budget only between them, so the last can overspend."""
    ranked, chosen = busiest(first, vertices), []
    while len(chosen) < min(budget, len(ranked)):
        chosen += ranked[len(chosen) : len(chosen) + min(budget, 24)]
    return _estimate(chosen, second, query, p)


def wrong_neighbour_cap(first, second, query, vertices, p, budget):
    """Closes wedges among only 256 neighbours of a queried vertex, and does not scale up."""
    return _estimate(busiest(first, budget), second, query, p, limit=256)
