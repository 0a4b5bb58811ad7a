"""Weighs the rows of each rank's tree against those of all ranks, and keeps the heaviest.

Only a row that is still heavy among its own rank's rows is sent to the others.
"""

from contextlib import AbstractContextManager
from functools import cached_property
from typing import TypeVar

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.core.outliers.results import Search, Top
from twinbench.core.outliers.stats import Ledger
from twinbench.core.ranks import Ranks
from twinbench.impl.outliers.crowding import crowded
from twinbench.impl.outliers.queries import Answers, Index
from twinbench.impl.outliers.ranking import Leaders, total
from twinbench.impl.outliers.tree import Tree

Value = TypeVar("Value")

MESSAGE = 1 << 20
"""About the most numbers that a rank sends at once."""

COUNTED_COLUMNS = 12
COUNTED_ROWS = 512
"""Counting neighbours first pays in fewer columns than those, and for more rows than these."""


class Scales:
    """Each rank is a node, and each call of `weigh` an iteration."""

    def __init__(self, tree: Tree, search: Search, ranks: Ranks) -> None:
        self.tree, self.leaders = tree, Leaders(search.n)
        self._k, self._first = search.k, sum(search.shares[: ranks.rank])
        self._ranks, self._ledger = ranks, Ledger(ranks.size, ranks)

    @cached_property
    def _index(self) -> Index:
        return Index(self.tree)

    def rows(self, places: Ints) -> Ints:
        """The numbers in the whole data of the rows at `places` in the tree."""
        return self.tree.rows[places] + np.int64(self._first)

    def working(self) -> AbstractContextManager[None]:
        return self._ledger.working(self._ranks.rank)

    def gather(self, value: Value) -> list[Value]:
        return self._ledger.allgather(value)

    def weigh(self, places: Ints) -> None:
        """Give the leaders any of the rows at `places`, in rising order, that beat them. It is collective."""
        points, ledger, rank = self.tree.points.take(places, axis=0), self._ledger, self._ranks.rank
        if self.leaders.cutoff and len(points) > COUNTED_ROWS and points.shape[1] < COUNTED_COLUMNS:
            with self.working():
                light, distances = crowded(self.tree, points, self._k, self.leaders.cutoff)
            ledger.round.distances[rank] += distances
            places, points = places[~light], points[~light]
        rows, weights = self.rows(places), self._query(points, lists=False).weights
        if self._ranks.size == 1:
            self.leaders.add(rows, weights)
        else:
            heavy = self.leaders.yield_to(rows, weights)
            self._weigh_everywhere(rows[heavy], points[heavy])
        ledger.round.held[rank] = self.tree.points.nbytes
        ledger.end_round()

    def result(self) -> Top:
        return Top(self.leaders.rows, self.leaders.weights, None, self._ledger.close())

    def _weigh_everywhere(self, rows: Ints, points: Floats) -> None:
        ledger, rank, size = self._ledger, self._ranks.rank, self._ranks.size
        step = MESSAGE // (size * (self._k + points.shape[1])) + 1
        for start in range(0, max(self.gather(len(rows))), step):
            part = slice(start, start + step)
            replies = [self._query(theirs, lists=True).lists for theirs in self.gather(points[part])]
            weights = total(np.sort(np.hstack(ledger.alltoall(replies)))[:, : self._k + 1])
            for theirs in self.gather((rows[part], weights)):
                self.leaders.add(*theirs)
            ledger.send(rank, np.arange(size), [reply.size for reply in replies])
            ledger.broadcast(rank, points[part].size + 2 * len(weights))

    def _query(self, points: Floats, lists: bool) -> Answers:
        """A row is its own nearest, at no distance, so its weight is the sum of k + 1 distances."""
        with self.working():
            answers = self._index.query(points, self._k + 1, self.leaders.cutoff, lists=lists)
        self._ledger.round.distances[self._ranks.rank] += answers.distances
        return answers
