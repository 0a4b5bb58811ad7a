"""The weight of every row. A row is its own nearest, at no distance, so k + 1 distances are found."""

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.impl.outliers.index import SEVERAL_COLUMNS, index_for

GLANCE = 256
"""Copies are looked for only if about so many rows include a pair."""


def weights(points: Floats, k: int) -> Floats:
    rows, found = _without_surplus(points, k + 1), np.zeros(len(points))
    index = index_for(points[rows], every_row=True)
    weighed = np.empty(len(index.rows))
    weighed[index.rows] = index.query_rows(np.arange(len(weighed)), k + 1, 0.0).weights
    found[rows] = weighed
    return found


def weights_among(points: Floats, others: Floats, k: int) -> Floats:
    return index_for(others[_without_surplus(others, k + 1)], every_row=True).weights_of(points, k + 1)


def _without_surplus(points: Floats, keep: int) -> Ints | slice:
    """The rows, less copies of a row past its first `keep`, which weigh 0 and change no other weight.

    Codes cannot rank copies, so each query near them would take the true distance to every one.
    """
    if points.shape[1] < SEVERAL_COLUMNS:
        return slice(None)
    mixture = np.sin(np.arange(points.shape[1]) + 1)
    glance = np.vecdot(points[:: len(points) // GLANCE + 1], mixture)
    if np.diff(np.sort(glance)).all():
        return slice(None)
    order = np.argsort(np.vecdot(points, mixture))
    ranked = points[order]
    runs = np.cumsum(np.append(True, (ranked[1:] != ranked[:-1]).any(axis=1)))
    return np.delete(np.arange(len(points)), order[keep:][runs[keep:] == runs[:-keep]])
