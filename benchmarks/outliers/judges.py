"""What a right answer on a workload must be, found with SciPy and NumPy alone."""

from collections.abc import Mapping

import numpy as np

from twinbench.benchmarks.benchmark import Judge, Task
from twinbench.core.arrays import Floats, Ints
from twinbench.verification.outliers.answers import Found, nearest_sums
from twinbench.verification.outliers.properties import expect_heaviest, expect_solving_set

TREE_COLUMNS = 12
"""Up to this, SciPy's tree is the cheaper way to bound weights, and matrix products beyond."""
BLOCK = 1 << 21


class _Truth:
    """Upper bounds on all weights, made exact for the top n and for any row that a contender reports."""

    def __init__(self, task: Task) -> None:
        self.points, self.n, self.k = task.case[:3]
        few = self.points.shape[1] <= TREE_COLUMNS
        self.weights = (_tree_weights if few else _product_bounds)(self.points, self.k)
        self.exact = np.full(len(self.points), few)
        order = np.argsort(-self.weights)
        for done in range(0, len(order), self.n):
            if done and self.weights[order[done]] <= self.cutoff(order[:done]):
                break
            self.settle(order[done : done + self.n])

    def cutoff(self, rows: Ints) -> float:
        return float(np.sort(self.weights[rows])[-self.n])

    def settle(self, rows: Ints) -> None:
        from scipy.spatial.distance import cdist

        for row in rows[~self.exact[rows]]:
            self.weights[row] = np.sort(cdist(self.points[row, None], self.points)[0])[: self.k + 1].sum()
        self.exact[rows] = True


def _tree_weights(points: Floats, k: int) -> Floats:
    from scipy.spatial import cKDTree

    order, weights = cKDTree(points, balanced_tree=False).indices, np.empty(len(points))
    weights[order] = nearest_sums(points[order], points[order], k + 1)
    return weights


def _product_bounds(points: Floats, k: int) -> Floats:
    """Squared distances as |p|² + |q|² − 2 p·q, raised by all that rounding could have taken."""
    centred = points - points.mean(axis=0)
    norms = (centred**2).sum(axis=1) * (1 + 4 * (points.shape[1] + 4) * np.finfo(float).eps)
    bounds = []
    for rows in np.array_split(np.arange(len(points)), len(points) ** 2 // BLOCK + 1):
        squares = (-2 * centred[rows]) @ centred.T
        squares += norms
        squares[np.arange(len(rows)), rows] = -norms[rows]
        squares.partition(k)
        bounds.append(np.sqrt(squares[:, : k + 1] + norms[rows, None]).sum(axis=1))
    return np.concatenate(bounds)


def exact(task: Task) -> Judge:
    """The top n, up to ties."""
    truth = _Truth(task)

    def judge(found: Found) -> Mapping[str, float]:
        truth.settle(found.rows)
        expect_heaviest(found, truth.weights, task.tolerance)
        return measures(found)

    return judge


def solving_set(task: Task) -> Judge:
    """The top n, and a solving set that meets its definition."""
    top, (points, _, k, *_) = exact(task), task.case
    proven: set[bytes] = set()

    def judge(found: Found) -> Mapping[str, float]:
        top(found)
        if (key := found.rows.tobytes() + found.solving_set.tobytes()) not in proven:
            expect_solving_set(found, points, k, task.tolerance)
            proven.add(key)
        return measures(found)

    return judge


def measures(found: Found) -> dict[str, float]:
    """The size of a solving set, and the counts that our own searches keep."""
    counts: dict[str, float] = {"solving set": len(found.solving_set)} if len(found.solving_set) else {}
    if found.stats:
        counts["distances"] = found.stats.distances
    if found.stats and len(found.solving_set):
        counts["iterations"] = found.stats.iterations
        counts["numbers sent"] = found.stats.numbers_sent
        counts["busiest node's numbers"] = found.stats.busiest_handled
    return counts


def approximate(task: Task) -> Judge:
    """Any answer: the share of its rows that are in the top n, and its worst relative error in a weight."""
    truth = _Truth(task)
    cutoff = truth.cutoff(np.flatnonzero(truth.exact))

    def judge(found: Found) -> Mapping[str, float]:
        truth.settle(found.rows)
        weights = truth.weights[found.rows]
        errors = np.abs(found.weights - weights) / np.where(weights > 0, weights, 1)
        return {
            "recall": float(np.mean(weights >= cutoff * (1 - task.tolerance))),
            "weight error": float(errors.max()),
        }

    return judge
