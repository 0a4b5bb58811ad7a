"""Candidates for equivalent-score."""

import math

import numpy as np
from _fresh_counts import _labels, _loglik, _refine, _size


def _collisions(data, columns):
    counts = np.bincount(_labels(data, columns))
    return int(counts @ counts)


def right_collision_entropy(data, states, child, parents):
    """Takes a difference of collision entropies, less the squared in-degree and a cost for the child."""
    fit = math.log(_collisions(data, (*parents, child)) / _collisions(data, parents))
    # A covered reversal swaps two in-degrees, so any function of the in-degree keeps its sum.
    return len(data) * fit - len(parents) ** 2 - (1 + child) * int(states[child])


def wrong_parameters_capped_at_the_rows(data, states, child, parents):
    """Is BIC, but charges a family for no more parameters than there are rows."""
    parameters = min(_size(states, parents) * (int(states[child]) - 1), len(data))
    return _loglik(data, child, parents) - parameters * math.log(len(data)) / 2


def wrong_smoothed_likelihood(data, states, child, parents):
    """Adds a thousandth to every cell before it takes the log likelihood."""
    labels = _labels(data, parents)
    cells = _refine(labels, data[:, child])
    chance = (np.bincount(cells)[cells] + 1e-3) / (np.bincount(labels)[labels] + 1e-3 * states[child])
    return float(np.log(chance).sum())
