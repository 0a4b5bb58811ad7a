"""The tuned algorithms, under the names that the public functions call."""

import numpy as np

from twinbench.core.arrays import Bools, Floats
from twinbench.core.outliers.points import Points
from twinbench.core.outliers.results import Search, Top
from twinbench.core.ranks import Ranks
from twinbench.impl.outliers import precision
from twinbench.impl.outliers.branch_and_bound import auto, nested_loop
from twinbench.impl.outliers.solving_set.rounds import solving_set

MAX_SUBSET_SHARE = 0.5
"""A subset with a greater share of the rows takes about as long to search as all of them."""


def weights(points: Points, among: Points, k: int, ranks: Ranks) -> Floats:
    return (
        precision.weights_on_ranks(points, among, k, ranks)
        if ranks.size > 1
        else precision.weights(points, among, k)
    )


def top(points: Points, search: Search, ranks: Ranks) -> Top:
    """The top outliers of the rows that the ranks hold between them, by the method of `search`."""
    method = {"auto": auto, "nested-loop": nested_loop}.get(search.method, solving_set)
    return precision.top(method, points, search, ranks)


def exceeds_limit(points: Points, among: Points, subset: Points, k: int, limit: float) -> Bools:
    """Which `points` weigh more than `limit` with neighbours from `among`.

    Neighbours from a `subset` of those rows are no nearer, so a search of the subset clears most points.
    """
    heavy = np.ones(len(points.values), bool)
    if k <= len(subset.values) <= MAX_SUBSET_SHARE * len(among.values):
        heavy = precision.weights(points, subset, k) >= limit * (1 - 2 * precision.TOLERANCE)
    if heavy.any():
        heavy[heavy] = precision.weights(points.take(heavy), among, k) > limit
    return heavy
