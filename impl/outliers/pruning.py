"""The method ``auto``, which proves that most rows are light without finding their neighbours.

A tree grows in stages. After each, the rows with the greatest bounds are weighed, which raises the cutoff, and
leaves whose bounds fall below it grow no further. The rows that survive are queried by falling bound, and a
query stops once it is under the cutoff.

Over ranks, each does this on its own rows: more rows can only lower a weight, so its bounds hold. Only a row
that is still heavy among its own rank's rows is sent to the others.
"""

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.core.outliers.results import Search, Top
from twinbench.core.outliers.stats import Ledger
from twinbench.core.ranks import Ranks
from twinbench.impl.outliers import bounds
from twinbench.impl.outliers.queries import query
from twinbench.impl.outliers.ranking import Leaders, heaviest, total
from twinbench.impl.outliers.tree import ROOT, SMALLEST_LEAF, grow, plant

FIRST_LEAVES = 32
"""About how many leaves the first stage makes."""
STAGE = 16
"""Each stage divides the size of a leaf by this."""
SPARE = 6
"""The suspects weighed beyond n, since bounds rank rows only roughly."""
MESSAGE = 1 << 20
"""About the most numbers that a rank sends at once."""


class _Scales:
    """Weighs rows of this rank's tree, and keeps the leaders of all ranks. Its methods are collective."""

    def __init__(self, points: Floats, search: Search, ranks: Ranks) -> None:
        self.search, self.ranks, self.ledger = search, ranks, Ledger(ranks.size, ranks)
        with self.ledger.working(ranks.rank):
            self.tree = plant(points, max(SMALLEST_LEAF, search.k + 1))
        self.leaders = Leaders(search.n)
        self.ledger.round.held[ranks.rank] = points.nbytes

    def rows(self, places: Ints) -> Ints:
        return self.tree.rows[places].astype(np.int64) + sum(self.search.shares[: self.ranks.rank])

    def weigh(self, places: Ints, cutoff: float) -> None:
        """Give the leaders those of the rows at `places` that beat them; give up on a row under `cutoff`."""
        places = np.sort(places)
        rows, points = self.rows(places), self.tree.points[places]
        weights, _ = self._query(points, cutoff, lists=False)
        heavy = np.flatnonzero(self.leaders.yield_to(rows, weights))
        if self.ranks.size == 1:
            self.leaders.add(rows[heavy], weights[heavy])
            return
        step = MESSAGE // (self.ranks.size * (self.search.k + points.shape[1])) + 1
        for start in range(0, max(self.gather(len(heavy))), step):
            part = heavy[start : start + step]
            for theirs in self.gather((rows[part], self._weigh_everywhere(points[part], cutoff))):
                self.leaders.add(*theirs)
            self.ledger.broadcast(self.ranks.rank, len(part) * (points.shape[1] + 2))

    def _weigh_everywhere(self, points: Floats, cutoff: float) -> Floats:
        replies = [self._query(theirs, cutoff, lists=True)[1] for theirs in self.gather(points)]
        self.ledger.send(self.ranks.rank, np.arange(self.ranks.size), [reply.size for reply in replies])
        with self.ledger.messaging():
            replies = self.ranks.alltoall(replies)
        return total(np.sort(np.hstack(replies))[:, : self.search.k + 1])

    def _query(self, points: Floats, cutoff: float, lists: bool) -> tuple[Floats, Floats]:
        # A row is its own nearest, at no distance, so its weight is the sum of k + 1 distances.
        with self.ledger.working(self.ranks.rank):
            answers = query(self.tree, points, self.search.k + 1, cutoff, lists=lists)
        self.ledger.round.distances[self.ranks.rank] += answers.distances
        return answers.weights, answers.lists

    def gather(self, value):
        with self.ledger.messaging():
            return self.ranks.allgather(value)

    def result(self) -> Top:
        return Top(self.leaders.rows, self.leaders.weights, None, self.ledger.close())


def nested_loop(points: Floats, search: Search, ranks: Ranks) -> Top:
    """Weigh every row against a tree of one leaf, which is to compare all pairs."""
    scales = _Scales(points, search, ranks)
    grow(scales.tree, np.array([ROOT]), len(points))
    scales.weigh(np.arange(len(points)), 0.0)
    return scales.result()


def auto(points: Floats, search: Search, ranks: Ranks) -> Top:
    scales = _Scales(points, search, ranks)
    tree, leaders, ledger = scales.tree, scales.leaders, scales.ledger
    summaries = bounds.blank(tree, search.k)
    batch = search.n + SPARE
    leaves, weighed = np.array([ROOT]), np.empty(0, np.int64)
    largest = max(search.shares) // max(FIRST_LEAVES, 2 * search.n)
    while True:
        with ledger.working(ranks.rank):
            leaves = grow(tree, leaves, largest)
            leaves = leaves[tree.stop[leaves] > 0]
            bounds.summarise(tree, summaries, leaves)
        if largest < 4 * tree.least:
            break
        suspects = summaries.suspect[leaves[np.argsort(-summaries.bound[leaves])[:batch]]]
        suspects = suspects[~np.isin(scales.rows(suspects), weighed)]
        weighed = np.concatenate([weighed, scales.rows(suspects)])
        scales.weigh(suspects, leaders.cutoff)
        leaves = leaves[(summaries.bound[leaves] >= leaders.cutoff)]
        largest //= STAGE
        ledger.next_round()

    with ledger.working(ranks.rank):
        places, bound = bounds.heavy_rows(tree, summaries, leaves, leaders.cutoff)
    left = ~np.isin(scales.rows(places), weighed)
    while any(scales.gather(left.any())):
        places, bound = places[left], bound[left]
        rows = scales.rows(places)
        chosen = heaviest(batch, rows, bound)
        scales.weigh(places[chosen], leaders.cutoff)
        left = leaders.yield_to(rows, bound)
        left[chosen] = False
        batch *= 8
    return scales.result()
