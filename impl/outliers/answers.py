"""What a batch of queries returns."""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.impl.jit.decorators import jit_only
from twinbench.impl.jit.hints import no_unroll
from twinbench.impl.jit.vectors import LANES, lane, load, splat, sqrt, store, where
from twinbench.impl.outliers.lists import weigh


class Answers(NamedTuple):
    weights: Floats
    """The sum of each query's nearest distances but one: the first if it is 0, and otherwise the last.

    A weight under the cutoff says only that the true one is too."""
    lists: Floats
    """All those distances, in rising order, if they were asked for."""
    scanned: Ints
    """The rows that each was compared with."""

    @classmethod
    def blank(cls, count: int, listed: int) -> "Answers":
        return cls(np.zeros(count), np.empty((count, listed)), np.empty(count, np.int64))


@jit_only
def record(answers: Answers, first: int, nearest: Floats, wanted: np.uint64) -> None:
    """Enter the results of the tile of queries from `first` on, in the lanes whose bits are `wanted`.

    It may overwrite `nearest`.
    """
    zero, last = splat(0.0), len(nearest) - 1
    total = weigh(nearest[:last]) + where(zero < load(nearest, 0), zero, sqrt(load(nearest, last)))
    for index in range(answers.lists.shape[1]):
        no_unroll()
        store(nearest, index, sqrt(load(nearest, index)))
    for place in range(min(LANES, len(answers.weights) - first)):
        if wanted >> np.uint64(place) & np.uint64(1):
            answers.weights[first + place] = lane(total, place)
            for index in range(answers.lists.shape[1]):
                no_unroll()
                answers.lists[np.uint64(first + place), index] = nearest[index, place]
