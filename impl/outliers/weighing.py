"""The weight of every row."""

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.impl.outliers.queries import Index, full_tree
from twinbench.impl.outliers.ranking import total

BLOCK = 1 << 21
"""The distances held at once."""


def weights(points: Floats, k: int) -> Floats:
    """A row is its own nearest, at no distance, so its weight is the sum of k + 1 distances."""
    tree = full_tree(points)
    found = np.empty(len(points))
    found[tree.rows] = Index(tree).query(tree.points, k + 1).weights
    return found


def weights_among(points: Floats, others: Floats, k: int) -> Floats:
    """The points get a tree too, only to put close ones in one tile."""
    index, ordered = Index(full_tree(others)), full_tree(points)
    found, step = np.empty(len(points)), BLOCK // k + 1
    for start in range(0, len(points), step):
        lists = index.query(ordered.points[start : start + step], k + 1, lists=True).lists
        lists[lists[:, 0] > 0, k] = 0.0
        found[ordered.rows[start : start + step]] = total(lists)
    return found
