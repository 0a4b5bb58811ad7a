"""The tuned algorithms, under the names that the public functions call."""

from twinbench.core.arrays import Floats
from twinbench.core.outliers.results import Search, Top
from twinbench.core.ranks import Ranks
from twinbench.impl.outliers.pruning import auto, nested_loop
from twinbench.impl.outliers.solving import solving_set
from twinbench.impl.outliers.weighing import weights, weights_among

__all__ = ["top", "weights", "weights_among"]


def top(points: Floats, search: Search, ranks: Ranks) -> Top:
    method = {"auto": auto, "nested-loop": nested_loop}.get(search.method, solving_set)
    return method(points, search, ranks)
