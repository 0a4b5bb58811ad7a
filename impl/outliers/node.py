"""A node of the solving-set methods, with its share of the rows.

In many columns it only brackets their bounds, and works out those on which a decision hangs. If that comes
to cost more than to keep all of them exact, it goes over to that.
"""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.impl.jit.partition import WorkPartition
from twinbench.impl.jit.threads import per_thread
from twinbench.impl.jit.vectors import LANES, empty_doubles
from twinbench.impl.outliers.brackets import Bracketer
from twinbench.impl.outliers.coded import CodeIndex
from twinbench.impl.outliers.codes import encode
from twinbench.impl.outliers.index import index_for
from twinbench.impl.outliers.nearest import buffer_for
from twinbench.impl.outliers.ranking import Leaders, heaviest, total
from twinbench.impl.outliers.tiles import INACTIVE, Round, Tiles, tighten, tiles_for

BRACKETED_ROWS = 1_000
"""A smaller node would soon spend more on the rows that it offers than brackets save."""

FEW_DOUBTFUL = 24
"""So many rows take their true distances to all members in the time that it takes to code those."""


class Offer(NamedTuple):
    """Rows put forward as candidates."""

    rows: Ints
    bounds: Floats
    points: Floats


class Node:
    def __init__(self, points: Floats, first: int, k: int, alone: bool) -> None:
        """Take charge of `points`, the rows from number `first` on.

        A node that is `alone` picks the next candidates itself, so the bounds in its offer need not be exact.
        """
        index = index_for(points)
        self._points, self._index, self._first, self._k, self._alone = points, index, first, k, alone
        self._places = np.empty(len(points), np.uint32)
        self._places[index.rows] = np.arange(len(points), dtype=np.uint32)
        self._numbers, self._bounds = index.rows.astype(np.float64) + first, np.full(len(points), np.inf)
        self._room = per_thread(lambda columns: (empty_doubles(columns), buffer_for(k)))
        self._fresh, self._saved = True, 0
        """Whether the rows have yet to meet a member, and the true distances that brackets have spared."""
        self._lists: Tiles | Bracketer
        if isinstance(index, CodeIndex) and len(points) >= BRACKETED_ROWS:
            self._lists = Bracketer(index, k, self._bounds)
        else:
            self._keep_exact()
        self.active = len(points)
        self.held = points.nbytes + 8 * k * len(points)

    def enlist(self, candidates: Ints) -> Ints:
        """Move this node's own among `candidates` to the solving set; return their places in `candidates`."""
        rows = candidates - self._first
        (own,) = (rows.view(np.uint64) < len(self._places)).nonzero()
        self._bounds[self._places[rows[own]]] = INACTIVE
        self.active -= len(own)
        return own

    @property
    def brackets(self) -> bool:
        """Whether it still does so, and needs to be shown the earlier members too."""
        return isinstance(self._lists, Bracketer)

    def compare(self, members: Floats, own: Ints, leaders: Leaders, quota: int, lists: Floats) -> int:
        """Meet the candidates, which are the last of the `padded` `members`, and retire the light rows.

        Each one's k nearest distances here go in `lists`, but its search stops once it is seen to be light.
        The node can then `offer` up to `quota` rows. Returns the distances computed.
        """
        candidates, shown = members[-len(lists) :], Round(self._fresh, leaders.cutoff, float(leaders.last))
        if isinstance(self._lists, Bracketer):
            codes = encode(candidates, self._lists.index.frame)
            answers = self._lists.index.query_codes(codes, self._k + 1, leaders.cutoff)
            distances = self._lists.narrow(codes, shown, self.active)
            self._saved += self.active * len(candidates)
            distances += self._resolve(self._lists, members, leaders, quota)
        else:
            answers = self._index.query(candidates, self._k + 1, leaders.cutoff)
            distances = self._show(self._lists, self.active, candidates, shown) if self.active else 0
        lists[:], lists[own] = answers.lists[:, :-1], answers.lists[own, 1:]
        self._fresh, self.active = False, int(np.count_nonzero(self._bounds != INACTIVE))
        return distances + int(answers.scanned.sum())

    def offer(self, quota: int) -> Offer:
        """The `quota` active rows of greatest bound."""
        best = heaviest(quota, self._numbers, self._bounds)
        rows = self._numbers[best].astype(np.int64)
        return Offer(rows, self._bounds[best], self._points.take(rows - self._first, axis=0))

    def _resolve(self, bracketer: Bracketer, members: Floats, leaders: Leaders, quota: int) -> int:
        """Work out the bounds that brackets leave in doubt: few directly, and more by the members' codes."""
        doubtful = bracketer.doubtful(leaders.cutoff, quota, self._alone)
        anew = Round(True, leaders.cutoff, float(leaders.last))
        self._saved -= bracketer.cost(doubtful, len(members))
        if self._saved < 0:
            return self._show(self._keep_exact(), self.active, members, anew)
        if len(doubtful) > FEW_DOUBTFUL:
            index = CodeIndex(members, bracketer.index.frame)
            answers = index.query(self._index.points_at(doubtful), self._k, 0.0)
            bounds = total(answers.lists)
            self._bounds[doubtful] = np.where(
                leaders.yield_to(self._numbers[doubtful], bounds), bounds, INACTIVE
            )
            return int(answers.scanned.sum())
        if len(doubtful):
            tiles = self._tiles_at(doubtful)
            self._show(tiles, len(doubtful), members, anew)
            self._bounds[doubtful] = tiles.bounds.ravel()[: len(doubtful)]
        return len(doubtful) * len(members)

    def _tiles_at(self, places: Ints) -> Tiles:
        return tiles_for(self._index.points_at(places), self._numbers[places], self._bounds[places], self._k)

    def _keep_exact(self) -> Tiles:
        count = len(self._places)
        tiles = self._lists = self._tiles_at(np.arange(count))
        self._numbers, self._bounds = tiles.numbers.ravel()[:count], tiles.bounds.ravel()[:count]
        return tiles

    def _show(self, tiles: Tiles, active: int, members: Floats, shown: Round) -> int:
        def show(start: int, stop: int) -> int:
            return tighten(tiles, start, stop, shown, members, *self._room(members.shape[1]))

        partition = WorkPartition(active * members.size // LANES)
        return sum(partition.split(show, len(tiles.bounds))) * len(members)
