"""Merges the nodes' sorted distances into each candidate's k nearest, across MPI ranks.

The three distributed methods are one exchange. Each candidate has an *owner*, which asks every node for some
of its distances. The owner is the supervisor, except in ``peer-to-peer``, where the candidates are dealt out
to the nodes. ``distributed`` and ``peer-to-peer`` ask for all k distances at once. ``lazy`` asks for a few,
and then for more only from the nodes that may hold nearer ones, so it sends about k numbers and not k for
each node.

All the nodes and candidates of a rank travel in one all-to-all message. For each node and each candidate
of the receiver, it holds a count and then that many rising distances.
"""

from functools import cache, partial
from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.core.outliers.results import Search
from twinbench.core.outliers.stats import SUPERVISOR, CostRecorder
from twinbench.core.ranks import Ranks
from twinbench.impl.jit.decorators import py_callable
from twinbench.impl.jit.hints import no_unroll


class _Owners(NamedTuple):
    """Who owns a round's candidates. Ranks own runs of them, in order, and so do the owners on a rank."""

    cuts: Ints
    """Rank r owns the candidates from ``cuts[r]`` to ``cuts[r + 1]``."""
    parties: Ints
    """The owners on this rank."""
    starts: Ints
    """Where each one's run starts within the rank's."""
    shares: Floats
    """Each one's share of the rank's candidates, by which the time of a merge is divided."""


class Merger:
    """One rank's part in the merges of a search. Rank r hosts the nodes from ``first_nodes[r]`` on."""

    def __init__(self, search: Search, first_nodes: Ints, ranks: Ranks, costs: CostRecorder) -> None:
        self._search, self._first_nodes, self._ranks, self._costs = search, first_nodes, ranks, costs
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
        start, stop = owners.cuts[self._ranks.rank : self._ranks.rank + 2]

        # The owners here track `merged`, `asked` and `last`, and the nodes `wanted`, `limits` and `sent`.
        merged, asked = np.full((stop - start, k), np.inf), np.full((nodes, stop - start), first)
        wanted, limits = np.full(lists.shape[:2], first), np.full(count, np.inf)
        sent, last = np.zeros(wanted.shape, np.int64), np.empty(asked.shape)
        counts, sizes = np.empty_like(asked), np.empty(self._ranks.size, np.int64)
        while True:
            with costs.working(self._hosted, 1 / len(self._hosted)):
                replies = np.empty(wanted.size + wanted.sum())
                _fill(replies, sizes, owners.cuts, lists, sent, wanted, limits)
            with costs.sending():
                replies, _ = self._ranks.exchange(replies, sizes)
            with costs.working(owners.parties, owners.shares):
                _merge_replies(replies, merged, counts, last)
                if first < k:
                    _ask_again(merged, counts, last, asked)
            self._record(owners, counts)
            if first == k or (request := self._request(merged, asked, count)) is None:
                return merged
            wanted, limits = request

    def _request(self, merged: Floats, asked: Ints, count: int) -> tuple[Ints, Floats] | None:
        """What the supervisor, on rank 0, still wants of this rank's nodes: how many, and how near."""
        limits, rows = np.full(count, np.nan), np.zeros(self._ranks.size, np.int64)
        if asked.any():
            self._costs.request((asked > 0).sum(axis=1))
            limits, rows = merged[:, -1].copy(), np.diff(self._first_nodes)
        with self._costs.sending():
            self._ranks.fill(limits)
            if np.isnan(limits[0]):
                return None
            return self._ranks.exchange(asked.reshape(-1, count), rows)[0].copy(), limits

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
    cuts = np.searchsorted(np.maximum(owners, 0), first_nodes)
    ours = owners[cuts[rank] : cuts[rank + 1]]
    parties, starts, sizes = np.unique(ours, return_index=True, return_counts=True)
    return _Owners(cuts, parties, starts, sizes / len(ours))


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


@py_callable
def _fill(
    replies: Floats, sizes: Ints, cuts: Ints, lists: Floats, sent: Ints, wanted: Ints, limits: Floats
) -> None:
    """Write the next `wanted` distances below `limits` for each rank's candidates, and those `sizes`."""
    end = 0
    for rank in range(len(sizes)):
        start = end
        for node in range(len(lists)):
            for candidate in range(cuts[rank], cuts[rank + 1]):
                count, before = 0, sent[node, candidate]
                most = min(wanted[node, candidate], lists.shape[2] - before)
                while count < most and lists[node, candidate, before + count] < limits[candidate]:
                    replies[end + 1 + count] = lists[node, candidate, before + count]
                    count += 1
                sent[node, candidate], replies[end] = before + count, count
                end += 1 + count
        sizes[rank] = end - start


@py_callable
def _merge_replies(replies: Floats, merged: Floats, counts: Ints, last: Floats) -> None:
    """Merge into the rising rows of `merged`. Note how many distances each node sent, and its `last`."""
    start, k = 0, merged.shape[1]
    for node in range(len(counts)):
        for candidate in range(len(merged)):
            count, kept, start = int(replies[start]), merged[candidate], start + 1
            counts[node, candidate] = count
            last[node, candidate] = replies[start + count - 1] if count else np.inf
            taken = 0
            while taken < count and replies[start + taken] < kept[k - 1 - taken]:
                taken += 1
            old = k - taken
            while taken:
                if old and kept[old - 1] > replies[start + taken - 1]:
                    kept[old + taken - 1], old = kept[old - 1], old - 1
                else:
                    kept[old + taken - 1], taken = replies[start + taken - 1], taken - 1
            start += count
