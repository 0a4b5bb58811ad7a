"""Weighs rows of each rank against the rows of all ranks, and keeps the same top n on every rank.

A row is first queried in its own rank's index, where most rows prove light and cost no message. Only a row
that is still heavy is sent to all ranks. Each returns its k + 1 least distances, and the row's rank merges
them. With one rank, the first query is the answer.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.core.outliers.results import Search, Top
from twinbench.core.outliers.stats import CostRecorder
from twinbench.core.ranks import Ranks
from twinbench.impl.outliers.knn.index import Index
from twinbench.impl.outliers.knn.results import Neighbours
from twinbench.impl.outliers.ranking import TopN, row_sums

MESSAGE_NUMBERS = 1 << 20
"""A rank sends about this many numbers at most in one message, which bounds the memory for messages."""


class DistributedTopN:
    """The running top n of a search. In its stats, each rank is a node and each batch an iteration."""

    def __init__(self, points: Floats, search: Search, ranks: Ranks) -> None:
        self._top, self._search, self._columns = TopN(search.n), search, points.shape[1]
        self._keep = search.k + 1
        """A row is its own nearest neighbour, at distance 0, so its weight is the sum of k + 1 distances."""
        self._first_row, self._moved_rows = sum(search.shares[: ranks.rank]), np.empty(0, np.int64)
        """This rank's rows are numbered from the first on, until `repartition` lists their numbers."""
        self._rank, self._size, self._costs = ranks.rank, ranks.size, CostRecorder(ranks.size, ranks)
        self._costs.round.held[ranks.rank] = points.nbytes
        self.allgather = self._costs.allgather

    @property
    def cutoff(self) -> float:
        return self._top.cutoff

    def working(self) -> AbstractContextManager[None]:
        """Count the enclosed time as this rank's work."""
        return self._costs.working(self._rank)

    def still_heavy(self, index: Index, positions: Ints, weights: Floats) -> Ints:
        """The indices of those `positions` whose rows would enter the top n if they had these `weights`."""
        (heavy,) = (weights >= self.cutoff).nonzero()
        if not (weights == self.cutoff).any():
            return heavy
        return heavy[self._top.admits(self._row_numbers(index, positions[heavy]), weights[heavy])]

    def query_locally(
        self, query: Callable[..., Neighbours], rows: Ints | Floats, **options: Any
    ) -> Neighbours:
        """Call a `query` method of this rank's index with the search's k, and count its cost."""
        with self.working():
            results = query(rows, self._keep, **options)
        self._costs.round.distances[self._rank] += results.scanned.sum()
        return results

    def weigh(self, index: Index, positions: Ints) -> None:
        """Weigh the rows at `positions` and update the top n. Other ranks call this or `serve_others`."""
        self.allgather(True)
        self._weigh(index, positions)

    def serve_others(self, index: Index) -> None:
        """Answer the other ranks' queries until every rank has called this."""
        while any(self.allgather(False)):
            self._weigh(index, np.empty(0, np.int64))

    def repartition(self, points: Floats) -> Floats:
        """Trade this rank's `points` for an even slab of the widest column, so that neighbours share a rank.

        As in a sample sort, the ranks take the cuts between the slabs from a common sample.
        """
        rows, stride = self._first_row + np.arange(len(points)), math.isqrt(self._search.rows // 16) + 1
        sample, sampled = (np.concatenate(self.allgather(ours[::stride])) for ours in (points, rows))
        column = np.abs(sample - np.median(sample, axis=0)).mean(axis=0).argmax()
        # Complex numbers sort by their real parts first, so ties are cut by row, and the slabs stay even.
        cuts = np.sort(sample[:, column] + 1j * sampled)[np.arange(1, self._size) * len(sample) // self._size]
        received = []
        for part in self._messages(len(points), self._columns + 1):
            targets = np.searchsorted(cuts, points[part, column] + 1j * rows[part])
            going = [np.flatnonzero(targets == rank) + part.start for rank in range(self._size)]
            received += self._costs.alltoall([(points.take(each, axis=0), rows[each]) for each in going])
            self._costs.scatter(self._rank, np.array([len(each) * (self._columns + 1) for each in going]))
        slab, self._moved_rows = map(np.concatenate, zip(*received, strict=True))
        self._costs.round.held[self._rank] = points.nbytes + slab.nbytes
        self._costs.end_round()
        return slab

    def result(self) -> Top:
        return Top(self._top.rows, self._top.weights, None, self._costs.close())

    def _weigh(self, index: Index, positions: Ints) -> None:
        weights = self.query_locally(index.query_rows, positions, cutoff=self.cutoff).weights
        heavy = self.still_heavy(index, positions, weights)
        if self._size == 1:
            self._top.add(self._row_numbers(index, positions[heavy]), weights[heavy])
        else:
            for part in self._messages(len(heavy), self._size * (self._keep + self._columns)):
                self._weigh_on_all_ranks(index, positions[heavy[part]])
        self._costs.end_round()

    def _weigh_on_all_ranks(self, index: Index, positions: Ints) -> None:
        rows, points = self._row_numbers(index, positions), index.points_at(positions)
        asked = self.allgather(points)
        replies = [self.query_locally(index.query, theirs, cutoff=self.cutoff).distances for theirs in asked]
        nearest = np.sort(np.hstack(self._costs.alltoall(replies)))[:, : self._keep]
        for theirs in self.allgather((rows, row_sums(nearest))):
            self._top.add(*theirs)
        self._costs.scatter(self._rank, np.array([reply.size for reply in replies]))
        self._costs.broadcast(self._rank, points.size + 2 * len(rows))

    def _messages(self, rows: int, numbers_per_row: int) -> Iterator[slice]:
        """Cut this rank's `rows` into messages. All ranks get equally many, so some are empty."""
        step = MESSAGE_NUMBERS // numbers_per_row + 1
        return (slice(start, start + step) for start in range(0, max(self.allgather(rows)), step))

    def _row_numbers(self, index: Index, positions: Ints) -> Ints:
        """The numbers, in the whole data, of the rows at `positions`."""
        rows = index.rows[positions]
        return self._moved_rows[rows] if len(self._moved_rows) else rows + np.int64(self._first_row)
