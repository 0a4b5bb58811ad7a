"""Weighs rows of each rank against the rows of all ranks, and keeps the same top n on every rank.

A row is first queried in its own rank's index, where most rows prove light and cost no message. Only a row
that is still heavy is sent to all ranks. Each returns its k + 1 least distances, and the row's rank merges
them. With one rank, the first query is the answer. Every message is a buffer, and a rank answers the rows of
all ranks in one query.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from twinbench.core.arrays import Bools, Floats, Ints
from twinbench.core.outliers.results import Search, Top
from twinbench.core.outliers.stats import CostRecorder
from twinbench.core.ranks import Ranks
from twinbench.impl.outliers.dispatch import index_for
from twinbench.impl.outliers.distributed.regions import regions_of
from twinbench.impl.outliers.knn.index import Index
from twinbench.impl.outliers.knn.results import Neighbours
from twinbench.impl.outliers.ranking import TopN, greatest, row_sums

MESSAGE_NUMBERS = 1 << 20
"""A rank sends about this many numbers at most in one message, which bounds the memory for messages."""

_DONE = -1
"""In place of its count of heavy rows, a rank says with this that it only answers the others."""


class DistributedTopN:
    """The running top n of a search. In its stats, each rank is a node and each batch an iteration."""

    def __init__(self, points: Floats, search: Search, ranks: Ranks) -> None:
        self._top, self._search, self._columns = TopN(search.n), search, points.shape[1]
        self._keep = search.k + 1
        """A row is its own nearest neighbour, at distance 0, so its weight is the sum of k + 1 distances."""
        self._first_row, self._moved_rows = sum(search.shares[: ranks.rank]), np.empty(0, np.int64)
        """This rank's rows are numbered from the first on, until `repartition` lists their numbers."""
        self._ranks, self._rank, self._size = ranks, ranks.rank, ranks.size
        self._costs = CostRecorder(ranks.size, ranks)
        self._costs.round.held[ranks.rank] = points.nbytes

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
        self, query: Callable[..., Neighbours], rows: Ints | Floats | Index, **options: Any
    ) -> Neighbours:
        """Call a `query` method of this rank's index with the search's k, and count its cost."""
        with self.working():
            results = query(rows, self._keep, **options)
        self._costs.round.distances[self._rank] += results.scanned.sum()
        return results

    def weigh(self, index: Index, positions: Ints, only: int = 0) -> None:
        """Weigh the rows at `positions` and update the top n. Other ranks call this or `serve_others`.

        With `only`, the rows serve just to raise the cutoff. Then so many are weighed on all ranks together,
        those of greatest bound, and the cost does not grow with the ranks.
        """
        weights = self.query_locally(index.query_rows, positions, cutoff=self.cutoff).weights
        heavy = self.still_heavy(index, positions, weights)
        if self._size == 1:
            self._top.add(self._row_numbers(index, positions[heavy]), weights[heavy])
            self._costs.end_round()
        else:
            self._weigh_with_others(index, positions[heavy], weights[heavy], len(heavy), only)

    def serve_others(self, index: Index) -> None:
        """Answer the other ranks' queries until every rank has called this."""
        while self._size > 1 and self._weigh_with_others(index, np.empty(0, np.int64), np.empty(0), _DONE):
            pass

    def count_by_rank(self, rows: int) -> Ints:
        with self._costs.sending():
            return self._ranks.counts(rows)

    def heavy_among_each_other(self, points: Floats, counts: Ints) -> Bools:
        """Which of this rank's heavy `points` stay so with neighbours from the heavy points of all ranks.

        Most are heavy only because their neighbours lie on other ranks, where those are heavy too.
        """
        with self._costs.sending():
            pooled = self._ranks.concatenate(points, counts)
        self._costs.broadcast(self._rank, points.size)
        with self.working():
            index = index_for(pooled)
        rows = index.rows - counts[: self._rank].sum()
        (positions,) = ((rows >= 0) & (rows < len(points))).nonzero()
        heavy = np.empty(len(points), bool)
        weights = self.query_locally(index.query_rows, positions, cutoff=self.cutoff).weights
        heavy[rows[positions]] = weights >= self.cutoff
        return heavy

    def repartition(self, points: Floats) -> Floats:
        """Trade this rank's `points` for those of one region, so that neighbours share a rank."""
        regions = regions_of(points, np.array(self._search.shares), self._ranks)
        with self.working():
            order, counts = regions.route(points, self._first_row)
        with self._costs.sending():
            moved, _ = self._ranks.exchange(points.take(order, axis=0), counts)
            self._moved_rows, _ = self._ranks.exchange(order + self._first_row, counts)
        self._costs.scatter(self._rank, counts * (self._columns + 1))
        self._costs.round.held[self._rank] = points.nbytes + moved.nbytes
        self._costs.end_round()
        return moved

    def result(self) -> Top:
        return Top(self._top.rows, self._top.weights, None, self._costs.close())

    def _weigh_with_others(
        self, index: Index, positions: Ints, bounds: Floats, count: int, only: int = 0
    ) -> bool:
        """One round, unless every rank is done."""
        with self._costs.sending():
            counts, limits = self._ranks.stack(np.array([count, only])).T
        if (counts == _DONE).all():
            return False
        counts = np.maximum(counts, 0)
        if (offered := np.where(limits > 0, counts, 0)).sum() > limits.max():
            with self._costs.sending():
                everyones = self._ranks.concatenate(bounds[: offered[self._rank]], offered)
            self._costs.broadcast(self._rank, offered[self._rank])
            chosen, ends = greatest(int(limits.max()), everyones), np.cumsum(offered)
            owners = np.searchsorted(ends, chosen, side="right")
            counts = counts - offered + np.bincount(owners, minlength=self._size)
            if only:
                positions = positions[chosen[owners == self._rank] - (ends - offered)[self._rank]]
        step = MESSAGE_NUMBERS // (self._size * (self._keep + self._columns)) + 1
        for start in range(0, counts.max(), step):
            self._weigh_on_all_ranks(index, positions[start : start + step], np.clip(counts - start, 0, step))
        self._costs.end_round()
        return True

    def _weigh_on_all_ranks(self, index: Index, positions: Ints, counts: Ints) -> None:
        rows, points = self._row_numbers(index, positions), index.points_at(positions)
        with self._costs.sending():
            asked = self._ranks.concatenate(points, counts)
        distances = self.query_locally(index.query, asked, cutoff=self.cutoff).distances
        with self._costs.sending():
            replies, _ = self._ranks.exchange(distances, counts)
        by_row = replies.reshape(self._size, len(rows), self._keep).swapaxes(0, 1)
        nearest = np.sort(by_row.reshape(len(rows), self._size * self._keep))[:, : self._keep]
        with self._costs.sending():
            weighed = self._ranks.concatenate(np.column_stack([rows, row_sums(nearest)]), counts)
        self._top.add(weighed[:, 0].astype(np.int64), weighed[:, 1])
        self._costs.scatter(self._rank, counts * self._keep)
        self._costs.broadcast(self._rank, points.size + 2 * len(rows))

    def _row_numbers(self, index: Index, positions: Ints) -> Ints:
        """The numbers, in the whole data, of the rows at `positions`."""
        rows = index.rows[positions]
        return self._moved_rows[rows] if len(self._moved_rows) else rows + np.int64(self._first_row)
