"""Weighs the rows of each rank's tree against those of all ranks, and keeps the heaviest.

Only a row that is still heavy among its own rank's rows is sent to the others.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TypeVar

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.core.outliers.results import Search, Top
from twinbench.core.outliers.stats import Ledger
from twinbench.core.ranks import Ranks
from twinbench.impl.outliers.answers import Answers
from twinbench.impl.outliers.crowding import crowded
from twinbench.impl.outliers.index import Index
from twinbench.impl.outliers.queries import TreeIndex
from twinbench.impl.outliers.ranking import Leaders, total

Value = TypeVar("Value")

MESSAGE = 1 << 20
"""About the most numbers that a rank sends at once."""

COUNTED_COLUMNS = 6
COUNTED_ROWS = 512
"""Counting neighbours first pays in fewer columns than those, and for more rows than these."""


class Scales:
    """Each rank is a node, and each call of `weigh` an iteration."""

    def __init__(self, points: Floats, build: Callable[[], Index], search: Search, ranks: Ranks) -> None:
        self._k, self._first = search.k, sum(search.shares[: ranks.rank])
        self._ranks, self._ledger, self.leaders = ranks, Ledger(ranks.size, ranks), Leaders(search.n)
        self._ledger.round.held[ranks.rank] = points.nbytes
        with self.working():
            self.index = build()

    def rows(self, places: Ints) -> Ints:
        """The numbers in the whole data of the rows at `places` in the index."""
        return self.index.rows[places] + np.int64(self._first)

    def working(self) -> AbstractContextManager[None]:
        return self._ledger.working(self._ranks.rank)

    def gather(self, value: Value) -> list[Value]:
        return self._ledger.allgather(value)

    def weigh(self, places: Ints) -> None:
        """Give the leaders any of the rows at `places`, in rising order, that beat them. It is collective."""
        index, cutoff = self.index, self.leaders.cutoff
        if (
            cutoff
            and isinstance(index, TreeIndex)
            and len(places) > COUNTED_ROWS
            and index.tree.points.shape[1] < COUNTED_COLUMNS
        ):
            with self.working():
                light, distances = crowded(index.tree, index.points_at(places), self._k, cutoff)
            self._ledger.round.distances[self._ranks.rank] += distances
            places = places[~light]
        weights = self.bounds(places, cutoff)
        heavy = weights >= cutoff
        places, weights = places[heavy], weights[heavy]
        if self._ranks.size == 1:
            self.leaders.add(self.rows(places), weights)
        else:
            places = places[self.leaders.yield_to(self.rows(places), weights)]
            self._weigh_everywhere(self.rows(places), index.points_at(places))
        self._ledger.end_round()

    def bounds(self, places: Ints, cutoff: float) -> Floats:
        """Weights among this rank's rows. A row is its own nearest, so each is a sum of k + 1 distances."""
        return self._counted(self.index.query_rows, places, cutoff).weights

    def result(self) -> Top:
        return Top(self.leaders.rows, self.leaders.weights, None, self._ledger.close())

    def _weigh_everywhere(self, rows: Ints, points: Floats) -> None:
        ledger, rank, size = self._ledger, self._ranks.rank, self._ranks.size
        step = MESSAGE // (size * (self._k + points.shape[1])) + 1
        for start in range(0, max(self.gather(len(rows))), step):
            part = slice(start, start + step)
            replies = [
                self._counted(self.index.query, theirs, self.leaders.cutoff).lists
                for theirs in self.gather(points[part])
            ]
            weights = total(np.sort(np.hstack(ledger.alltoall(replies)))[:, : self._k + 1])
            for theirs in self.gather((rows[part], weights)):
                self.leaders.add(*theirs)
            ledger.send(rank, np.arange(size), [reply.size for reply in replies])
            ledger.broadcast(rank, points[part].size + 2 * len(weights))

    def _counted(self, query: Callable[[Value, int, float], Answers], asked: Value, cutoff: float) -> Answers:
        with self.working():
            answers = query(asked, self._k + 1, cutoff)
        self._ledger.round.distances[self._ranks.rank] += answers.scanned.sum()
        return answers
