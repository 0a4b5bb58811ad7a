"""A node of the solving-set methods: a share of the rows, and how near the solving set has come to each."""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.impl.floats import WIDTH, aligned, any_less, load, splat, store, where_less
from twinbench.impl.kinds import entry
from twinbench.impl.outliers.coded import CodeIndex
from twinbench.impl.outliers.index import index_for
from twinbench.impl.outliers.lists import clear, weigh
from twinbench.impl.outliers.nearest import buffer_for, empty_sieve, fill_tile, padded, review, scan
from twinbench.impl.outliers.ranking import Leaders, heaviest
from twinbench.impl.outliers.sharing import share_out
from twinbench.impl.outliers.sifting import Marks, copy_marked

INACTIVE = -1.0
"""The bound of a row that is in the solving set or has been shown to be light."""

SIFTED_COLUMNS = 100
"""In fewer, sifting the candidates by their codes costs as much as it saves."""

SIFTED_FROM = 2
"""Until the rows have met over so many times k candidates, nearly every new one is near some lane."""

SIFTED_GAIN = 4
"""Sifting then leaves about one candidate in so many."""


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


class _Round(NamedTuple):
    candidates: Floats
    marks: Marks
    """It has no columns if the candidates were not sifted."""
    fresh: bool
    """Whether it is the first, and the lists are yet to be cleared."""
    cutoff: float
    last: float


class Node:
    def __init__(self, points: Floats, first: int, k: int) -> None:
        """Take charge of `points`, the rows from number `first` on."""
        index, tiles = index_for(points), -(-len(points) // WIDTH)
        self._index, self._first, self._k, self._met = index, first, k, 0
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
        tiles, cost = self._tiles, self.active * candidates.size // WIDTH
        marks = np.empty((len(tiles.bounds), 0), np.uint32)
        worthwhile = candidates.shape[1] >= SIFTED_COLUMNS and self._met > SIFTED_FROM * self._k
        if worthwhile and isinstance(self._index, CodeIndex):
            marks = self._index.sift(candidates, np.where(tiles.bounds < 0, INACTIVE, tiles.reach))
            cost //= SIFTED_GAIN
        shown = _Round(candidates, marks, not self._met, leaders.cutoff, float(leaders.last))
        self._met += len(candidates)

        def show(part: slice) -> int:
            chosen = padded(*candidates.shape)
            chosen[:] = candidates
            room = aligned(candidates.shape[1]), buffer_for(self._k)
            return _tighten(tiles, part.start, part.stop, shown, chosen, *room)

        rows = sum(share_out(show, len(tiles.bounds), cost))
        self.active = int(np.count_nonzero(self._bounds != INACTIVE))
        return rows * len(candidates)

    def offer(self, quota: int) -> Offer:
        """The `quota` active rows of greatest bound."""
        best = heaviest(quota, self._numbers, self._bounds)
        return Offer(self._numbers[best].astype(np.int64), self._bounds[best], self._tiles.points[best])


@entry
def _tighten(
    tiles: _Tiles, start: int, stop: int, shown: _Round, chosen: Floats, tile: Floats, buffer: Floats
) -> int:
    """Returns the number of rows in the tiles that had an active one. `chosen` starts as all candidates."""
    zero, inactive, cutoff, rows = splat(0.0), splat(INACTIVE), splat(shown.cutoff), 0
    for index in range(start, stop):
        bounds, nearest = load(tiles.bounds, index), tiles.nearest[index]
        if not any_less(inactive, bounds):
            continue
        if shown.fresh:
            clear(nearest)
        count = copy_marked(shown.marks[index], shown.candidates, chosen) if shown.marks.size else len(chosen)
        if count:
            fill_tile(tile, tiles.points, index * WIDTH)
        rows += min(WIDTH, len(tiles.points) - index * WIDTH)
        reach = where_less(bounds, zero, inactive, load(tiles.reach, index))
        sieve = scan(empty_sieve(reach), tile, chosen[:count], nearest, buffer)
        if sieve.spilled or any_less(sieve.first, reach):
            store(tiles.reach, index, review(sieve, zero, nearest, buffer).reach)
            bounds = where_less(bounds, zero, inactive, weigh(nearest))
        # A row that ties with the n-th outlier stays active only if it is the lower row.
        tied = where_less(load(tiles.numbers, index), splat(shown.last), bounds, inactive)
        kept = where_less(cutoff, bounds, bounds, tied)
        store(tiles.bounds, index, where_less(bounds, cutoff, inactive, kept))
    return rows
