"""The top n, by all pairs or by growing a solving set."""

import math

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.core.outliers.points import Points
from twinbench.core.outliers.results import Search, Top
from twinbench.core.outliers.stats import SUPERVISOR, CostRecorder
from twinbench.core.ranks import Ranks
from twinbench.reference.outliers import merging
from twinbench.reference.outliers.definitions import heaviest, metric, smallest, total, weights


def top(points: Points, search: Search, ranks: Ranks) -> Top:
    """The top n by the method of `search`. The reference's ``auto`` is the nested loop."""
    costs = CostRecorder(search.nodes, ranks)
    if search.method not in ("auto", "nested-loop"):
        return SolvingSet(points, search, costs).grow()
    with costs.working(0):
        weight = weights(points, points, search.k)
        rows = heaviest(search.n, np.arange(search.rows), weight)
    costs.round.distances[0], costs.round.held[0] = search.rows**2, points.values.nbytes
    costs.end_round()
    return Top(rows, weight[rows], None, costs.close())


class SolvingSet:
    """The thesis's rounds, with the nodes taking turns. A node touches only the entries of its own rows."""

    def __init__(self, points: Points, search: Search, costs: CostRecorder) -> None:
        self.search, self.costs = search, costs
        self.distances, self.columns = metric(points, points), points.values.shape[1]
        edges = np.arange(search.nodes + 1) * search.rows // search.nodes
        self.shares = np.split(np.arange(search.rows), edges[1:-1])
        self.nearest = np.full((search.rows, search.k), np.inf)
        """Each active row's nearest distances within the solving set."""
        self.bound = np.full(search.rows, np.inf)
        """No row weighs more. It is exact for the top rows."""
        self.active = np.ones(search.rows, bool)
        self.member = np.zeros(search.rows, bool)
        self.top = np.empty(0, np.int64)
        self.cutoff, self.last = 0.0, search.rows
        """The weight and the row of the n-th outlier so far."""

    def grow(self) -> Top:
        candidates = self.search.first_candidates()
        while len(candidates):
            candidates = self.round(candidates)
            self.costs.end_round()
        return Top(self.top, self.bound[self.top], np.flatnonzero(self.member), self.costs.close())

    def round(self, candidates: Ints) -> Ints:
        """Add `candidates` to the solving set, and return the next ones."""
        search, costs = self.search, self.costs
        self.member[candidates], self.active[candidates] = True, False
        actives = max(1, self.active.sum())
        lists, offers = [], []
        for node, rows in enumerate(self.shares):
            with costs.working(node):
                quota = math.ceil(search.m * self.active[rows].sum() / actives)
                lists.append(self.compare(node, rows, candidates))
                offers.append(heaviest(quota, rows[self.active[rows]], self.bound))
            costs.round.held[node] = len(rows) * (self.columns + search.k) * 8 + lists[-1].nbytes

        self.bound[candidates] = total(merging.BY_METHOD[search.method](np.array(lists), costs))
        self.top = heaviest(search.n, np.concatenate([self.top, candidates]), self.bound)
        if len(self.top) == search.n:
            self.cutoff, self.last = self.bound[self.top[-1]], self.top[-1]
        self.count_reports(len(candidates), np.array([len(offer) for offer in offers]))
        return heaviest(search.m, np.concatenate(offers), self.bound)

    def count_reports(self, candidates: int, offered: Ints) -> None:
        """Record the round's messages other than distances."""
        # A node reports its count of active rows, and each row that it offers with its number and its bound.
        reports = 1 + offered * (self.columns + 2)
        if self.search.method == "peer-to-peer":
            # A peer tells all the others, and adds the weight of each candidate that it owns.
            np.add.at(reports, merging.owning_peers(candidates, self.search.nodes), 1)
            self.costs.broadcast(slice(SUPERVISOR), reports)
        else:
            # The supervisor sends the candidates and the cutoff with their rows, and the active total.
            self.costs.collect(SUPERVISOR, reports)
            self.costs.broadcast(SUPERVISOR, candidates * (self.columns + 1) + 3)

    def compare(self, node: int, rows: Ints, candidates: Ints) -> Floats:
        """Tighten the bounds of a node's active rows; return each candidate's k nearest distances on it.

        A pair is skipped when neither can be an outlier: the row is inactive, and the node's active rows have
        already shown the candidate to be light.
        """
        k, active, inactive = self.search.k, rows[self.active[rows]], rows[~self.active[rows]]
        to_active = self.distances(candidates, active)
        self.nearest[active] = smallest(k, self.nearest[active], to_active.T)
        self.bound[active] = total(self.nearest[active])
        tied = (self.bound[active] == self.cutoff) & (active < self.last)
        self.active[active] = (self.bound[active] > self.cutoff) | tied

        nearest = smallest(k, to_active)
        doubtful = total(nearest) >= self.cutoff
        to_inactive = self.distances(candidates[doubtful], inactive)
        to_inactive[candidates[doubtful, None] == inactive] = np.inf
        nearest[doubtful] = smallest(k, nearest[doubtful], to_inactive)
        self.costs.round.distances[node] = to_active.size + to_inactive.size
        return nearest
