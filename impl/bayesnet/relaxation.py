"""Levenberg–Marquardt on the multilinear extension of the score.

There is a residual for each child, which only its own weights move, and one for the cycles. So the Jacobian
times its transpose is a diagonal matrix with one full row and column, and a step is solved in time linear in
the arcs.
"""

import numpy as np

from twinbench.core.arrays import Bools, Floats, Ints
from twinbench.core.bayesnet import relaxation
from twinbench.core.bayesnet.dags import adjacency_of, parents_of
from twinbench.core.bayesnet.relaxation import MOST_WEIGHTS
from twinbench.core.bayesnet.settings import Search
from twinbench.impl.bayesnet.gains import Scorer
from twinbench.impl.bayesnet.pdag import Pdag


def relax(scorer: Scorer, marginal: Floats, search: Search) -> Bools:
    """Fit the arcs' weights, and round them to a DAG."""
    arcs = relaxation.weighted_arcs(scorer.constraints, marginal)
    objective = _Objective(scorer, arcs)
    weights, damping = relaxation.first_weights(search, int(arcs.sum())), relaxation.FIRST_DAMPING
    regrets, regret_slopes, cycles, cycle_slopes = objective.at(weights)
    for price in relaxation.cycle_prices(search, scorer.rule.rows):
        squares = np.append(regrets, price * cycles) + 1
        step = _step(objective.children, weights, squares, regret_slopes, price * cycle_slopes, damping)
        trial = np.clip(weights + step, 0, 1)
        found = objective.at(trial)
        if found[0].sum() + price * found[2] + len(squares) < squares.sum() * (1 - relaxation.LEAST_FALL):
            weights, (regrets, regret_slopes, cycles, cycle_slopes) = trial, found
            damping = max(relaxation.LEAST_DAMPING, damping * relaxation.LOOSEN)
        else:
            damping = min(relaxation.MOST_DAMPING, damping * relaxation.TIGHTEN)
    graph = Pdag(parents_of(scorer.constraints.required))
    for arc in np.argsort(-weights.round(6), kind="stable")[: np.count_nonzero(weights.round(6) > 0.5)]:
        parent, child = int(objective.parents[arc]), int(objective.children[arc])
        if len(graph.parents[child]) < scorer.constraints.max_parents and not graph.leads(child, parent):
            graph.join(parent, child)
    return adjacency_of(graph.parents)


def _step(
    children: Ints, weights: Floats, squares: Floats, own: Floats, shared: Floats, damping: float
) -> Floats:
    """−D⁻¹ Jᵀ (J D⁻¹ Jᵀ + I)⁻¹ r, from the squares of r and their slopes. A bound may hold a weight."""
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
    """Arcs are listed by child, then by parent."""

    def __init__(self, scorer: Scorer, arcs: Bools) -> None:
        self.children, self.parents = np.nonzero(arcs.T)
        self._slots = np.arange(len(self.children)) - np.searchsorted(self.children, self.children)
        self._required = np.nonzero(scorer.constraints.required)
        jobs = list(enumerate(parents_of(arcs)))
        passes = sum(2 ** len(candidates) for _, candidates in jobs)
        self._regrets = np.array(scorer.counter.each(lambda job: _regrets(scorer, *job), jobs, passes))

    def at(self, weights: Floats) -> tuple[Floats, Floats, float, Floats]:
        """Each child's expected regret, its slope in each weight, the cycle penalty, and its slopes."""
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


def _regrets(scorer: Scorer, child: int, candidates: tuple[int, ...]) -> Floats:
    """For each subset of `candidates`, as a bit mask, how far its score is below the best."""
    scores, members = np.zeros(2 ** len(candidates)), np.array(candidates, np.int64)
    bits = 1 << np.arange(len(members))
    for subset in range(len(scores) // 2):  # Each is extended by the candidates after its last.
        parents, later = (
            scorer.constraints.required[:, child].copy(),
            np.zeros(scorer.counter.variables, bool),
        )
        parents[members[subset & bits > 0]] = later[members[bits > subset]] = True
        scores[np.append(subset, subset | bits[bits > subset])] = scorer.additions(child, parents, later)
    return np.resize(scores.max() - scores, 2**MOST_WEIGHTS)
