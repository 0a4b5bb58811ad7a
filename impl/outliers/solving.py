"""The rounds that grow a solving set, on any number of nodes and ranks."""

from time import perf_counter

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.core.cores import thread_cap
from twinbench.core.outliers.results import Search, Top
from twinbench.core.outliers.stats import SUPERVISOR, Ledger
from twinbench.core.ranks import Ranks
from twinbench.impl import threads
from twinbench.impl.outliers.merging import merge
from twinbench.impl.outliers.node import Node, Offer
from twinbench.impl.outliers.ranking import Leaders, heaviest, total


def solving_set(points: Floats, search: Search, ranks: Ranks) -> Top:
    """Each rank cuts its rows evenly among the nodes that it hosts. Rank 0 also hosts the supervisor."""
    ledger, leaders = Ledger(search.nodes, ranks), Leaders(search.n)
    hosts = np.arange(ranks.size + 1) * search.nodes // ranks.size
    hosted = range(hosts[ranks.rank], hosts[ranks.rank + 1])
    first = sum(search.shares[: ranks.rank])
    edges = np.arange(len(hosted) + 1) * len(points) // len(hosted)

    def on_nodes(work):
        def timed(index):
            start = perf_counter()
            token = thread_cap.set(1 if len(hosted) > 1 else thread_cap.get())
            try:
                return work(index)
            finally:
                thread_cap.reset(token)
                ledger.round.seconds[hosted[index]] += perf_counter() - start

        return threads.each(timed, range(len(hosted)))

    nodes = on_nodes(
        lambda index: Node(points[edges[index] : edges[index + 1]], first + edges[index], search.k)
    )
    rows = search.first_candidates()
    own = rows[(rows >= first) & (rows < first + len(points))]
    candidates = Offer(rows, np.full(len(rows), np.inf), ranks.concatenate(points[own - first]))
    members, active = [], search.rows
    while True:
        members.append(candidates.rows)
        lists = np.empty((len(nodes), len(candidates.rows), search.k))
        active = max(1, active - len(candidates.rows))

        def step(index):
            node = nodes[index]
            quota = -(-search.m * (node.active - len(node.enlist(candidates.rows))) // active)
            ledger.round.distances[hosted[index]] = node.compare(candidates, leaders, lists[index])
            return node.offer(quota)

        offers = on_nodes(step)
        weights = total(merge(lists, search, hosts, ranks, ledger))
        ledger.round.held[hosted] += [node.held + lists[0].nbytes for node in nodes]
        report = (
            weights,
            _joined(offers),
            [len(offer.rows) for offer in offers],
            sum(node.active for node in nodes),
        )
        with ledger.messaging():
            weights, offers, sizes, actives = zip(*ranks.allgather(report), strict=True)
        if ranks.rank == 0:
            ledger.announce(
                search.method == "peer-to-peer", len(candidates.rows), np.concatenate(sizes), points.shape[1]
            )
        leaders.add(candidates.rows, np.concatenate(weights))
        offered, active = _joined(offers), sum(actives)
        best = heaviest(search.m, offered.rows, offered.bounds)
        best = best[leaders.yield_to(offered.rows[best], offered.bounds[best])]
        if not len(best):
            return Top(leaders.rows, leaders.weights, np.sort(np.concatenate(members)), ledger.close())
        candidates = Offer._make(part[best] for part in offered)
        ledger.next_round()


def _joined(offers) -> Offer:
    return Offer._make(np.concatenate(parts) for parts in zip(*offers, strict=True))
