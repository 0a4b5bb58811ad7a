"""The interface that the k-d tree and the quantized index both offer."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Floats, Ints
from twinbench.impl.outliers.knn.results import Neighbours


class Index(Protocol):
    """Holds rows in an order that keeps close ones together. A *position* counts in that order.

    A query keeps each point's `keep` least distances. It may stop early once the weight is under `cutoff`.
    """

    rows: NDArray[np.uint32]
    """The number of the input row at each position."""

    def points_at(self, positions: Ints) -> Floats:
        """The coordinates of the rows at `positions`, which must rise."""

    def query_rows(self, positions: Ints, keep: int, cutoff: float) -> Neighbours:
        """The weights of the index's own rows at `positions`, which must rise."""

    def query(self, points: Floats, keep: int, cutoff: float) -> Neighbours:
        """The weights of a few other `points`, and their lists of distances."""

    def weights_of(self, points: Floats, keep: int) -> Floats:
        """The exact weights of many other `points`. They are reordered so that close ones share a tile."""


class BoundedRows(NamedTuple):
    """Rows of an index, with upper bounds on their weights. All other rows are light or already weighed."""

    source: Index
    positions: Ints
    bounds: Floats
    batch: int
    """How many of them to weigh first."""
