"""Weighs rows of each rank against the rows of all ranks, and keeps the heaviest.

Only a row that is still heavy among its own rank's rows is sent to the others. If many are, the ranks can
`regroup` their rows, or `tighten` their bounds together.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import Any, TypeVar

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.core.outliers.results import Search, Top
from twinbench.core.outliers.stats import Ledger
from twinbench.core.ranks import Ranks
from twinbench.impl.outliers.answers import Answers
from twinbench.impl.outliers.index import Index
from twinbench.impl.outliers.ranking import Leaders, total

Value = TypeVar("Value")

MESSAGE = 1 << 20
"""About the most numbers that a rank sends at once."""

_ROUNDING = 4 * float(np.finfo(np.float64).eps)
"""Times k, this covers the rounding of a sum of k distances, in any order."""


class Scales:
    """In the ledger, each rank is a node and each exchange an iteration."""

    def __init__(self, points: Floats, search: Search, ranks: Ranks) -> None:
        self.leaders = Leaders(search.n)
        self._keep = search.k + 1
        """A row is its own nearest, at no distance, so its weight is the sum of k + 1 distances."""
        self._first, self._columns = sum(search.shares[: ranks.rank]), points.shape[1]
        self._shares, self._numbers = np.array(search.shares), np.empty(0, np.int64)
        """The rows that each rank was given, and the numbers of this one's once they are regrouped."""
        self._rank, self._size, self._ledger = ranks.rank, ranks.size, Ledger(ranks.size, ranks)
        self._ledger.round.held[ranks.rank] = points.nbytes

    def working(self) -> AbstractContextManager[None]:
        return self._ledger.working(self._rank)

    def gather(self, value: Value) -> list[Value]:
        return self._ledger.allgather(value)

    def contenders(self, index: Index, places: Ints, weights: Floats) -> Ints:
        """Which of the rows at `places` would be among the leaders, if they had these `weights`."""
        (heavy,) = (weights >= self.leaders.cutoff).nonzero()
        if not (weights == self.leaders.cutoff).any():
            return heavy
        return heavy[self.leaders.yield_to(self._rows(index, places[heavy]), weights[heavy])]

    def locally(self, query: Callable[..., Answers], *arguments: Any, **options: Any) -> Answers:
        """Put a `query` to this rank's index, for the search's k, and count its cost."""
        return self._counted(query, *arguments, keep=self._keep, **options)

    def weigh(self, index: Index, places: Ints) -> None:
        """Give the leaders any of the rows at `places` that beat them. Others `weigh` or `wait`."""
        self.gather(True)
        self._weigh(index, places)

    def wait(self, index: Index) -> None:
        """Answer the other ranks until all are waiting."""
        while any(self.gather(False)):
            self._weigh(index, np.empty(0, np.int64))

    def regroup(self, points: Floats) -> Floats:
        """Trade this rank's `points` for a slab of the widest column, so that neighbours meet."""
        numbers, stride = self._first + np.arange(len(points)), math.isqrt(self._shares.sum() // 16) + 1
        sample, drawn = (np.concatenate(self.gather(ours[::stride])) for ours in (points, numbers))
        column = np.abs(sample - np.median(sample, axis=0)).mean(axis=0).argmax()
        # Complex numbers sort by their real parts first, so ties are cut by row, and the slabs stay even.
        cuts = np.sort(sample[:, column] + 1j * drawn)[np.arange(1, self._size) * len(sample) // self._size]
        received = []
        for part in self._messages(len(points), self._columns + 1):
            homes = np.searchsorted(cuts, points[part, column] + 1j * numbers[part])
            going = [np.flatnonzero(homes == rank) + part.start for rank in range(self._size)]
            received += self._ledger.alltoall([(points.take(rows, axis=0), numbers[rows]) for rows in going])
            self._send([len(rows) * (self._columns + 1) for rows in going])
        slab, self._numbers = map(np.concatenate, zip(*received, strict=True))
        self._ledger.round.held[self._rank] = points.nbytes + slab.nbytes
        self._ledger.end_round()
        return slab

    def tighten(self, index: Index, places: Ints, bounds: Floats) -> Floats:
        """Lower the `bounds` of the rows at `places`. Each other rank supplies its share of k neighbours.

        The rest are a row's nearest on its own rank, which are on average no farther than its k nearest.
        """
        k = self._keep - 1
        counts = k * self._shares // self._shares.sum()
        count = int(counts[self._rank])
        shared = bounds * ((k - counts.sum() + count) / k)
        for part in self._messages(len(places), self._size * self._columns):
            points = index.points_at(places[part])
            asked = self.gather(points)
            replies = [np.zeros(len(theirs)) for theirs in asked]
            for rank, theirs in enumerate(asked):
                if count and rank != self._rank:
                    replies[rank] = self._counted(index.bounds_of, theirs, count).weights
            shared[part] += sum(self._ledger.alltoall(replies))
            self._send([len(reply) for reply in replies])
            self._ledger.broadcast(self._rank, points.size)
        self._ledger.end_round()
        return np.asarray(np.minimum(bounds, shared * (1 + k * _ROUNDING)))

    def result(self) -> Top:
        return Top(self.leaders.rows, self.leaders.weights, None, self._ledger.close())

    def _weigh(self, index: Index, places: Ints) -> None:
        weights = self.locally(index.query_rows, places, cutoff=self.leaders.cutoff).weights
        heavy = self.contenders(index, places, weights)
        places = places[heavy]
        if self._size == 1:
            self.leaders.add(self._rows(index, places), weights[heavy])
        else:
            for part in self._messages(len(places), self._size * (self._keep + self._columns)):
                self._weigh_everywhere(index, self._rows(index, places[part]), index.points_at(places[part]))
        self._ledger.end_round()

    def _counted(self, query: Callable[..., Answers], *arguments: Any, **options: Any) -> Answers:
        with self.working():
            answers = query(*arguments, **options)
        self._ledger.round.distances[self._rank] += answers.scanned.sum()
        return answers

    def _messages(self, rows: int, size: int) -> Iterator[slice]:
        """Parts of `rows` that take `size` numbers each. Every rank gets as many parts, some empty."""
        step = MESSAGE // size + 1
        return (slice(start, start + step) for start in range(0, max(self.gather(rows)), step))

    def _send(self, numbers: list[int]) -> None:
        self._ledger.scatter(self._rank, np.array(numbers))

    def _rows(self, index: Index, places: Ints) -> Ints:
        """The numbers in the whole data of the rows at `places`."""
        rows = index.rows[places]
        return self._numbers[rows] if len(self._numbers) else rows + np.int64(self._first)

    def _weigh_everywhere(self, index: Index, rows: Ints, points: Floats) -> None:
        ledger, asked = self._ledger, self.gather(points)
        replies = [self.locally(index.query, theirs, cutoff=self.leaders.cutoff) for theirs in asked]
        lists = np.hstack(ledger.alltoall([reply.lists for reply in replies]))
        for theirs in self.gather((rows, total(np.sort(lists)[:, : self._keep]))):
            self.leaders.add(*theirs)
        self._send([reply.lists.size for reply in replies])
        ledger.broadcast(self._rank, points.size + 2 * len(rows))
