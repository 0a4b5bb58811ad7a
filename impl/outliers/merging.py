"""Merges the nodes' distances into each candidate's k nearest, across ranks.

The three distributed methods are one exchange. Each candidate has an owner, the supervisor or a peer, which
asks every node for some of its distances. ``distributed`` and ``peer-to-peer`` ask for all k at once.
``lazy`` asks for a few, and then for more from the nodes that may hold nearer ones.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.core.outliers.results import Search
from twinbench.core.outliers.stats import SUPERVISOR, Ledger
from twinbench.core.ranks import Ranks
from twinbench.impl.kinds import entry


class _Reply(NamedTuple):
    counts: Ints
    """``[nodes, candidates]``."""
    distances: Floats
    """So many rising distances for each, end to end."""


def merge(lists: Floats, search: Search, hosts: Ints, ranks: Ranks, ledger: Ledger) -> Floats:
    """The k nearest distances of the candidates that this rank owns. Ranks own runs of them, in order.

    `lists` is ``[this rank's nodes, candidates, k]``, and rank r hosts the nodes from ``hosts[r]`` on.
    """
    _, count, k = lists.shape
    peers = search.method == "peer-to-peer"
    owners = np.arange(count) * search.nodes // count if peers else np.full(count, SUPERVISOR)
    edges = np.searchsorted(np.maximum(owners, 0), hosts)
    owners = owners[edges[ranks.rank] : edges[ranks.rank + 1]]
    first = min(k, -(-k // search.nodes) + 1) if search.method == "lazy" else k

    # As an owner, this rank keeps what it has merged and last asked. As a host, it keeps the last request.
    merged, asked = np.full((len(owners), k), np.inf), np.full((search.nodes, len(owners)), first)
    wanted, limits = np.full(lists.shape[:2], first), np.full(count, np.inf)
    sent = np.zeros_like(wanted)
    while True:
        with ledger.working(np.arange(hosts[ranks.rank], hosts[ranks.rank + 1])):
            replies = [_reply(lists, sent, wanted, limits, *run) for run in pairwise(edges)]
        replies = ledger.alltoall(replies)
        with ledger.working(owners):
            counts, last = np.vstack([reply.counts for reply in replies]), np.empty(asked.shape)
            for reply, start in zip(replies, hosts, strict=False):
                _absorb(reply, merged, last[start:])
        _record(ledger, owners, counts)
        if first == k:
            return merged
        with ledger.working(owners):
            asked = _ask_again(merged, asked, counts, last)
        requests: list[tuple[Ints, Floats] | None] = [None] * ranks.size
        if asked.any():
            ledger.request(np.count_nonzero(asked, axis=1))
            requests = [(part, merged[:, -1].copy()) for part in np.split(asked, hosts[1:-1])]
        request = ledger.alltoall(requests)[0]  # Only the supervisor, on rank 0, asks again.
        if request is None:
            return merged
        wanted, limits = request


def _ask_again(merged: Floats, asked: Ints, counts: Ints, last: Floats) -> Ints:
    """How many more distances to ask of each node: an even share of those not yet certain, and one more."""
    useful = (asked > 0) & (counts == asked) & (last < merged[:, -1])
    certain = np.where(useful, last, np.inf).min(axis=0)
    unknown = np.count_nonzero(merged > certain[:, None], axis=1)
    return np.where(useful, -(-unknown // np.maximum(1, useful.sum(axis=0))) + 1, 0)


def _record(ledger: Ledger, owners: Ints, counts: Ints) -> None:
    """A node's distances for all the candidates of one owner travel in one message."""
    distinct, starts = np.unique(owners, return_index=True)
    numbers = np.add.reduceat(counts, starts, axis=1)
    ledger.send(np.arange(len(counts))[:, None], distinct, numbers)
    ledger.round.held[distinct] = np.maximum(ledger.round.held[distinct], 8 * numbers.sum(axis=0))


def _reply(lists: Floats, sent: Ints, wanted: Ints, limits: Floats, start: int, stop: int) -> _Reply:
    """The next `wanted` distances below `limits`, for the candidates from `start` to `stop`."""
    reply = _Reply(np.empty((len(lists), stop - start), np.int64), np.empty(wanted[:, start:stop].sum()))
    return _Reply(reply.counts, reply.distances[: _fill(reply, lists, sent, wanted, limits, start)])


@entry
def _fill(reply: _Reply, lists: Floats, sent: Ints, wanted: Ints, limits: Floats, start: int) -> int:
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


@entry
def _absorb(reply: _Reply, merged: Floats, last: Floats) -> None:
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
