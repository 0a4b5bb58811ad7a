"""A node of the solving-set methods: a share of the rows, and how near the solving set has come to each."""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.impl.floats import WIDTH, aligned, any_less, load, splat, store, where_less
from twinbench.impl.outliers.compiling import entry
from twinbench.impl.outliers.index import index_for
from twinbench.impl.outliers.lists import clear, weigh
from twinbench.impl.outliers.nearest import buffer_for, empty_sieve, fill_tile, padded, review, scan
from twinbench.impl.outliers.ranking import Leaders, heaviest
from twinbench.impl.outliers.sharing import share_out

INACTIVE = -1.0
"""The bound of a row that is in the solving set or has been shown to be light."""


class Offer(NamedTuple):
    """Rows put forward as candidates."""

    rows: Ints
    bounds: Floats
    points: Floats


class _Tiles(NamedTuple):
    """A node's rows, a tile at a time. They lie in tree order, so a tile's lanes want the same neighbours."""

    points: Floats
    numbers: Floats
    """Each row's number in the whole data."""
    bounds: Floats
    """Its weight with neighbours from the solving set alone."""
    reach: Floats
    """The last of `nearest`, kept apart so that a round need not touch most lists."""
    nearest: Floats
    """``[tiles, k, WIDTH]``: the squared distances behind each bound."""


class Node:
    def __init__(self, points: Floats, first: int, k: int) -> None:
        """Take charge of `points`, the rows from number `first` on."""
        index, tiles = index_for(points), -(-len(points) // WIDTH)
        self._index, self._first, self._k, self._fresh = index, first, k, True
        self._places = np.empty(len(points), np.uint32)
        self._places[index.rows] = np.arange(len(points), dtype=np.uint32)
        numbers, bounds, reach = aligned(3, tiles)
        self._tiles = _Tiles(
            index.points_at(np.arange(len(points))), numbers, bounds, reach, aligned(tiles, k)
        )
        self._numbers, self._bounds = numbers.ravel()[: len(points)], bounds.ravel()[: len(points)]
        numbers[-1:], bounds[-1:], reach[:] = 0, INACTIVE, np.inf
        self._numbers[:], self._bounds[:] = index.rows + float(first), np.inf
        self.active = len(points)
        self.held = points.nbytes + self._tiles.nearest.nbytes

    def enlist(self, candidates: Ints) -> Ints:
        """Move this node's own among `candidates` to the solving set; return their places in `candidates`."""
        (own,) = ((candidates >= self._first) & (candidates < self._first + len(self._places))).nonzero()
        self._bounds[self._places[candidates[own] - self._first]] = INACTIVE
        self.active -= len(own)
        return own

    def find_nearest(self, candidates: Floats, own: Ints, cutoff: float, lists: Floats) -> int:
        """Put each candidate's k nearest distances here in `lists`; return the distances computed.

        The search for a candidate stops once it is seen to be light.
        """
        answers = self._index.query(candidates, self._k + 1, cutoff)
        lists[:] = answers.lists[:, :-1]
        lists[own] = answers.lists[own, 1:]
        return int(answers.scanned.sum())

    def tighten(self, candidates: Floats, leaders: Leaders) -> int:
        """Show `candidates` to the active rows, and retire the light ones; return the distances computed."""
        if not self.active:
            return 0
        fresh, self._fresh = self._fresh, False
        shown = padded(*candidates.shape)
        shown[:] = candidates

        def show(part: slice) -> int:
            room = aligned(candidates.shape[1]), buffer_for(self._k)
            bar = leaders.cutoff, float(leaders.last)
            return _tighten(self._tiles, part.start, part.stop, shown, fresh, *bar, *room)

        rows = sum(share_out(show, len(self._tiles.bounds), self.active * candidates.size // WIDTH))
        self.active = int(np.count_nonzero(self._bounds != INACTIVE))
        return rows * len(candidates)

    def offer(self, quota: int) -> Offer:
        """The `quota` active rows of greatest bound."""
        best = heaviest(quota, self._numbers, self._bounds)
        return Offer(self._numbers[best].astype(np.int64), self._bounds[best], self._tiles.points[best])


@entry
def _tighten(
    tiles: _Tiles,
    start: int,
    stop: int,
    candidates: Floats,
    fresh: bool,
    cutoff: float,
    last: float,
    tile: Floats,
    buffer: Floats,
) -> int:
    """Returns the number of rows in the tiles that had an active one."""
    zero, inactive, shown = splat(0.0), splat(INACTIVE), 0
    for index in range(start, stop):
        bounds, nearest = load(tiles.bounds, index), tiles.nearest[index]
        if not any_less(inactive, bounds):
            continue
        if fresh:
            clear(nearest)
        fill_tile(tile, tiles.points, index * WIDTH)
        shown += min(WIDTH, len(tiles.points) - index * WIDTH)
        reach = where_less(bounds, zero, inactive, load(tiles.reach, index))
        sieve = scan(empty_sieve(reach), tile, candidates, nearest, buffer)
        if sieve.spilled or any_less(sieve.first, reach):
            store(tiles.reach, index, review(sieve, zero, nearest, buffer).reach)
            bounds = where_less(bounds, zero, inactive, weigh(nearest))
        # A row that ties with the n-th outlier stays active only if it is the lower row.
        tied = where_less(load(tiles.numbers, index), splat(last), bounds, inactive)
        kept = where_less(splat(cutoff), bounds, bounds, tied)
        store(tiles.bounds, index, where_less(bounds, splat(cutoff), inactive, kept))
    return shown
