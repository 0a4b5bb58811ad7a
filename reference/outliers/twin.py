"""The reference's algorithms, under the names that the public functions call."""

from twinbench.reference.outliers.definitions import weights, weights_among
from twinbench.reference.outliers.search import top

__all__ = ["top", "weights", "weights_among"]
