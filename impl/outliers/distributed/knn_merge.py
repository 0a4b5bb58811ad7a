"""Merges the nodes' sorted distances into each candidate's k nearest, across MPI ranks.

The three distributed methods are one exchange. Each candidate has an *owner*, which asks every node for some
of its distances. The owner is the supervisor, except in ``peer-to-peer``, where the candidates are dealt out
to the nodes. ``distributed`` and ``peer-to-peer`` ask for all k distances at once. ``lazy`` asks for a few,
and then for more only from the nodes that may hold nearer ones, so it sends about k numbers and not k for
each node.

All the nodes and candidates of a rank travel in one all-to-all message.
"""

from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.core.outliers.results import Search
from twinbench.core.outliers.stats import SUPERVISOR, CostRecorder
from twinbench.core.ranks import Ranks
from twinbench.impl.jit.decorators import py_callable
from twinbench.impl.jit.hints import no_unroll


class _Reply(NamedTuple):
    """What the nodes of one rank send to the owners on another."""

    counts: Ints
    """How many distances each node sends for each candidate: ``[nodes, candidates]``."""
    distances: Floats
    """Those runs of rising distances, end to end."""


class _Owners(NamedTuple):
    """Who owns a round's candidates. Ranks own runs of them, in order, and so do the owners on a rank."""

    runs: list[tuple[int, int]]
    """The span of candidates that each rank owns."""
    parties: Ints
    """The owners on this rank."""
    starts: Ints
    """Where each one's run starts within the rank's."""
    shares: Floats
    """Each one's share of the rank's candidates, by which the time of a merge is divided."""


class Merger:
    """One rank's part in the merges of a search. Rank r hosts the nodes from ``first_nodes[r]`` on."""

    def __init__(self, search: Search, first_nodes: Ints, ranks: Ranks, costs: CostRecorder) -> None:
        self._search, self._first_nodes, self._ranks, self._costs = search, first_nodes.tolist(), ranks, costs
        self._hosted = np.arange(first_nodes[ranks.rank], first_nodes[ranks.rank + 1])
        self._owners = cache(partial(_owners, search, first_nodes, ranks.rank))

    def merge(self, lists: Floats) -> Floats:
        """The k nearest distances of this rank's candidates, from ``lists[hosted node, candidate]``."""
        (_, count, k), nodes, costs = lists.shape, self._search.nodes, self._costs
        owners = self._owners(count)
        first = min(k, -(-k // nodes) + 1) if self._search.method == "lazy" else k
        if nodes == 1:  # There is nothing to merge its distances with.
            self._record(owners, np.isfinite(lists).sum(axis=2))
            return lists.reshape(count, k)
        start, stop = owners.runs[self._ranks.rank]

        # The owners here track `merged`, `asked` and `last`, and the nodes `wanted`, `limits` and `sent`.
        merged, asked = np.full((stop - start, k), np.inf), np.full((nodes, stop - start), first)
        wanted, limits = np.full(lists.shape[:2], first), np.full(count, np.inf)
        sent, last = np.zeros(wanted.shape, np.int64), np.empty(asked.shape)
        while True:
            with costs.working(self._hosted, 1 / len(self._hosted)):
                replies = [_reply(lists, sent, wanted, limits, *run) for run in owners.runs]
            replies = costs.alltoall(replies)
            with costs.working(owners.parties, owners.shares):
                counts = np.concatenate([reply.counts for reply in replies])
                for reply, node in zip(replies, self._first_nodes, strict=False):
                    _merge_reply(reply, merged, last[node:])
                if first < k:
                    _ask_again(merged, counts, last, asked)
            self._record(owners, counts)
            if first == k or (request := self._request(merged, asked)) is None:
                return merged
            wanted, limits = request

    def _request(self, merged: Floats, asked: Ints) -> tuple[Ints, Floats] | None:
        """What the supervisor, on rank 0, still wants of this rank's nodes: how many, and how near."""
        requests: list[tuple[Ints, Floats] | None] = [None] * self._ranks.size
        if asked.any():
            self._costs.request((asked > 0).sum(axis=1))
            limits = merged[:, -1].copy()
            requests = [(asked[start:stop].copy(), limits) for start, stop in pairwise(self._first_nodes)]
        return self._costs.alltoall(requests)[0]

    def _record(self, owners: _Owners, counts: Ints) -> None:
        """Count the messages. A node's distances for all candidates of one owner travel in one message."""
        held, messages = self._costs.round.held, np.add.reduceat(counts, owners.starts, axis=1)
        for owner, numbers in zip(owners.parties.tolist(), messages.T, strict=True):
            self._costs.collect(owner, numbers)
            held[owner] = max(held[owner], 8 * numbers.sum())


def owners_of(search: Search, count: int) -> Ints:
    """The owner of each of a round's `count` candidates."""
    peers = search.method == "peer-to-peer"
    return np.arange(count) * search.nodes // count if peers else np.full(count, SUPERVISOR)


def _owners(search: Search, first_nodes: Ints, rank: int, count: int) -> _Owners:
    owners = owners_of(search, count)
    runs = list(pairwise(np.searchsorted(np.maximum(owners, 0), first_nodes).tolist()))
    ours = owners[slice(*runs[rank])]
    parties, starts, sizes = np.unique(ours, return_index=True, return_counts=True)
    return _Owners(runs, parties, starts, sizes / len(ours))


@py_callable
def _ask_again(merged: Floats, counts: Ints, last: Floats, asked: Ints) -> None:
    """Ask each node that may have nearer distances for an even share of the uncertain ones, and one more."""
    for candidate in range(len(merged)):
        useful, certain, unknown = 0, np.inf, 0
        for node in range(len(asked)):
            ended = counts[node, candidate] < asked[node, candidate]
            if ended or last[node, candidate] >= merged[candidate, -1]:
                asked[node, candidate] = 0
            if asked[node, candidate]:
                useful, certain = useful + 1, min(certain, last[node, candidate])
        for index in range(merged.shape[1]):
            unknown += merged[candidate, index] > certain
        for node in range(len(asked)):
            no_unroll()
            if asked[node, candidate]:
                asked[node, candidate] = (unknown + useful - 1) // useful + 1


def _reply(lists: Floats, sent: Ints, wanted: Ints, limits: Floats, start: int, stop: int) -> _Reply:
    """The next `wanted` distances below `limits`, for the candidates from `start` to `stop`."""
    reply = _Reply(np.empty((len(lists), stop - start), np.int64), np.empty(wanted[:, start:stop].sum()))
    return _Reply(reply.counts, reply.distances[: _fill(reply, lists, sent, wanted, limits, start)])


@py_callable
def _fill(reply: _Reply, lists: Floats, sent: Ints, wanted: Ints, limits: Floats, start: int) -> int:
    """Write the reply for the candidates from `start` on, and return how many distances it holds."""
    size = 0
    for node in range(len(lists)):
        for candidate in range(start, start + reply.counts.shape[1]):
            index = before = sent[node, candidate]
            stop = min(before + wanted[node, candidate], lists.shape[2])
            while index < stop and lists[node, candidate, index] < limits[candidate]:
                reply.distances[size] = lists[node, candidate, index]
                index, size = index + 1, size + 1
            sent[node, candidate], reply.counts[node, candidate - start] = index, index - before
    return size


@py_callable
def _merge_reply(reply: _Reply, merged: Floats, last: Floats) -> None:
    """Merge a reply into the rising rows of `merged`, and note the `last` distance that each node sent."""
    start, k = 0, merged.shape[1]
    for node in range(len(reply.counts)):
        for candidate in range(len(merged)):
            count, kept = reply.counts[node, candidate], merged[candidate]
            last[node, candidate] = reply.distances[start + count - 1] if count else np.inf
            taken = 0
            while taken < count and reply.distances[start + taken] < kept[k - 1 - taken]:
                taken += 1
            old = k - taken
            while taken:
                if old and kept[old - 1] > reply.distances[start + taken - 1]:
                    kept[old + taken - 1], old = kept[old - 1], old - 1
                else:
                    kept[old + taken - 1], taken = reply.distances[start + taken - 1], taken - 1
            start += count
