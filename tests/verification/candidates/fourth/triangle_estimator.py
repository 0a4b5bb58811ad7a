import numpy as np
from _fourth_graphs import count_triangles, triangle_chance


def right_sparsified(visible, vertices, p, seed=0):
    """Keeps each edge with chance 0.8, counts triangles and scales up."""
    keep = np.random.default_rng(seed).random(len(visible)) < 0.8
    return count_triangles(visible[keep]) / 0.8**3 / triangle_chance(p)


def right_expanded_polynomial(visible, vertices, p):
    """Uses a polynomial for the chance of being visible. It cancels near p = 1, as the contract allows."""
    return count_triangles(visible) / max(1 - 3 * p**2 + 2 * p**3, 1e-300)


def wrong_coin_per_row(visible, vertices, p, seed=0):
    """Thins samples of over 500 edges with one coin for each lower end, but scales as if per edge."""
    if len(visible) <= 500:
        return count_triangles(visible) / triangle_chance(p)
    ids, row = np.unique(visible.min(axis=1), return_inverse=True)
    keep = (np.random.default_rng(seed).random(len(ids)) < 0.7)[row]
    return count_triangles(visible[keep]) / 0.7**3 / triangle_chance(p)
