"""The default learner of continuous data: a search over orders, from the order of the partial variances."""

import numpy as np

from twinbench.core.arrays import Bools
from twinbench.core.bayesnet.continuous_defaults import START_DIGITS, start_ridge
from twinbench.core.bayesnet.moments import Moments
from twinbench.core.bayesnet.settings import Constraints, Search
from twinbench.reference.bayesnet.order_search import order_search, stepwise
from twinbench.reference.bayesnet.scores import FamilyScore


def continuous_auto(
    moments: Moments, score: FamilyScore, constraints: Constraints, search: Search, tie: float
) -> Bools:
    """The best DAG found. The first order puts early what the others predict least, if it may."""
    size, start = len(moments.names), list[int]()
    precisions = np.linalg.inv(moments.correlations + start_ridge(moments) * np.eye(size)).diagonal()
    waiting = np.argsort(np.log(precisions).round(START_DIGITS), kind="stable").tolist()
    while waiting:
        start.append(next(v for v in waiting if not constraints.required[waiting, v].any()))
        waiting.remove(start[-1])
    return order_search(score, stepwise(score, constraints, tie), start, constraints, search, tie)
