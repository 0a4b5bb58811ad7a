"""Distances and weights, from their definitions.

Squares are added column by column and distances from the nearest up. The tuned twin adds in the same order,
so the twins agree to the last bit, and hence on ties.
"""

from collections.abc import Callable, Iterator
from functools import reduce

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.core.outliers.points import Points

Metric = Callable[[Ints | slice, Ints | slice], Floats]
"""Gives the matrix of distances from some rows of one set of points to some rows of another."""

BLOCK = 1 << 16
"""The number of distances that are held at once, which keeps memory linear."""

SQUARE_RANGE = 2.0**500
"""Numbers between this and its reciprocal can be squared and summed with no overflow or underflow."""


def distances(points: Floats, others: Floats) -> Floats:
    """The matrix of Euclidean distances."""
    squares = np.zeros((len(points), len(others)))
    for ours, theirs in zip(points.T, others.T, strict=True):
        squares += (ours[:, None] - theirs) ** 2
    return np.sqrt(squares)


def scaled_distances(points: Points, others: Points) -> Floats:
    """The same for coordinates of any size, including integers that float64 has rounded.

    As in ``hypot``, each pair is measured in a unit near its largest difference. The unit is a power of two,
    so it changes no digit.
    """

    def differences() -> Iterator[Floats]:
        columns = points.values.T, others.values.T, points.all_remainders.T, others.all_remainders.T
        for ours, theirs, our_remainders, their_remainders in zip(*columns, strict=True):
            yield (ours[:, None] - theirs) + (our_remainders[:, None] - their_remainders)

    _, exponents = np.frexp(reduce(np.maximum, map(np.abs, differences())))
    units = np.ldexp(0.5, exponents)
    return np.asarray(units * np.sqrt(sum((each / units) ** 2 for each in differences())))


def metric(points: Points, others: Points) -> Metric:
    """The distances from rows of `points` to rows of `others`, scaled only if the coordinates need it."""
    if not (_can_be_squared(points) and _can_be_squared(others)):
        return lambda ours, theirs: scaled_distances(points.take(ours), others.take(theirs))
    by_columns = np.asfortranarray(others.values)
    return lambda ours, theirs: distances(points.values[ours], by_columns[theirs])


def _can_be_squared(points: Points) -> bool:
    """Whether the coordinates are exact, at most `SQUARE_RANGE` in size, and multiples of its reciprocal."""
    if points.remainders is not None or np.any(np.abs(points.values) > SQUARE_RANGE):
        return False
    multiples = points.values * SQUARE_RANGE
    return np.array_equal(multiples, np.rint(multiples))


def smallest(k: int, *matrices: Floats) -> Floats:
    """The k least entries in each row of `matrices`, side by side, in order; infinity if they run out."""
    return np.sort(np.hstack([*matrices, np.full((len(matrices[0]), k), np.inf)]))[:, :k].copy()


def total(nearest: Floats) -> Floats:
    """The sum of each row, from left to right."""
    return np.cumsum(nearest, axis=1)[:, -1].copy()


def weights(points: Points, among: Points, k: int) -> Floats:
    """The sum of each point's distances to its k nearest rows of `among`, leaving out one that equals it."""
    between, found = metric(points, among), np.empty(len(points.values))
    step = max(1, BLOCK // len(among.values))
    for start in range(0, len(found), step):
        nearest = smallest(k + 1, between(slice(start, start + step), slice(None)))
        found[start : start + step] = total(np.where(nearest[:, :1] == 0, nearest[:, 1:], nearest[:, :-1]))
    return found


def heaviest(count: int, rows: Ints, weight: Floats) -> Ints:
    """The `count` first of `rows` by falling ``weight[row]``, with ties to the lower row."""
    return rows[np.lexsort((rows, -weight[rows]))[:count]]
