"""The result of a batch of nearest-neighbour queries, and the kernel that fills it in."""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.impl.jit.decorators import jit_only
from twinbench.impl.jit.hints import no_unroll
from twinbench.impl.jit.vectors import LANES, lane, load, splat, sqrt, store, where
from twinbench.impl.outliers.knn.bitonic import weigh


class Neighbours(NamedTuple):
    weights: Floats
    """The sum of each query's nearest distances but one: the first if it is 0, and otherwise the last.

    A weight under the query's cutoff is only an upper bound."""
    distances: Floats
    """All of each query's nearest distances in rising order, if they were asked for."""
    scanned: Ints
    """How many rows each query was compared with."""

    @classmethod
    def empty(cls, queries: int, distances: int) -> "Neighbours":
        return cls(np.zeros(queries), np.empty((queries, distances)), np.empty(queries, np.int64))


@jit_only
def store_results(results: Neighbours, first: int, nearest: Floats, wanted: np.uint64) -> None:
    """Store the results of the tile of queries from `first` on, in the lanes whose bits are `wanted`.

    `nearest` holds their sorted squared distances, and may be overwritten.
    """
    zero, last = splat(0.0), len(nearest) - 1
    total = weigh(nearest[:last]) + where(zero < load(nearest, 0), zero, sqrt(load(nearest, last)))
    for index in range(results.distances.shape[1]):
        no_unroll()
        store(nearest, index, sqrt(load(nearest, index)))
    for place in range(min(LANES, len(results.weights) - first)):
        if wanted >> np.uint64(place) & np.uint64(1):
            results.weights[first + place] = lane(total, place)
            for index in range(results.distances.shape[1]):
                no_unroll()
                results.distances[np.uint64(first + place), index] = nearest[index, place]
