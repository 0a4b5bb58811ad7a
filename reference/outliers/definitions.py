"""Distances and weights, from their definitions.

Squares are added column by column and distances from the nearest up. The tuned twin adds in the same order,
so the twins agree to the last bit, and hence on ties.
"""

import numpy as np

from twinbench.core.arrays import Floats, Ints

BLOCK = 1 << 16
"""Distances held at once, which keeps memory linear."""


def distances(points: Floats, others: Floats) -> Floats:
    """The matrix of Euclidean distances."""
    squares = np.zeros((len(points), len(others)))
    for ours, theirs in zip(points.T, others.T, strict=True):
        squares += (ours[:, None] - theirs) ** 2
    return np.sqrt(squares)


def smallest(k: int, *matrices: Floats) -> Floats:
    """The k least entries in each row of `matrices`, side by side, in order; infinity if they run out."""
    return np.sort(np.hstack([*matrices, np.full((len(matrices[0]), k), np.inf)]))[:, :k].copy()


def total(nearest: Floats) -> Floats:
    """The sum of each row, from left to right."""
    return np.cumsum(nearest, axis=1)[:, -1].copy()


def weights_among(points: Floats, others: Floats, k: int) -> Floats:
    """The sum of each point's distances to its k nearest `others`, leaving out one that equals it."""
    found = np.empty(len(points))
    step, others = max(1, BLOCK // len(others)), np.asfortranarray(others)
    for start in range(0, len(points), step):
        nearest = smallest(k + 1, distances(points[start : start + step], others))
        found[start : start + step] = total(np.where(nearest[:, :1] == 0, nearest[:, 1:], nearest[:, :-1]))
    return found


def weights(points: Floats, k: int) -> Floats:
    """The sum of each row's distances to its k nearest other rows."""
    return weights_among(points, points, k)


def heaviest(count: int, rows: Ints, weight: Floats) -> Ints:
    """The `count` first of `rows` by falling ``weight[row]``, with ties to the lower row."""
    return rows[np.lexsort((rows, -weight[rows]))[:count]]
