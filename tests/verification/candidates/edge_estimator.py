"""Candidates for `edge-estimator`, written from the contract alone."""

import numpy as np


def _edges(visible, p):
    return len(visible) / (1 - p * p)


def right_random_rounding(visible, vertices, p, seed=0):
    """Round the scaled count up or down at random, keeping its mean."""
    return int(_edges(visible, p) + np.random.default_rng(seed).random())


def right_noise_of_mean_zero(visible, vertices, p, seed=0):
    """Add Laplace noise, so that an estimate may be negative or inexact at p = 0."""
    return _edges(visible, p) + np.random.default_rng(seed).laplace()


def right_vertex_by_vertex(visible, vertices, p):
    """Estimate each degree and return half their sum as a NumPy scalar."""
    return (np.unique(visible, return_counts=True)[1] / ((1 - p) * (1 + p))).sum() / 2


def wrong_needs_both_ends(visible, vertices, p):
    """Suppose that one hidden end is enough to lose an edge."""
    return len(visible) / (1 - p) ** 2


def wrong_unscaled(visible, vertices, p):
    """Return the visible count."""
    return len(visible)


def wrong_truncated(visible, vertices, p):
    """Round the estimate down."""
    return int(_edges(visible, p))


def wrong_clipped_to_the_complete_graph(visible, vertices, p):
    """Never report more edges than the vertices could hold."""
    return min(_edges(visible, p), vertices * (vertices - 1) / 2)


def wrong_guarded_division(visible, vertices, p):
    """Add 0.001 to the chance of being seen."""
    return len(visible) / min(1.0, 1 - p * p + 1e-3)


def wrong_colliding_keys(visible, vertices, p):
    """Remove repeats by a key that collides past 1,000 vertices."""
    return _edges(np.unique(visible.min(axis=1) * 1000 + visible.max(axis=1)), p)
