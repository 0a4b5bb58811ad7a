"""A node's rows, a tile at a time, and how near the solving set has come to each."""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.impl.jit.decorators import py_callable
from twinbench.impl.jit.interrupts import checkpoint
from twinbench.impl.jit.vectors import LANES, any_lane, empty_doubles, load, splat, store, where
from twinbench.impl.outliers.lists import clear, weigh
from twinbench.impl.outliers.nearest import empty_sieve, fill_tile, review, scan

INACTIVE = -1.0
"""The bound of a row that is in the solving set or has been shown to be light."""


class Tiles(NamedTuple):
    """The rows lie in tree order, so a tile's lanes want the same neighbours."""

    points: Floats
    numbers: Floats
    """Each row's number in the whole data."""
    bounds: Floats
    """Its weight with neighbours from the solving set alone."""
    reach: Floats
    """The last of `nearest`, kept apart so that a round need not touch most lists."""
    nearest: Floats
    """``[tiles, k, LANES]``: the squared distances behind each bound."""


class Round(NamedTuple):
    fresh: bool
    """Whether it is the first, and the lists are yet to be cleared."""
    cutoff: float
    last: float
    """The weight and the row of the n-th outlier so far."""


def tiles_for(points: Floats, numbers: Floats, bounds: Floats, k: int) -> Tiles:
    """For rows that have met no member yet."""
    count = -(-len(points) // LANES)
    lanes = empty_doubles(3, count)
    lanes[:2, -1:], lanes[2] = INACTIVE, np.inf
    lanes[0].ravel()[: len(points)], lanes[1].ravel()[: len(points)] = numbers, bounds
    return Tiles(points, lanes[0], lanes[1], lanes[2], empty_doubles(count, k))


@py_callable
def tighten(
    tiles: Tiles, start: int, stop: int, shown: Round, members: Floats, tile: Floats, buffer: Floats
) -> int:
    """Show the `padded` members to some tiles. Returns the rows in those that had an active one."""
    zero, inactive, cutoff, rows = splat(0.0), splat(INACTIVE), splat(shown.cutoff), 0
    for index in range(start, stop):
        bounds, nearest = load(tiles.bounds, index), tiles.nearest[index]
        if not any_lane(inactive < bounds):
            continue
        checkpoint()
        if shown.fresh:
            clear(nearest)
        fill_tile(tile, tiles.points, index * LANES)
        rows += min(LANES, len(tiles.points) - index * LANES)
        reach = where(bounds < zero, inactive, load(tiles.reach, index))
        sieve = scan(empty_sieve(reach), tile, members, nearest, buffer)
        if sieve.spilled or any_lane(sieve.first < reach):
            store(tiles.reach, index, review(sieve, zero, nearest, buffer).reach)
            bounds = where(bounds < zero, inactive, weigh(nearest))
        # A row that ties with the n-th outlier stays active only if it is the lower row.
        tied = where(load(tiles.numbers, index) < splat(shown.last), bounds, inactive)
        kept = where(cutoff < bounds, bounds, tied)
        store(tiles.bounds, index, where(bounds < cutoff, inactive, kept))
    return rows
