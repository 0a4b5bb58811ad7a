"""A node of the solving-set methods: a share of the rows, and how near the solving set has come to each."""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.impl import threads
from twinbench.impl.outliers.lanes import WIDTH, aligned, any_less, load, splat, store, where_less
from twinbench.impl.outliers.nearest import (
    buffer_for,
    clear,
    empty_sieve,
    entry,
    fill_tile,
    scan,
    spill,
    weigh,
)
from twinbench.impl.outliers.queries import query
from twinbench.impl.outliers.ranking import Leaders, heaviest
from twinbench.impl.outliers.tree import build

INACTIVE = -1.0
"""The bound of a row that is in the solving set or has been shown to be light."""

GRAIN = 1 << 18
"""The differences of coordinates that are worth another thread."""


class Offer(NamedTuple):
    """Rows put forward as candidates."""

    rows: Ints
    bounds: Floats
    points: Floats


class _Rows(NamedTuple):
    """A node's rows in tiles. They lie in tree order, so the lanes of a tile want the same neighbours."""

    points: Floats
    numbers: Floats
    """``[tiles, WIDTH]``: each row's number in the whole data."""
    bounds: Floats
    """``[tiles, WIDTH]``: its weight with neighbours from the solving set alone."""
    reach: Floats
    """``[tiles, WIDTH]``: the last of `nearest`, kept apart so that a round need not touch most lists."""
    nearest: Floats
    """``[tiles, k, WIDTH]``: the squared distances behind each bound."""


class Node:
    def __init__(self, points: Floats, first: int, k: int) -> None:
        """Take charge of `points`, the rows from number `first` on."""
        self.first, self.k, self.active = first, k, len(points)
        self.tree = build(points)
        self.places = np.empty(len(points), np.uint32)
        self.places[self.tree.rows] = np.arange(len(points), dtype=np.uint32)
        tiles = -(-len(points) // WIDTH)
        numbers, bounds, reach = aligned(3, tiles)
        numbers.ravel()[: len(points)] = self.tree.rows + np.int64(first)
        bounds[:], reach[:] = np.inf, np.inf
        bounds.ravel()[len(points) :] = INACTIVE
        self.rows = _Rows(self.tree.points, numbers, bounds, reach, aligned(tiles, k))
        self.fresh = True
        self.held = points.nbytes + self.rows.nearest.nbytes

    def enlist(self, candidates: Ints) -> Ints:
        """Move this node's own among `candidates` to the solving set; return their places in `candidates`."""
        own = np.flatnonzero((candidates >= self.first) & (candidates < self.first + len(self.places)))
        self.rows.bounds.ravel()[self.places[candidates[own] - self.first]] = INACTIVE
        return own

    def compare(self, candidates: Offer, leaders: Leaders, lists: Floats) -> int:
        """Tighten the active rows' bounds, and put each candidate's k nearest distances here in `lists`.

        The list of a candidate that is seen to be light may be cut short. Returns the distances computed.
        """
        own = self.enlist(candidates.rows)
        answers = query(self.tree, candidates.points, self.k + 1, leaders.cutoff, lists=True)
        lists[:] = answers.lists[:, :-1]
        lists[own] = answers.lists[own, 1:]
        if not self.active:
            return answers.distances
        columns, fresh, self.fresh = self.tree.points.shape[1], self.fresh, False

        def tighten(span: tuple[int, int]) -> int:
            scratch = aligned(columns), buffer_for(self.k)
            return _tighten(
                self.rows, *span, candidates.points, fresh, leaders.cutoff, float(leaders.last), *scratch
            )

        spans = threads.spans(
            len(self.rows.bounds), GRAIN // (WIDTH * candidates.points.size) + 1, per_thread=8
        )
        return answers.distances + sum(threads.each(tighten, spans)) * len(candidates.rows)

    def offer(self, quota: int) -> Offer:
        """The `quota` active rows of greatest bound."""
        bounds = self.rows.bounds.ravel()
        places = np.flatnonzero(bounds != INACTIVE)
        self.active = len(places)
        rows = self.tree.rows[places] + np.int64(self.first)
        best = heaviest(quota, rows, bounds[places])
        return Offer(rows[best], bounds[places[best]], self.tree.points[places[best]])


@entry
def _tighten(
    rows: _Rows,
    start: int,
    stop: int,
    candidates: Floats,
    fresh: bool,
    cutoff: float,
    last: float,
    tile: Floats,
    buffer: Floats,
) -> int:
    """Show `candidates` to the tiles that have an active row, and retire light rows. Returns the rows shown."""
    zero, inactive, shown = splat(0.0), splat(INACTIVE), 0
    for index in range(start, stop):
        bounds, nearest = load(rows.bounds, index), rows.nearest[index]
        if not any_less(inactive, bounds):
            continue
        if fresh:
            clear(nearest)
        fill_tile(tile, rows.points, index * WIDTH)
        shown += min(WIDTH, len(rows.points) - index * WIDTH)
        reach = where_less(bounds, zero, inactive, load(rows.reach, index))
        sieve = scan(empty_sieve(reach, np.int64(0)), tile, candidates, nearest, buffer)
        if (
            sieve.waiting
            or any_less(sieve.first, reach)
            or any_less(sieve.reach, reach)
            or any_less(splat(1e308), reach)
        ):
            spill(sieve, nearest, buffer, np.bool_(True))
            store(rows.reach, index, load(nearest, len(nearest) - 1))
            bounds = where_less(bounds, zero, inactive, weigh(nearest))
        # A row that ties with the n-th outlier stays active only if it is the lower row.
        tied = where_less(load(rows.numbers, index), splat(last), bounds, inactive)
        kept = where_less(splat(cutoff), bounds, bounds, tied)
        store(rows.bounds, index, where_less(bounds, splat(cutoff), inactive, kept))
    return shown
