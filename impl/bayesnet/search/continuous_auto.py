"""The default learner of continuous data: a search over orders, from the order of the partial variances.

A variable with many strong parents and children is well predicted by all the others, and such variables tend
to come late in a causal order (Reisach et al. 2023). That is only a start, but on dense networks it leaves a
tenth of the errors that a pivoted Cholesky factorisation does before the first restart.
"""

import heapq

import numpy as np

from twinbench.core.arrays import Bools, Floats
from twinbench.core.bayesnet.continuous_defaults import START_DIGITS, start_ridge
from twinbench.core.bayesnet.dags import parents_of
from twinbench.core.bayesnet.moments import Moments
from twinbench.core.bayesnet.settings import Constraints, Search
from twinbench.impl.bayesnet.search.interfaces import GaussianScore, tie_tolerance
from twinbench.impl.bayesnet.search.order_search import order_search
from twinbench.impl.bayesnet.search.stepwise_regression import StepwiseRegression
from twinbench.impl.jit.partition import WorkPartition

VARIABLES_PER_THREAD = 50
"""With fewer, restarts are too short to repay the waking of a thread."""

MOST_THREADS = 8
"""On each rank. Each keeps its own families, and those that try restarts after a kept one work in vain."""


def continuous_auto(score: GaussianScore, constraints: Constraints, search: Search) -> Bools:
    """Return the best DAG found."""
    moments, size = score.data.moments, score.data.variables
    workers = WorkPartition(size if search.restarts else 0, VARIABLES_PER_THREAD, moments.ranks)
    selectors = [StepwiseRegression(score, constraints) for _ in range(min(workers.threads, MOST_THREADS))]
    start = _first_order(np.log(_precisions(moments)).round(START_DIGITS), constraints.required)
    return order_search(selectors, start, constraints, search, tie_tolerance(score), moments.ranks)


def _precisions(moments: Moments) -> Floats:
    """Return the diagonal of the inverse of the correlation matrix, by inverting its Cholesky factor."""
    from scipy.linalg import cholesky, lapack

    matrix = moments.correlations.copy()
    np.fill_diagonal(matrix, 1 + start_ridge(moments))
    inverse, _ = lapack.dtrtri(cholesky(matrix.T, overwrite_a=True, check_finite=False), overwrite_c=True)
    precisions: Floats = np.einsum("ij,ij->i", inverse, inverse)
    return precisions


def _first_order(keys: Floats, required: Bools) -> list[int]:
    """Take each time the variable with the least key, among those whose required parents are taken."""
    children, waiting, order = parents_of(required.T), required.sum(axis=0).tolist(), []
    ready = sorted((key, variable) for variable, key in enumerate(keys.tolist()) if not waiting[variable])
    while ready:
        order.append(heapq.heappop(ready)[1])
        for child in children[order[-1]]:
            waiting[child] -= 1
            if not waiting[child]:
                heapq.heappush(ready, (keys[child], child))
    return order
