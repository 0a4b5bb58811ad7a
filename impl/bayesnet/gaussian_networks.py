"""A linear-Gaussian network's coefficients: fitting them, sampling from them, and comparing them.

A draw depends only on the seed, the variable and the row, so the number of threads does not change a sample.
A pickled network names `sample_gaussian`, so that function must stay in this module.
"""

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.core.bayesnet.arcs import Parents
from twinbench.core.bayesnet.dags import causal_order
from twinbench.core.bayesnet.gaussian_model import GaussianModel
from twinbench.core.bayesnet.measurements import Measurements
from twinbench.core.bayesnet.moments import Moments, by_size, submatrices
from twinbench.impl.bayesnet.moments import row_blocks
from twinbench.impl.jit.decorators import py_callable
from twinbench.impl.jit.partition import WorkPartition
from twinbench.impl.jit.stream import draw

SAMPLED_ROWS_PER_THREAD = 2**13
"""With fewer rows, a variable's work is as short as its calls from Python, and threads wait for the GIL."""


def fit_gaussian(moments: Moments, dag: Parents) -> GaussianModel:
    """Return the regressions. LAPACK solves all those of one size in one call, in standard units."""
    means, deviations = moments.means, moments.deviations
    coefficients, intercepts, variances = [np.empty(0)] * len(dag), np.empty(len(dag)), np.empty(len(dag))
    for children, members in by_size([(*parents, child) for child, parents in enumerate(dag)]):
        parents, factors = members[:, :-1], np.linalg.cholesky(submatrices(moments.correlations, members))
        standard = np.linalg.solve(factors[:, :-1, :-1].mT, factors[:, -1, :-1, None])[..., 0]
        slopes = standard * deviations[children, None] / deviations[parents]
        intercepts[children] = means[children] - np.vecdot(slopes, means[parents])
        variances[children] = np.square(factors[:, -1, -1] * deviations[children])
        for child, own in zip(children, slopes, strict=True):
            coefficients[child] = own
    return GaussianModel(dag, tuple(coefficients), intercepts, variances)


def gaussian_log_likelihood(model: GaussianModel, data: Measurements) -> float:
    """Return the sum over the rows of all ranks. One product gives a block's standardised residuals."""
    deviations, squares = np.sqrt(model.variances), 0.0
    whitening = (np.eye(len(deviations)) - model.weights) / deviations
    for block in row_blocks(data):
        residuals = block @ whitening - model.intercepts / deviations
        squares += float(np.vdot(residuals, residuals))
    squares = data.ranks.sum(np.array([squares]))[0]
    return -float(squares + data.rows * np.log(2 * np.pi * model.variances).sum()) / 2


def gaussian_kl(p: GaussianModel, q: GaussianModel) -> float:
    """Return KL(p ‖ q) from the mean square, under p, of each residual of q. No matrix is inverted.

    Under p, a variable is a sum of standard normal noises and of the constant 1. Its row of `loadings` holds
    their coefficients. A residual of q is such a sum too, and its mean square is its row's squared length.
    """
    size = len(p.parents)
    loadings, squares = np.zeros((size, size + 1)), 0.0
    for child in causal_order(p.parents):
        loadings[child] = p.coefficients[child] @ loadings[list(p.parents[child])]
        loadings[child, child] = np.sqrt(p.variances[child])
        loadings[child, -1] += p.intercepts[child]
    for child, parents in enumerate(q.parents):
        residual = loadings[child] - q.coefficients[child] @ loadings[list(parents)]
        residual[-1] -= q.intercepts[child]
        squares += residual @ residual / q.variances[child] - 1
    return float(squares + (np.log(q.variances) - np.log(p.variances)).sum()) / 2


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
