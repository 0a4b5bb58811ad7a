"""Candidates for triangle-estimator."""

import numpy as np
from _fresh_graphs import _chances, _pairs, _triangles


def _thinned(visible, keep, seed):
    return _triangles(_pairs(visible)[np.random.default_rng(seed).random(len(visible)) < keep])


def right_thinned_edges(visible, vertices, p, seed=0):
    """Keeps each edge with chance 0.9 and scales back, so it is noisy even at p = 0."""
    return _thinned(visible, 0.9, seed) / 0.9**3 / _chances(p)[3]


def wrong_thinning_scaled_for_two_edges(visible, vertices, p, seed=0):
    """Thins a sample of over a hundred edges, and scales back as if a triangle had two."""
    keep = 0.9 if len(visible) > 100 else 1.0
    return _thinned(visible, keep, seed) / keep**2 / _chances(p)[3]


def wrong_weights_tabled_by_percent(visible, vertices, p):
    """Looks up the weight at the nearest whole percent of p."""
    return _triangles(visible) / _chances(min(round(100 * p), 99) / 100)[3]
