"""The weight of every row."""

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.impl.outliers.index import index_for
from twinbench.impl.outliers.ranking import total
from twinbench.impl.outliers.tree import full_tree

BLOCK = 1 << 21
"""The distances held at once."""


def weights(points: Floats, k: int) -> Floats:
    """A row is its own nearest, at no distance, so its weight is the sum of k + 1 distances."""
    index, found = index_for(points), np.empty(len(points))
    found[index.rows] = index.query_rows(np.arange(len(points)), k + 1, 0.0).weights
    return found


def weights_among(points: Floats, others: Floats, k: int) -> Floats:
    """The points get a tree too, only to put close ones in one tile."""
    index, ordered = index_for(others), full_tree(points)
    found, step = np.empty(len(points)), BLOCK // k + 1
    for start in range(0, len(points), step):
        lists = index.query(ordered.points[start : start + step], k + 1, 0.0).lists
        lists[lists[:, 0] > 0, k] = 0.0
        found[ordered.rows[start : start + step]] = total(lists)
    return found
