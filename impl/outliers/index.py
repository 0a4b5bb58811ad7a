"""The two kinds of index for nearest neighbours, and the choice between them."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Floats, Ints
from twinbench.impl.outliers.answers import Answers
from twinbench.impl.outliers.codes import Frame, frame_for
from twinbench.impl.outliers.queries import TreeIndex
from twinbench.impl.outliers.screening import CodeIndex
from twinbench.impl.outliers.tree import full_tree

MANY_COLUMNS = 20
MANY_ROWS = 512
"""From so many of both, codes repay their making."""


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
    return frame_for(points) if points.shape[1] >= MANY_COLUMNS and len(points) >= MANY_ROWS else None


def index_for(points: Floats) -> Index:
    frame = code_frame(points)
    return CodeIndex(points, frame) if frame else TreeIndex(full_tree(points))
