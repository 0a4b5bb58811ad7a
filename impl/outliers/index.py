"""The two kinds of index for nearest neighbours, and the choice between them."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Floats, Ints
from twinbench.impl.outliers.answers import Answers
from twinbench.impl.outliers.coded import CodeIndex
from twinbench.impl.outliers.codes import SAMPLE, frame_for
from twinbench.impl.outliers.queries import TreeIndex
from twinbench.impl.outliers.tree import SMALLEST_LEAF, full_tree

MANY_COLUMNS = 16
SEVERAL_COLUMNS = 5
"""Codes beat the tree from the first of these if a few rows are weighed, and from the second if all are."""

MUCH_BLUR, LITTLE_BLUR = 0.5, 0.02
"""Blurred rows cost all their pairs. Codes may blur these shares, in many columns and in several."""

MANY_ROWS = 2 * SAMPLE
MANY_CELLS = 1 << 14
"""From so many of both, codes repay their making."""


class Index(Protocol):
    """Rows in an order that keeps close ones together. `places` count in that order, and rise."""

    rows: NDArray[np.uint32]
    """The row at each place."""

    def points_at(self, places: Ints) -> Floats: ...

    def query_rows(self, places: Ints, keep: int, cutoff: float) -> Answers:
        """Weigh the index's own rows by `keep` distances, less one, giving up on weights under `cutoff`."""

    def query(self, points: Floats, keep: int, cutoff: float) -> Answers:
        """The same for any `points`, with the lists of distances."""

    def weights_of(self, points: Floats, keep: int) -> Floats:
        """The exact weights of many `points`, which get a tree too, to put close ones in one tile."""

    def bounds_of(self, points: Floats, count: int) -> Answers:
        """For any `points`, nearly exact bounds on the sum of the `count` least distances."""


def code_index(points: Floats, every_row: bool = False, leaf: int = 0) -> CodeIndex | None:
    """An index of codes, if they suit `points`."""
    many = points.shape[1] >= MANY_COLUMNS
    wide = many or (every_row and points.shape[1] >= SEVERAL_COLUMNS)
    if not wide or len(points) < MANY_ROWS or points.size < MANY_CELLS:
        return None
    if not (frame := frame_for(points, sketched=leaf < len(points))):
        return None
    index = CodeIndex(points, frame, leaf)
    return index if index.blurred() <= (MUCH_BLUR if many else LITTLE_BLUR) else None


def index_for(points: Floats, every_row: bool = False, leaf: int = SMALLEST_LEAF) -> Index:
    """The faster kind of index, with at least `leaf` rows in a leaf."""
    return code_index(points, every_row, leaf) or TreeIndex(full_tree(points, leaf))
