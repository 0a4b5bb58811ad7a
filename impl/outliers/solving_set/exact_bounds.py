"""Keeps each active row's k nearest distances to the solving set, and their sum, which bounds its weight.

The rows lie in tiles in the order of the index, so the lanes of a tile have the same neighbours and turn
inactive together. Most tiles are soon skipped whole, and in most of the rest no candidate is near enough to
change a list.
"""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.impl.jit.decorators import py_callable
from twinbench.impl.jit.interrupts import checkpoint
from twinbench.impl.jit.vectors import LANES, any_lane, empty_doubles, load, splat, store, where
from twinbench.impl.outliers.knn.bitonic import clear, weigh
from twinbench.impl.outliers.knn.distances import fill_tile
from twinbench.impl.outliers.knn.selection import empty_queue, flush, scan
from twinbench.impl.outliers.ranking import TopN

INACTIVE = -1.0
"""Stands for the bound of a row that is in the solving set or has been shown to be light."""


class ExactBounds(NamedTuple):
    """Some rows of a node. `rows`, `bounds` and `radius` are ``[tiles, LANES]``."""

    points: Floats
    rows: Floats
    """Each row's number in the whole data."""
    bounds: Floats
    """Its weight with neighbours from the solving set alone."""
    radius: Floats
    """The last of its `nearest`, kept apart so that a round need not read most lists."""
    nearest: Floats
    """``[tiles, k, LANES]``: the squared distances behind each bound."""


class Round(NamedTuple):
    """What the kernels need to know of the current round."""

    is_first: bool
    """Whether the lists of distances are yet to be cleared."""
    cutoff: float
    cutoff_row: float

    @classmethod
    def of(cls, top: TopN, is_first: bool) -> "Round":
        return cls(is_first, top.cutoff, float(top.cutoff_row))


def exact_bounds_for(points: Floats, rows: Floats, bounds: Floats, k: int) -> ExactBounds:
    """The state of rows that have not been compared with any member yet."""
    tiles = -(-len(points) // LANES)
    lanes = empty_doubles(3, tiles)
    lanes[:2, -1:], lanes[2] = INACTIVE, np.inf
    lanes[0].ravel()[: len(points)], lanes[1].ravel()[: len(points)] = rows, bounds
    return ExactBounds(points, lanes[0], lanes[1], lanes[2], empty_doubles(tiles, k))


@py_callable
def tighten_bounds(
    state: ExactBounds, start: int, stop: int, current: Round, members: Floats, tile: Floats, buffer: Floats
) -> int:
    """Compare the tiles from `start` to `stop` with the `padded` `members`, and deactivate the light rows.

    Returns the number of rows in the tiles that had an active one.
    """
    zero, inactive, cutoff, compared = splat(0.0), splat(INACTIVE), splat(current.cutoff), 0
    for index in range(start, stop):
        bounds, nearest = load(state.bounds, index), state.nearest[index]
        if not any_lane(inactive < bounds):
            continue
        checkpoint()
        if current.is_first:
            clear(nearest)
        fill_tile(tile, state.points, index * LANES)
        compared += min(LANES, len(state.points) - index * LANES)
        radius = where(bounds < zero, inactive, load(state.radius, index))
        queue = scan(empty_queue(radius), tile, members, nearest, buffer)
        if queue.spilled or any_lane(queue.first < radius):
            store(state.radius, index, flush(queue, zero, nearest, buffer).radius)
            bounds = where(bounds < zero, inactive, weigh(nearest))
        # A row that ties with the n-th outlier stays active only if it is the lower row.
        tied = where(load(state.rows, index) < splat(current.cutoff_row), bounds, inactive)
        kept = where(cutoff < bounds, bounds, tied)
        store(state.bounds, index, where(bounds < cutoff, inactive, kept))
    return compared
