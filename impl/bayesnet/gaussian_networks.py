"""A linear-Gaussian network's coefficients: sampling from them.

A draw depends only on the seed, the variable and the row, so the number of threads does not change a sample.
A pickled network names `sample_gaussian`, so that function must stay in this module.
"""

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.core.bayesnet.dags import causal_order
from twinbench.core.bayesnet.gaussian_network import GaussianModel
from twinbench.impl.jit.decorators import py_callable
from twinbench.impl.jit.partition import WorkPartition
from twinbench.impl.jit.stream import draw

SAMPLED_ROWS_PER_THREAD = 2**13
"""With fewer rows, a variable's work is as short as its calls from Python, and threads wait for the GIL."""


def sample_gaussian(model: GaussianModel, rows: int, seed: int) -> Floats:
    """Return values ``[variables, rows]``. Each thread draws all the variables for its own span of rows."""
    from scipy.special import ndtri

    values, deviations = np.empty((len(model.parents), rows)), np.sqrt(model.variances)
    steps = [(child, np.array(model.parents[child], np.int64)) for child in causal_order(model.parents)]

    def fill(start: int, stop: int) -> None:
        for child, parents in steps:
            own = values[child, start:stop]
            _draw_uniform(np.uint64(seed), child, start, own)
            ndtri(own, out=own)
            noise = model.intercepts[child], deviations[child]
            _add_parents(values, parents, model.coefficients[child], noise, start, own)

    partition = WorkPartition(rows, SAMPLED_ROWS_PER_THREAD)
    partition.split(fill, rows, partition.threads)
    return values


@py_callable
def _draw_uniform(seed: np.uint64, variable: int, start: int, out: Floats) -> None:
    """Draw numbers strictly between 0 and 1 for the rows from `start` on."""
    key = draw(seed, np.uint64(variable))
    for row in range(len(out)):
        out[row] = (np.int64(draw(key, np.uint64(start + row)) >> np.uint64(12)) + 0.5) * 2.0**-52


@py_callable
def _add_parents(
    values: Floats, parents: Ints, coefficients: Floats, noise: tuple[float, float], start: int, own: Floats
) -> None:
    """Give the standard normal draws in `own` the mean and deviation of `noise`, and add the parents."""
    for row in range(len(own)):
        own[row] = noise[0] + noise[1] * own[row]
    for place in range(len(parents)):
        parent, coefficient = values[parents[place], start:], coefficients[place]
        for row in range(len(own)):
            own[row] += coefficient * parent[row]
