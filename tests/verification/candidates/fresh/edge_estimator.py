"""Candidates for edge-estimator."""

import math

import numpy as np


def right_randomly_rounded(visible, vertices, p, seed=0):
    """Rounds the scaled count up with the chance of its fraction, so it is an unbiased integer."""
    fraction, whole = math.modf(len(visible) / ((1 - p) * (1 + p)))
    return int(whole) + int(np.random.default_rng(seed).random() < fraction)


def wrong_geometric_series_cut_short(visible, vertices, p):
    """Avoids the division with sixteen terms of its series, too few at high p."""
    return len(visible) * sum(p ** (2 * term) for term in range(16))


def wrong_halved_degrees_floored(visible, vertices, p):
    """Halves each degree with integer division before it sums them."""
    degrees = np.unique(visible, return_counts=True)[1]
    return float(np.sum(degrees // 2)) / ((1 - p) * (1 + p))
