"""The rounds that grow a solving set, on any number of nodes and ranks."""

from collections.abc import Callable, Iterable
from time import perf_counter
from typing import TypeVar

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.core.cores import thread_cap
from twinbench.core.outliers.results import Search, Top
from twinbench.core.outliers.stats import Ledger
from twinbench.core.ranks import Ranks
from twinbench.impl import threads
from twinbench.impl.outliers.merging import merge
from twinbench.impl.outliers.node import Node, Offer
from twinbench.impl.outliers.ranking import Leaders, heaviest, total

Result = TypeVar("Result")

SMALL_NODE = 1 << 17
"""Nodes that keep fewer numbers take turns: side by side, they would mostly wait for the interpreter."""


def solving_set(points: Floats, search: Search, ranks: Ranks) -> Top:
    host = _Host(points, search, ranks)
    rows, first = search.first_candidates(), sum(search.shares[: ranks.rank])
    own = rows[(rows >= first) & (rows < first + len(points))]
    candidates, members = Offer(rows, np.full(len(rows), np.inf), ranks.concatenate(points[own - first])), []
    while len(candidates.rows):
        members.append(candidates.rows)
        candidates = host.round(candidates)
    return Top(host.leaders.rows, host.leaders.weights, np.sort(np.concatenate(members)), host.ledger.close())


class _Host:
    """A rank, which cuts its rows evenly among its nodes. Rank 0 also hosts the supervisor."""

    def __init__(self, points: Floats, search: Search, ranks: Ranks) -> None:
        self.search, self.ranks, self.active = search, ranks, search.rows
        self.ledger, self.leaders = Ledger(search.nodes, ranks), Leaders(search.n)
        self.hosts = np.arange(ranks.size + 1) * search.nodes // ranks.size
        self.hosted = range(self.hosts[ranks.rank], self.hosts[ranks.rank + 1])
        kept = points.size + len(points) * search.k
        self.side_by_side = len(self.hosted) > 1 and kept >= SMALL_NODE * len(self.hosted)
        edges = np.arange(len(self.hosted) + 1) * len(points) // len(self.hosted)
        firsts = edges + sum(search.shares[: ranks.rank])
        self.nodes = self._on_nodes(lambda at: Node(points[edges[at] : edges[at + 1]], firsts[at], search.k))

    def round(self, candidates: Offer) -> Offer:
        """Add `candidates` to the solving set, and return the next ones."""
        search, ledger, (count, columns) = self.search, self.ledger, candidates.points.shape
        lists = np.empty((len(self.nodes), count, search.k))
        others = max(1, self.active - count)

        def compare(at: int) -> Offer:
            node = self.nodes[at]
            own = node.enlist(candidates.rows)
            quota = -(-search.m * node.active // others)
            distances = node.find_nearest(candidates.points, own, self.leaders.cutoff, lists[at])
            ledger.round.distances[self.hosted[at]] = distances + node.tighten(
                candidates.points, self.leaders
            )
            return node.offer(quota)

        ours = self._on_nodes(compare)
        merged = total(merge(lists, search, self.hosts, self.ranks, ledger))
        ledger.round.held[self.hosted] += [node.held + lists[0].nbytes for node in self.nodes]
        report = (
            merged,
            _joined(ours),
            [len(offer.rows) for offer in ours],
            sum(node.active for node in self.nodes),
        )
        weights, offers, sizes, actives = zip(*ledger.allgather(report), strict=True)
        if self.ranks.rank == 0:
            ledger.announce(search.method == "peer-to-peer", count, np.concatenate(sizes), columns)
        ledger.end_round()

        self.leaders.add(candidates.rows, np.concatenate(weights))
        self.active, offered = sum(actives), _joined(offers)
        best = heaviest(search.m, offered.rows, offered.bounds)
        return Offer(offered.rows[best], offered.bounds[best], offered.points[best])

    def _on_nodes(self, work: Callable[[int], Result]) -> list[Result]:
        """Time `work` on each node. Threads go to different nodes, or else to the parts of one."""
        seconds, cap = self.ledger.round.seconds, 1 if self.side_by_side else thread_cap.get()

        def timed(at: int) -> Result:
            start, token = perf_counter(), thread_cap.set(cap)
            try:
                return work(at)
            finally:
                thread_cap.reset(token)
                seconds[self.hosted[at]] += perf_counter() - start

        places = range(len(self.hosted))
        return threads.each(timed, places) if self.side_by_side else [timed(at) for at in places]


def _joined(offers: Iterable[Offer]) -> Offer:
    return Offer._make(np.concatenate(parts) for parts in zip(*offers, strict=True))
