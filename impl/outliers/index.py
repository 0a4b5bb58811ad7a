"""The two kinds of index for nearest neighbours, and the choice between them."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Floats, Ints
from twinbench.impl.outliers.answers import Answers
from twinbench.impl.outliers.codes import SAMPLE, Frame, frame_for
from twinbench.impl.outliers.queries import TreeIndex
from twinbench.impl.outliers.screening import CodeIndex
from twinbench.impl.outliers.tree import SMALLEST_LEAF, full_tree

MANY_COLUMNS = 28
MANY_ROWS = 2 * SAMPLE
MANY_CELLS = 1 << 14
"""From so many of all three, codes repay their making."""


class Index(Protocol):
    """Rows in an order that keeps close ones together. `places` count in that order, and rise."""

    rows: NDArray[np.uint32]
    """The row at each place."""

    def points_at(self, places: Ints) -> Floats: ...

    def query_rows(self, places: Ints, keep: int, cutoff: float) -> Answers:
        """Sum the `keep` nearest distances of the index's own rows, giving up on sums under `cutoff`."""

    def query(self, points: Floats, keep: int, cutoff: float) -> Answers:
        """The same for any `points`, with the lists of distances."""


def code_frame(points: Floats) -> Frame | None:
    """A frame, if codes suit `points`."""
    large = points.shape[1] >= MANY_COLUMNS and len(points) >= MANY_ROWS and points.size >= MANY_CELLS
    return frame_for(points) if large else None


def index_for(points: Floats, leaf: int = SMALLEST_LEAF) -> Index:
    """The faster kind of index, with at least `leaf` rows in a leaf."""
    frame = code_frame(points)
    return CodeIndex(points, frame, leaf) if frame else TreeIndex(full_tree(points, leaf))
