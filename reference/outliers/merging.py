"""Three ways to merge the nodes' distances into each candidate's k nearest.

Each takes ``lists[node, candidate]``: k rising distances, which end in infinities if the node has too few.
"""

import math

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.core.outliers.stats import SUPERVISOR, CostRecorder
from twinbench.reference.outliers.definitions import smallest


def at_supervisor(lists: Floats, costs: CostRecorder) -> Floats:
    """Every node sends all its distances to the supervisor."""
    return _at_owners(lists, np.full(lists.shape[1], SUPERVISOR), costs)


def at_peers(lists: Floats, costs: CostRecorder) -> Floats:
    """The candidates are dealt out evenly to the nodes, and each node merges the distances of its own."""
    nodes, candidates, _ = lists.shape
    return _at_owners(lists, owning_peers(candidates, nodes), costs)


def owning_peers(candidates: int, nodes: int) -> Ints:
    """The node that owns each candidate."""
    return np.arange(candidates) * nodes // candidates


def _at_owners(lists: Floats, owners: Ints, costs: CostRecorder) -> Floats:
    _, candidates, k = lists.shape
    merged = np.empty((candidates, k))
    for owner in np.unique(owners):
        received = lists[:, owners == owner]
        costs.collect(owner, np.isfinite(received).sum(axis=(1, 2)))
        costs.round.held[owner] += np.isfinite(received).sum() * 8
        with costs.working(owner):
            merged[owners == owner] = smallest(k, *received)
    return merged


def lazily(lists: Floats, costs: CostRecorder) -> Floats:
    """Nodes send a few distances, and the supervisor asks for more from those that may hold nearer ones."""
    nodes, candidates, k = lists.shape
    merged = np.full((candidates, k), np.inf)
    sent = np.zeros((nodes, candidates), np.int64)
    asked = np.full((nodes, candidates), min(k, math.ceil(k / nodes) + 1))
    while True:
        due = (np.arange(k) >= sent[..., None]) & (np.arange(k) < (sent + asked)[..., None])
        replies = np.where(due & (lists < merged[:, -1:]), lists, np.inf)
        counts = np.isfinite(replies).sum(axis=2)
        sent += counts
        costs.collect(SUPERVISOR, counts.sum(axis=1))
        costs.round.held[SUPERVISOR] = max(costs.round.held[SUPERVISOR], counts.sum() * 8)
        with costs.working(SUPERVISOR):
            merged = smallest(k, merged, *replies)
            last = np.max(replies, axis=2, where=np.isfinite(replies), initial=0)
            # A node retires once it sends fewer than were asked for, or one as far as the k-th.
            useful = (asked > 0) & (counts == asked) & (last < merged[:, -1])
            certain = np.min(last, axis=0, where=useful, initial=np.inf)
            unknown = (merged > certain[:, None]).sum(axis=1)
            asked = useful * (np.ceil(unknown / np.maximum(1, useful.sum(axis=0))).astype(np.int64) + 1)
        if not useful.any():
            return merged
        costs.request(useful.sum(axis=1))


BY_METHOD = {
    "solving-set": at_supervisor,
    "distributed": at_supervisor,
    "lazy": lazily,
    "peer-to-peer": at_peers,
}
