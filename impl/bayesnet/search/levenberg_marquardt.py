"""The continuous stage of ``blanket-lm``: Levenberg–Marquardt on the multilinear extension of the score.

Each candidate arc has a weight in [0, 1], the chance that it is there. A child's *regret* is how far its
expected score falls short of its best. There is a residual for each child's regret, and one for a penalty on
cycles whose price rises at every step. The weights are then rounded to a DAG. ``core/bayesnet/relaxation.py``
has the constants.

A child's residual depends only on its own weights. So the Jacobian times its transpose is an arrowhead
matrix, which is diagonal but for one row and column, and a step is solved in time linear in the arcs.
"""

import numpy as np

from twinbench.core.arrays import Bools, Floats, Ints
from twinbench.core.bayesnet import relaxation
from twinbench.core.bayesnet.dags import adjacency_of, parents_of
from twinbench.core.bayesnet.relaxation import MOST_WEIGHTS
from twinbench.core.bayesnet.settings import Constraints, Search
from twinbench.impl.bayesnet.search.interfaces import LocalScore
from twinbench.impl.bayesnet.search.pdag import Pdag


def relax(score: LocalScore, marginal: Floats, constraints: Constraints, search: Search) -> Bools:
    """Fit the weights of the arcs, and round them to a DAG."""
    arcs = _weighted_arcs(constraints, marginal)
    objective, damping = _Objective(score, arcs, constraints.required), relaxation.FIRST_DAMPING
    uniform = search.uniform(relaxation.WEIGHTS_STREAM, int(arcs.sum()))
    weights = relaxation.LEAST_FIRST_WEIGHT + relaxation.FIRST_WEIGHTS_SPREAD * uniform
    regrets, regret_slopes, cycles, cycle_slopes = objective.at(weights)
    for price in np.geomspace(1.0, relaxation.LAST_PRICE_PER_ROW * score.data.rows, search.lm_steps):
        squares = np.append(regrets, price * cycles) + 1
        step = _step(objective.children, weights, squares, regret_slopes, price * cycle_slopes, damping)
        trial = np.clip(weights + step, 0, 1)
        found = objective.at(trial)
        if found[0].sum() + price * found[2] + len(squares) < squares.sum() * (1 - relaxation.LEAST_FALL):
            weights, (regrets, regret_slopes, cycles, cycle_slopes) = trial, found
            damping = max(relaxation.LEAST_DAMPING, damping * relaxation.DAMPING_FALL)
        else:
            damping = min(relaxation.MOST_DAMPING, damping * relaxation.DAMPING_RISE)
    graph = Pdag(parents_of(constraints.required))
    weights = weights.round(relaxation.WEIGHT_DIGITS)
    for arc in np.argsort(-weights, kind="stable")[: np.count_nonzero(weights > 0.5)]:
        parent, child = int(objective.parents[arc]), int(objective.children[arc])
        if len(graph.parents[child]) < constraints.max_parents and not graph.leads(child, parent):
            graph.join(parent, child)
    return adjacency_of(graph.parents)


def _weighted_arcs(constraints: Constraints, marginal: Floats) -> Bools:
    """Return the arcs that get a weight: those from each child's most associated variables."""
    free = constraints.allowed & ~constraints.required
    ranking = np.argsort(np.where(free, -marginal, np.inf), axis=0, kind="stable")
    np.put_along_axis(free, ranking[MOST_WEIGHTS:], False, axis=0)
    return free


def _step(
    children: Ints, weights: Floats, squares: Floats, own: Floats, shared: Floats, damping: float
) -> Floats:
    """Return the step −D⁻¹ Jᵀ (J D⁻¹ Jᵀ + I)⁻¹ r, given the `squares` of the residuals r.

    Each weight has a slope in its `own` child's square, and one in the `shared` square of the cycles. A
    weight at 0 or 1 stays there if its slope points outwards.
    """
    slopes, residuals = own + shared, np.sqrt(squares)
    movable = np.where(slopes > 0, weights > 0, weights < 1)
    inverse = movable / (damping * (np.abs(own) + shared + 1))
    own, shared = own / (2 * residuals[children]), shared / (2 * residuals[-1])
    diagonal = 1 + np.bincount(children, own * own * inverse, len(squares) - 1)
    border = np.bincount(children, own * shared * inverse, len(squares) - 1)
    corner = 1 + np.sum(shared * shared * inverse) - np.sum(border * border / diagonal)
    last = (residuals[-1] - np.sum(border * residuals[:-1] / diagonal)) / corner
    step: Floats = -inverse * (own * ((residuals[:-1] - border * last) / diagonal)[children] + shared * last)
    return step


class _Objective:
    """The regrets and the penalty on cycles, as functions of the weights. Arcs are sorted by child."""

    def __init__(self, score: LocalScore, arcs: Bools, required: Bools) -> None:
        self.children, self.parents = np.nonzero(arcs.T)
        self._slots = np.arange(len(self.children)) - np.searchsorted(self.children, self.children)
        self._required = np.nonzero(required)
        families = list(enumerate(parents_of(arcs)))
        workers = score.data.workers(sum(2 ** len(candidates) for _, candidates in families))
        self._regrets = np.array(workers.each(lambda family: _regrets(score, required, *family), families))

    def at(self, weights: Floats) -> tuple[Floats, Floats, float, Floats]:
        """Return each child's expected regret, their slopes, the penalty on cycles, and its slopes."""
        from scipy.sparse import csr_array

        size = len(self._regrets)
        padded = np.zeros((MOST_WEIGHTS, size, 1))
        padded[self._slots, self.children, 0] = weights
        table, slopes = self._regrets, np.empty((0, *self._regrets.shape))
        for weight in padded:  # Average out one parent at a time, and carry the slopes so far along.
            rise = table[:, 1::2] - table[:, 0::2]
            table = table[:, 0::2] + weight * rise
            slopes = np.concatenate(
                [slopes[..., 0::2] + weight * (slopes[..., 1::2] - slopes[..., 0::2]), [rise]]
            )
        ends = np.concatenate([(self.parents, self.children), self._required], axis=1)
        values = np.append(weights, np.ones(len(self._required[0])))
        matrix = csr_array((values, tuple(ends)), shape=(size, size))
        power, cycles, returns = matrix.toarray(), 0.0, np.zeros(len(values))
        for length in range(2, relaxation.LONGEST_CYCLE + 1):
            back = power[ends[1], ends[0]]
            cycles, returns, power = cycles + np.sum(back * values) / length, returns + back, matrix @ power
        return table[:, 0], slopes[self._slots, self.children, 0], cycles, returns[: len(weights)]


def _regrets(score: LocalScore, required: Bools, child: int, candidates: tuple[int, ...]) -> Floats:
    """Return how far below the best the child scores with each subset of `candidates`, by its bit mask."""
    scores, members = np.zeros(2 ** len(candidates)), np.array(candidates, np.int64)
    bits, size = 1 << np.arange(len(members)), len(required)
    for subset in range(
        len(scores) // 2
    ):  # One call scores a subset, and it with each later candidate added.
        parents, later, gains = required[:, child].copy(), np.zeros(size, bool), np.empty(size)
        parents[members[subset & bits > 0]] = later[members[bits > subset]] = True
        scores[subset] = own = score.gains(child, parents, later, size, gains)
        scores[subset | bits[bits > subset]] = own + gains[later]
    return np.resize(scores.max() - scores, 2**MOST_WEIGHTS)
