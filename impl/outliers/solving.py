"""The rounds that grow a solving set, on any number of nodes and ranks."""

from collections.abc import Callable, Sequence
from itertools import chain
from time import perf_counter
from typing import TypeVar

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.core.cores import thread_cap
from twinbench.core.outliers.results import Search, Top
from twinbench.core.outliers.stats import Ledger
from twinbench.core.ranks import Ranks
from twinbench.impl.jit import threads
from twinbench.impl.outliers.merging import Merger
from twinbench.impl.outliers.nearest import SPARE_ROWS
from twinbench.impl.outliers.node import Node, Offer
from twinbench.impl.outliers.ranking import Leaders, heaviest, total

Result = TypeVar("Result")

SMALL_NODE = 1 << 17
"""Nodes that keep fewer numbers take turns: side by side, they would mostly wait for the interpreter."""

ROOM_GROWTH = 4
"""The room for members grows by this factor. What they have yet to fill takes no memory."""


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
        hosts = np.arange(ranks.size + 1) * search.nodes // ranks.size
        self.hosted = range(hosts[ranks.rank], hosts[ranks.rank + 1])
        self.merger = Merger(search, hosts, ranks, self.ledger)
        kept = points.size + len(points) * search.k
        self.side_by_side = len(self.hosted) > 1 and kept >= SMALL_NODE * len(self.hosted)
        edges = np.arange(len(self.hosted) + 1) * len(points) // len(self.hosted)
        firsts = edges + sum(search.shares[: ranks.rank])
        self.nodes = self._on_nodes(
            lambda at: Node(points[edges[at] : edges[at + 1]], firsts[at], search.k, alone=search.nodes == 1)
        )
        self._room, self._members = points[:0], 0
        """For the points of the solving set, and how many it holds."""

    def round(self, candidates: Offer) -> Offer:
        """Add `candidates` to the solving set, and return the next ones."""
        search, ledger, (count, columns) = self.search, self.ledger, candidates.points.shape
        lists = np.empty((len(self.nodes), count, search.k))
        others, members = max(1, self.active - count), self._admit(candidates.points)

        def compare(at: int) -> Offer:
            node = self.nodes[at]
            own = node.enlist(candidates.rows)
            quota = -(-search.m * node.active // others)
            ledger.round.distances[self.hosted[at]] = node.compare(
                members, own, self.leaders, quota, lists[at]
            )
            return node.offer(quota)

        ours = self._on_nodes(compare)
        merged = total(self.merger.merge(lists))
        for number, node in zip(self.hosted, self.nodes, strict=True):
            ledger.round.held[number] += node.held + lists[0].nbytes
        report = (
            merged,
            _joined(ours),
            [len(offer.rows) for offer in ours],
            sum(node.active for node in self.nodes),
        )
        weights, offers, sizes, actives = zip(*ledger.allgather(report), strict=True)
        if self.ranks.rank == 0:
            ledger.announce(search.method == "peer-to-peer", count, list(chain(*sizes)), columns)
        ledger.end_round()

        self.leaders.add(candidates.rows, np.concatenate(weights))
        self.active, offered = sum(actives), _joined(offers)
        if search.nodes == 1:
            return offered
        best = heaviest(search.m, offered.rows, offered.bounds)
        return Offer._make(each.take(best, axis=0) for each in offered)

    def _admit(self, points: Floats) -> Floats:
        """The members so far, if any node needs them, and then `points`; `padded`."""
        before = self._members if any(node.brackets for node in self.nodes) else 0
        self._members = before + len(points)
        if self._members + SPARE_ROWS > len(self._room):
            rows = min(ROOM_GROWTH * self._members, self.search.rows) + SPARE_ROWS
            room, self._room = self._room, np.empty((rows, points.shape[1]))
            self._room[:before] = room[:before]
        self._room[before : self._members], self._room[self._members :][:SPARE_ROWS] = points, np.inf
        return self._room[: self._members]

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


def _joined(offers: Sequence[Offer]) -> Offer:
    return offers[0] if len(offers) == 1 else Offer._make(map(np.concatenate, zip(*offers, strict=True)))
