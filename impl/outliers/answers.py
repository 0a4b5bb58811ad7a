"""What a batch of queries returns."""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.impl.outliers.compiling import routine
from twinbench.impl.outliers.lanes import WIDTH, lane, load, sqrt
from twinbench.impl.outliers.nearest import weigh


class Answers(NamedTuple):
    weights: Floats
    """The sum of each query's nearest distances. One under the cutoff says only that the true sum is too."""
    lists: Floats
    """The distances in that sum, in rising order, if they were asked for."""
    scanned: Ints
    """The rows that each was compared with."""

    @classmethod
    def blank(cls, count: int, listed: int) -> "Answers":
        return cls(np.zeros(count), np.empty((count, listed)), np.empty(count, np.int64))


@routine
def record(answers: Answers, first: int, nearest: Floats, scanned: int) -> None:
    """Enter the results of the tile of queries from `first` on."""
    used, total = min(WIDTH, len(answers.weights) - first), weigh(nearest)
    for place in range(used):
        answers.weights[first + place], answers.scanned[first + place] = lane(total, place), scanned
    for index in range(answers.lists.shape[1]):
        distances = sqrt(load(nearest, index))
        for place in range(used):
            answers.lists[first + place, index] = lane(distances, place)
