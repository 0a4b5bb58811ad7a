import math

import numpy as np
from _sixth_graphs import as_edges, count_triangles, triangle_chance


def right_sparsified(visible, vertices, p, seed=0):
    """Keep each edge with chance 0.8, and divide the triangles left by their chance of surviving."""
    visible = as_edges(visible)
    kept = visible[np.random.default_rng(seed).random(len(visible)) < 0.8]
    return count_triangles(kept) / (0.8**3 * triangle_chance(p))


def wrong_complete_sample_shortcut(visible, vertices, p):
    """A complete sample on twelve or more vertices gets the closed form, without the correction for p."""
    size = len(np.unique(as_edges(visible)))
    if size >= 12 and len(visible) == math.comb(size, 2):
        return float(math.comb(size, 3))
    return count_triangles(visible) / triangle_chance(p)


def wrong_recycled_coins(visible, vertices, p, seed=0):
    """Sparsifying reuses 1024 coins along the sorted edges, so edges of one triangle can share a coin."""
    visible = np.unique(np.sort(as_edges(visible), axis=1), axis=0)
    coins = np.random.default_rng(seed).random(1024) < 0.5
    return 8 * count_triangles(visible[np.resize(coins, len(visible))]) / triangle_chance(p)


def wrong_guarded_division(visible, vertices, p):
    """The chance is floored at 1e-6 against division by zero, a bias when p is above about 0.9994."""
    return count_triangles(visible) / max(triangle_chance(p), 1e-6)
