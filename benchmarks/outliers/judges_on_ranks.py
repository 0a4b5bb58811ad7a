"""Judges of answers for points that lie on several ranks. They use SciPy alone, and gather no input.

To weigh every row would take far longer than the search. So each rank puts its rows in the order of SciPy's
tree, and cuts them into runs of k + 1. A row has k neighbours within its run, so the run's diameter bounds
its weight. Only rows whose bound is over the answer's last weight are weighed.
"""

from collections.abc import Mapping

import numpy as np

from twinbench.benchmarks.benchmark import Judge, Task
from twinbench.benchmarks.outliers import judges
from twinbench.core.arrays import Floats, Ints
from twinbench.core.ranks import Ranks
from twinbench.verification.expect import expect, expect_close
from twinbench.verification.outliers.answers import Found
from twinbench.verification.problem import Case
from twinbench.verification.solver import DOUBLE_TOLERANCE

_BATCH = 1 << 14
"""The rows that are weighed at once, by all ranks together."""


class _Share:
    """One rank's rows. All ranks call each method together."""

    def __init__(self, case: Case, ranks: Ranks) -> None:
        from scipy.spatial import cKDTree

        self.points, _, self.k = case[:3]
        self.ranks, self.first = ranks, int(ranks.counts(len(self.points))[: ranks.rank].sum())
        self.tree = cKDTree(self.points, leafsize=self.k + 1, balanced_tree=False, compact_nodes=False)
        self.starts = np.arange(0, len(self.points), self.k + 1)
        ordered = self.points[self.tree.indices]
        low, high = (pick.reduceat(ordered, self.starts) for pick in (np.minimum, np.maximum))
        self.centres, self.diameters = (low + high) / 2, np.linalg.norm(high - low, axis=1)

    def rows_of(self, runs: Ints) -> Ints:
        places = (self.starts[runs, None] + np.arange(self.k + 1)).ravel()
        return np.asarray(self.tree.indices[places[places < len(self.points)]])

    def points_at(self, rows: Ints) -> Floats:
        """Rows are numbered through the ranks."""
        ours = (rows >= self.first) & (rows < self.first + len(self.points))
        found = np.zeros((len(rows), self.points.shape[1]))
        found[ours] = self.points[rows[ours] - self.first]
        return self.ranks.sum(found)

    def nearest(self, points: Floats) -> Floats:
        """The k + 1 least distances to this rank's rows. It sends no message."""
        return np.asarray(self.tree.query(points, self.k + 1)[0])

    def weights(self, own: Floats) -> Floats:
        """The weights of some of this rank's points, among the rows of all."""
        counts = self.ranks.counts(len(own))
        replies, _ = self.ranks.exchange(self.nearest(self.ranks.concatenate(own, counts)), counts)
        merged = np.hstack(list(replies.reshape(self.ranks.size, len(own), self.k + 1)))
        return np.asarray(np.sort(merged)[:, : self.k + 1].sum(axis=1))

    def heavier_row(self, limit: float, but: Ints) -> str:
        """In words, a row of this rank that weighs over `limit`. The search ends once any rank finds one."""
        bounds = self.k * self.diameters
        bounds[-1:] = np.inf  # The last run may be short.
        doubtful = np.flatnonzero(bounds > limit)
        rows = self.rows_of(doubtful[np.argsort(-bounds[doubtful])])
        rows, step = rows[~np.isin(rows + self.first, but)], _BATCH // self.ranks.size + 1
        for start in range(0, int(self.ranks.counts(len(rows)).max()), step):
            batch = rows[start : start + step]
            batch = batch[self.nearest(self.points[batch]).sum(axis=1) > limit]
            weights = self.weights(self.points[batch])
            if self.ranks.any(heavy := (weights > limit).any()):
                return f"row {self.first + batch[weights.argmax()]} weighs {weights.max()}" if heavy else ""
        return ""

    def unproven_row(self, limit: float, members: Ints) -> str:
        """The same for a row outside the solving set `members`, with neighbours from that set alone."""
        from scipy.spatial import cKDTree

        tree, nearest = cKDTree(self.points_at(members)), np.arange(1, self.k + 1)
        # Moving a point moves each of its k distances by no more.
        bounds = tree.query(self.centres, nearest)[0].sum(axis=1) + self.k * self.diameters / 2
        rows = self.rows_of(np.flatnonzero(bounds > limit))
        rows = rows[~np.isin(rows + self.first, members)]
        for start in range(0, len(rows), _BATCH):
            batch = rows[start : start + _BATCH]
            if (weights := tree.query(self.points[batch], nearest)[0].sum(axis=1)).max() > limit:
                return f"row {self.first + batch[weights.argmax()]} weighs {weights.max()}"
        return ""


def exact(case: Case, ranks: Ranks) -> Judge:
    """The top n, up to ties."""
    return _judge(case, ranks, with_solving_set=False)


def solving_set(case: Case, ranks: Ranks) -> Judge:
    """The top n, and a solving set that meets its definition."""
    return _judge(case, ranks, with_solving_set=True)


def _judge(case: Case, ranks: Ranks, with_solving_set: bool) -> Judge:
    if ranks.size == 1 and case[0].shape[1] > judges.TREE_COLUMNS:
        return (judges.solving_set if with_solving_set else judges.exact)(Task(case))
    share, proven = _Share(case, ranks), set[bytes]()

    def judge(found: Found) -> Mapping[str, float]:
        if (key := found.rows.tobytes() + found.weights.tobytes() + found.solving_set.tobytes()) in proven:
            return judges.measures(found)
        points = share.points_at(found.rows)
        weights = ranks.broadcast(share.weights(points[: 0 if ranks.rank else None]))
        expect_close("the weights of the reported rows", found.weights, weights, DOUBLE_TOLERANCE)
        expect_close("the weights in order", found.weights, np.sort(weights)[::-1], DOUBLE_TOLERANCE)
        limit = weights.min() * (1 + DOUBLE_TOLERANCE)
        for row in filter(None, ranks.allgather(share.heavier_row(limit, found.rows))):
            expect(False, f"{row}, more than the n-th weight, {weights.min()}, and is not reported")
        if with_solving_set:
            expect(np.isin(found.rows, found.solving_set).all(), "the solving set lacks a reported row")
            for row in filter(None, ranks.allgather(share.unproven_row(limit, found.solving_set))):
                expect(
                    False, f"{row} within the solving set, which lacks it; the n-th weighs {weights.min()}"
                )
        proven.add(key)
        return judges.measures(found)

    return judge
