"""The reference's algorithms, under the names that the public functions call."""

from twinbench.core.arrays import Bools, Floats
from twinbench.core.outliers.points import Points
from twinbench.core.ranks import Ranks
from twinbench.reference.outliers import definitions
from twinbench.reference.outliers.search import top

__all__ = ["exceeds_limit", "top", "weights"]


def weights(points: Points, among: Points, k: int, ranks: Ranks) -> Floats:
    """The reference runs in one process, so `ranks` is not needed."""
    return definitions.weights(points, among, k)


def exceeds_limit(points: Points, among: Points, subset: Points, k: int, limit: float) -> Bools:
    """Which `points` weigh more than `limit` with neighbours from `among`. `subset` is not needed."""
    return definitions.weights(points, among, k) > limit
