"""The weight of every row. A row is its own nearest, at no distance, so k + 1 distances are found."""

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.impl.outliers.index import index_for


def weights(points: Floats, k: int) -> Floats:
    index, found = index_for(points, every_row=True), np.empty(len(points))
    found[index.rows] = index.query_rows(np.arange(len(points)), k + 1, 0.0).weights
    return found


def weights_among(points: Floats, others: Floats, k: int) -> Floats:
    return index_for(others, every_row=True).weights_of(points, k + 1)
