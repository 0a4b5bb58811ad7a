"""The top n, by all pairs or by growing a solving set."""

import math

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.core.outliers.results import Search, Top
from twinbench.core.outliers.stats import Ledger
from twinbench.core.ranks import Ranks
from twinbench.reference.outliers import merging
from twinbench.reference.outliers.definitions import distances, heaviest, smallest, total, weights


def top(points: Floats, search: Search, ranks: Ranks) -> Top:
    """The top n by the method of `search`. The reference's ``auto`` is the nested loop."""
    ledger = Ledger(search.nodes, ranks)
    if search.method not in ("auto", "nested-loop"):
        return SolvingSet(points, search, ledger).grow()
    with ledger.working(0):
        weight = weights(points, search.k)
        rows = heaviest(search.n, np.arange(len(points)), weight)
    ledger.round.distances[0], ledger.round.held[0] = len(points) ** 2, points.nbytes
    ledger.end_round()
    return Top(rows, weight[rows], None, ledger.close())


class SolvingSet:
    """The thesis's rounds, with the nodes taking turns. A node touches only the entries of its own rows."""

    def __init__(self, points: Floats, search: Search, ledger: Ledger) -> None:
        self.points, self.search, self.ledger = points, search, ledger
        edges = np.arange(search.nodes + 1) * len(points) // search.nodes
        self.shares = np.split(np.arange(len(points)), edges[1:-1])
        self.nearest = np.full((len(points), search.k), np.inf)
        """Each active row's nearest distances within the solving set."""
        self.bound = np.full(len(points), np.inf)
        """No row weighs more. It is exact for the top rows."""
        self.active = np.ones(len(points), bool)
        self.member = np.zeros(len(points), bool)
        self.top = np.empty(0, np.int64)
        self.cutoff, self.last = 0.0, len(points)
        """The weight and the row of the n-th outlier so far."""

    def grow(self) -> Top:
        candidates = self.search.first_candidates()
        while len(candidates):
            candidates = self.round(candidates)
            self.ledger.end_round()
        return Top(self.top, self.bound[self.top], np.flatnonzero(self.member), self.ledger.close())

    def round(self, candidates: Ints) -> Ints:
        """Add `candidates` to the solving set, and return the next ones."""
        search, ledger, columns = self.search, self.ledger, self.points.shape[1]
        self.member[candidates], self.active[candidates] = True, False
        actives = max(1, self.active.sum())
        lists, offers = [], []
        for node, rows in enumerate(self.shares):
            with ledger.working(node):
                quota = math.ceil(search.m * self.active[rows].sum() / actives)
                lists.append(self.compare(node, rows, candidates))
                offers.append(heaviest(quota, rows[self.active[rows]], self.bound))
            ledger.round.held[node] = len(rows) * (columns + search.k) * 8 + lists[-1].nbytes

        self.bound[candidates] = total(merging.BY_METHOD[search.method](np.array(lists), ledger))
        self.top = heaviest(search.n, np.concatenate([self.top, candidates]), self.bound)
        if len(self.top) == search.n:
            self.cutoff, self.last = self.bound[self.top[-1]], self.top[-1]
        ledger.announce(search.method == "peer-to-peer", len(candidates), list(map(len, offers)), columns)
        return heaviest(search.m, np.concatenate(offers), self.bound)

    def compare(self, node: int, rows: Ints, candidates: Ints) -> Floats:
        """Tighten the bounds of a node's active rows; return each candidate's k nearest distances on it.

        A pair is skipped when neither can be an outlier: the row is inactive, and the node's active rows have
        already shown the candidate to be light.
        """
        k, active, inactive = self.search.k, rows[self.active[rows]], rows[~self.active[rows]]
        to_active = distances(self.points[candidates], self.points[active])
        self.nearest[active] = smallest(k, self.nearest[active], to_active.T)
        self.bound[active] = total(self.nearest[active])
        tied = (self.bound[active] == self.cutoff) & (active < self.last)
        self.active[active] = (self.bound[active] > self.cutoff) | tied

        nearest = smallest(k, to_active)
        doubtful = total(nearest) >= self.cutoff
        to_inactive = distances(self.points[candidates[doubtful]], self.points[inactive])
        to_inactive[candidates[doubtful, None] == inactive] = np.inf
        nearest[doubtful] = smallest(k, nearest[doubtful], to_inactive)
        self.ledger.round.distances[node] = to_active.size + to_inactive.size
        return nearest
