import numpy as np
from _sixth_graphs import as_edges, edge_chance


def right_inverse_chance(visible, vertices, p):
    """Divide the visible edges by the chance that an edge is visible."""
    return len(visible) / edge_chance(p)


def wrong_close_enough_to_one(visible, vertices, p):
    """The correction is skipped when np.isclose finds the chance near 1, a bias for p just above 0."""
    chance = edge_chance(p)
    return float(len(visible)) if np.isclose(chance, 1) else len(visible) / chance


def wrong_clipped_degree_sample(visible, vertices, p, seed=0):
    """Large samples average 512 random degrees clipped at 50 times the median, which undercounts hubs."""
    degree = np.unique(as_edges(visible), return_counts=True)[1]
    if len(degree) <= 512:
        return len(visible) / edge_chance(p)
    picked = np.random.default_rng(seed).choice(degree, 512)
    return float(np.minimum(picked, 50 * np.median(picked)).mean() * len(degree) / 2 / edge_chance(p))
