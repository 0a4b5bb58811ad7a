"""Candidates for `triangle-estimator`, written from the contract alone."""

import numpy as np
from triangle_count import _compact, _count, _support


def _chance(p):
    return (1 - p) ** 2 * (1 + 2 * p)


def right_one_random_edge(visible, vertices, p, seed=0):
    """Scale up the triangles on a single edge drawn at random."""
    if not len(visible):
        return 0
    return np.random.default_rng(seed).choice(_support(visible)) * len(visible) / 3 / _chance(p)


def right_expanded_chance(visible, vertices, p):
    """Add the chances that no corner hides and that one does."""
    return _count(visible) / ((1 - p) ** 3 + 3 * p * (1 - p) ** 2)


def wrong_independent_edges(visible, vertices, p):
    """Suppose that the three edges vanish independently."""
    return _count(visible) / (1 - p * p) ** 3


def wrong_no_corner_may_hide(visible, vertices, p):
    """Forget that a triangle with one hidden corner is visible."""
    return _count(visible) / (1 - p) ** 3


def wrong_capped_weight(visible, vertices, p):
    """Cap a triangle's weight at 20 to tame the variance."""
    return _count(visible) * min(1 / _chance(p), 20)


def wrong_rounded(visible, vertices, p):
    """Round the estimate to the nearest integer."""
    return round(_count(visible) / _chance(p))


def wrong_two_percent_low(visible, vertices, p):
    """Shrink the estimate by 2% whenever something may be hidden."""
    return _count(visible) / _chance(p) * (0.98 if p else 1)


def wrong_hubs_taken_as_shown(visible, vertices, p):
    """Trust that a vertex of visible degree above 50 did not hide, and weigh its triangles less."""
    labels, degrees = _compact(visible)
    rest = _count(labels[(degrees[labels] <= 50).all(axis=1)])
    return rest / _chance(p) + (_count(visible) - rest) / (1 - p * p)
