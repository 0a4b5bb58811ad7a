"""Sampling linear-Gaussian networks."""

from graphlib import TopologicalSorter

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.core.bayesnet.gaussian_network import GaussianModel
from twinbench.core.stream import draw


def sample_gaussian(model: GaussianModel, rows: int, seed: int) -> Floats:
    """Parents first, each variable is its regression plus noise: the normal quantile of its draw."""
    from scipy.special import ndtri

    values = np.zeros((len(model.parents), rows))
    keys = draw(np.array([seed], np.uint64), np.arange(len(values), dtype=np.uint64))
    for child in TopologicalSorter(dict(enumerate(model.parents))).static_order():
        uniform = ((draw(keys[[child]], np.arange(rows, dtype=np.uint64)) >> np.uint64(12)) + 0.5) * 2.0**-52
        values[child] = model.intercepts[child] + np.sqrt(model.variances[child]) * ndtri(uniform)
        for parent, coefficient in zip(model.parents[child], model.coefficients[child], strict=True):
            values[child] += coefficient * values[parent]
    return values
