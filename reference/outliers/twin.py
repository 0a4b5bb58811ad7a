"""The reference's algorithms, under the names that the public functions call."""

from twinbench.core.arrays import Bools
from twinbench.core.outliers.points import Points
from twinbench.reference.outliers.definitions import weights
from twinbench.reference.outliers.search import top

__all__ = ["outweigh", "top", "weights"]


def outweigh(points: Points, among: Points, subset: Points, k: int, limit: float) -> Bools:
    """Which `points` weigh more than `limit` with neighbours from `among`. `subset` is not needed."""
    return weights(points, among, k) > limit
