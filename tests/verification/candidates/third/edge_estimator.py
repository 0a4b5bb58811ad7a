"""Estimates of the number of edges from one sample."""

import numpy as np

# isort: split
from _third_graphs import edge_chance


def right_half_the_edges(visible, vertices, p, seed=0):
    """Keeps each visible edge on a fair coin and divides by the chance of both."""
    kept = np.random.default_rng(seed).binomial(len(visible), 0.5)
    return 2 * kept / edge_chance(p)


def wrong_clipped_weight(visible, vertices, p):
    """Clips an edge's weight at 200 to tame the variance, a bias once p is above 0.9975."""
    return len(visible) * min(1 / edge_chance(p), 200.0)


def wrong_winsorised_degrees(visible, vertices, p, seed=0):
    """Past 200 vertices in use, averages sampled degrees clipped at 20 times the median, which cuts hubs."""
    degrees = np.unique(visible, return_counts=True)[1]
    if len(degrees) <= 200:
        return len(visible) / edge_chance(p)
    picked = np.random.default_rng(seed).choice(degrees, 200)
    return float(np.minimum(picked, 20 * np.median(picked)).mean() * len(degrees) / 2 / edge_chance(p))
