"""The rounds that grow a solving set, on any number of nodes and MPI ranks.

A node is a partition of the rows, as in the thesis. A rank hosts one or more nodes and runs them in turn, so
the counts in `Stats` are those of separate nodes however few ranks there are. Rank 0 also hosts the
supervisor. The solving set is the very one that the reference finds.
"""

from collections.abc import Sequence

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.core.outliers.results import Search, Top
from twinbench.core.outliers.stats import SUPERVISOR, CostRecorder
from twinbench.core.ranks import Ranks
from twinbench.impl.outliers.distributed.knn_merge import Merger, owners_of
from twinbench.impl.outliers.knn.distances import PADDING_ROWS, padded
from twinbench.impl.outliers.ranking import TopN, heaviest, row_sums
from twinbench.impl.outliers.solving_set.node import Candidates, Node

STORAGE_GROWTH = 4
"""The array of members grows by this factor. Its pages take no memory until they are filled."""


def solving_set(points: Floats, search: Search, ranks: Ranks) -> Top:
    """Run rounds until no row is active, and return the top n with the solving set."""
    host, members = _Host(points, search, ranks), []
    rows, first = search.first_candidates(), sum(search.shares[: ranks.rank])
    own = rows[(rows >= first) & (rows < first + len(points))]
    candidates = Candidates(rows, np.full(len(rows), np.inf), ranks.concatenate(points[own - first]))
    while len(candidates.rows):
        members.append(candidates.rows)
        candidates = host.round(candidates)
    return Top(host.top.rows, host.top.weights, np.sort(np.concatenate(members)), host.costs.close())


class _Host:
    """One rank, which cuts its rows evenly among the nodes that it hosts."""

    def __init__(self, points: Floats, search: Search, ranks: Ranks) -> None:
        self.search, self.ranks, self.active = search, ranks, search.rows
        self.costs, self.top = CostRecorder(search.nodes, ranks), TopN(search.n)
        first_nodes = np.arange(ranks.size + 1) * search.nodes // ranks.size
        self.merger = Merger(search, first_nodes, ranks, self.costs)
        hosted = range(first_nodes[ranks.rank], first_nodes[ranks.rank + 1])
        edges, first_row = (
            np.arange(len(hosted) + 1) * len(points) // len(hosted),
            sum(search.shares[: ranks.rank]),
        )
        self.nodes: dict[int, Node] = {}
        for number, start, stop in zip(hosted, edges, edges[1:], strict=False):
            with self.costs.working(number):
                self.nodes[number] = Node(
                    points[start:stop], first_row + int(start), search.k, search.nodes == 1
                )
        self._storage, self._stored = points[:0], 0
        """An array for the points of the solving set, and how many it holds."""

    def round(self, candidates: Candidates) -> Candidates:
        """Add `candidates` to the solving set, and return the next ones."""
        search, costs, (count, columns) = self.search, self.costs, candidates.points.shape
        distances, offers = np.empty((len(self.nodes), count, search.k)), []
        active, members = max(1, self.active - count), self._store(candidates.points)
        for (number, node), found in zip(self.nodes.items(), distances, strict=True):
            with costs.working(number):
                own = node.deactivate_own(candidates.rows)
                quota = -(-search.m * node.active // active)
                costs.round.distances[number] = node.compare(members, own, self.top, quota, found)
                offers.append(node.offer(quota))
        weights = row_sums(self.merger.merge(distances))
        for number, node in self.nodes.items():
            costs.round.held[number] += node.held + distances[0].nbytes

        offer_sizes = np.zeros(search.nodes, np.int64)
        offer_sizes[list(self.nodes)] = [len(each.rows) for each in offers]
        self._count_reports(count, offer_sizes, columns)
        costs.end_round()

        offered, self.active = _joined(offers), sum(node.active for node in self.nodes.values())
        if self.ranks.size > 1:
            weights, offered = self._report(weights, offered)
        self.top.add(candidates.rows, weights)
        if search.nodes == 1:
            return offered
        best = heaviest(search.m, offered.rows, offered.bounds)
        return Candidates._make(each.take(best, axis=0) for each in offered)

    def _report(self, weights: Floats, offered: Candidates) -> tuple[Floats, Candidates]:
        """The weights and offers of all ranks, from this one's. Their counts of active rows are added up."""
        ranks, table = self.ranks, np.column_stack(offered).astype(np.float64)
        with self.costs.sending():
            owned, sizes, active = ranks.stack(np.array([len(weights), len(offered.rows), self.active])).T
            weights, table = (
                ranks.concatenate(weights, owned),
                ranks.concatenate(table, sizes),
            )
        self.active = int(active.sum())
        return weights, Candidates(table[:, 0].astype(np.int64), table[:, 1].copy(), table[:, 2:])

    def _count_reports(self, candidates: int, offer_sizes: Ints, columns: int) -> None:
        """Record the messages, other than distances, that this rank's nodes would have sent in this round.

        A node reports its count of active rows, and each row that it offers with its number and its bound. A
        supervisor then broadcasts the candidates with their numbers, the cutoff with its row, and the active
        total. Peers instead broadcast their reports, with the weights of the candidates that they own.
        """
        hosted = np.zeros(self.search.nodes, bool)
        hosted[list(self.nodes)] = True
        reports = np.where(hosted, 1 + offer_sizes * (columns + 2), 0)
        if self.search.method == "peer-to-peer":
            owned = np.bincount(owners_of(self.search, candidates), minlength=self.search.nodes)
            self.costs.broadcast(slice(SUPERVISOR), np.where(hosted, reports + owned, 0))
        else:
            self.costs.collect(SUPERVISOR, reports)
            if self.ranks.rank == 0:
                self.costs.broadcast(SUPERVISOR, candidates * (columns + 1) + 3)

    def _store(self, points: Floats) -> Floats:
        """Return the earlier members, if any node needs them, and then `points`. The result is `padded`."""
        before = self._stored if any(node.needs_all_members for node in self.nodes.values()) else 0
        self._stored = before + len(points)
        if self._stored + PADDING_ROWS > len(self._storage):
            rows = min(STORAGE_GROWTH * self._stored, self.search.rows) + PADDING_ROWS
            earlier, self._storage = self._storage[:before], np.empty((rows, points.shape[1]))
            self._storage[:before] = earlier
        self._storage[before : self._stored] = points
        return padded(self._storage[: self._stored + PADDING_ROWS])


def _joined(offers: Sequence[Candidates]) -> Candidates:
    return offers[0] if len(offers) == 1 else Candidates._make(map(np.concatenate, zip(*offers, strict=True)))
