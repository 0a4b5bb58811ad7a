"""Weighs rows of each rank against the rows of all ranks, and keeps the heaviest.

Only a row that is still heavy among its own rank's rows is sent to the others.
"""

from collections.abc import Callable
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


class Scales:
    """In the ledger, each rank is a node and each call of `weigh` an iteration."""

    def __init__(self, points: Floats, search: Search, ranks: Ranks) -> None:
        self.leaders = Leaders(search.n)
        self._keep = search.k + 1
        """A row is its own nearest, at no distance, so its weight is the sum of k + 1 distances."""
        self._first, self._columns = sum(search.shares[: ranks.rank]), points.shape[1]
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
        with self.working():
            answers = query(*arguments, keep=self._keep, **options)
        self._ledger.round.distances[self._rank] += answers.scanned.sum()
        return answers

    def weigh(self, index: Index, places: Ints) -> None:
        """Give the leaders any of the rows at `places` that beat them. It is collective."""
        weights = self.locally(index.query_rows, places, cutoff=self.leaders.cutoff).weights
        heavy = self.contenders(index, places, weights)
        places = places[heavy]
        if self._size == 1:
            self.leaders.add(self._rows(index, places), weights[heavy])
        else:
            step = MESSAGE // (self._size * (self._keep + self._columns)) + 1
            for start in range(0, max(self.gather(len(heavy))), step):
                part = places[start : start + step]
                self._weigh_everywhere(index, self._rows(index, part), index.points_at(part))
        self._ledger.end_round()

    def result(self) -> Top:
        return Top(self.leaders.rows, self.leaders.weights, None, self._ledger.close())

    def _rows(self, index: Index, places: Ints) -> Ints:
        """The numbers in the whole data of the rows at `places`."""
        return index.rows[places] + np.int64(self._first)

    def _weigh_everywhere(self, index: Index, rows: Ints, points: Floats) -> None:
        ledger, asked = self._ledger, self.gather(points)
        with self.working():
            replies = [index.query(theirs, self._keep, self.leaders.cutoff) for theirs in asked]
        lists = np.hstack(ledger.alltoall([reply.lists for reply in replies]))
        for theirs in self.gather((rows, total(np.sort(lists)[:, : self._keep]))):
            self.leaders.add(*theirs)
        ledger.round.distances[self._rank] += sum(reply.scanned.sum() for reply in replies)
        ledger.send(self._rank, np.arange(self._size), [reply.lists.size for reply in replies])
        ledger.broadcast(self._rank, points.size + 2 * len(rows))
