"""Levenberg–Marquardt on the multilinear extension of the score.

An arc's weight is the chance that it is there. A child's regret is how far its expected score falls short of
its best. The squared residuals are 1 + each regret, and 1 + the price of the cycles.
"""

import itertools

import numpy as np

from twinbench.core.arrays import Bools, Floats
from twinbench.core.bayesnet import relaxation
from twinbench.core.bayesnet.settings import Constraints, Search
from twinbench.reference.bayesnet.scores import FamilyScore
from twinbench.reference.bayesnet.structure import reached


def relax(score: FamilyScore, marginal: Floats, constraints: Constraints, search: Search, rows: int) -> Bools:
    """Fit the arcs' weights, and round them to a DAG."""
    children, parents = np.nonzero(_weighted_arcs(constraints, marginal).T)

    def squares(weights: Floats, price: float) -> tuple[Floats, Floats]:
        """The squared residuals, and their slopes ``[residuals, arcs]``."""
        values, slopes = np.ones(len(marginal) + 1), np.zeros((len(marginal) + 1, len(weights)))
        for child in range(len(marginal)):
            own, required = children == child, np.flatnonzero(constraints.required[:, child])
            regret, slopes[child, own] = _regret(score, child, required, parents[own], weights[own])
            values[child] += regret
        matrix = constraints.required.astype(float)
        matrix[parents, children] = weights
        for length in range(2, relaxation.LONGEST_CYCLE + 1):
            values[-1] += price * np.trace(np.linalg.matrix_power(matrix, length)) / length
            slopes[-1] += price * np.linalg.matrix_power(matrix, length - 1)[children, parents]
        return values, slopes

    weights = relaxation.FIRST_WEIGHTS_SPREAD * search.uniform(relaxation.WEIGHTS_STREAM, len(children))
    weights, damping = weights + relaxation.LEAST_FIRST_WEIGHT, relaxation.FIRST_DAMPING
    for step in range(search.lm_steps):
        price = (relaxation.LAST_PRICE_PER_ROW * rows) ** (step / max(1, search.lm_steps - 1))
        values, slopes = squares(weights, price)
        movable = np.where(slopes.sum(axis=0) > 0, weights > 0, weights < 1)
        residuals = np.sqrt(values)
        jacobian = movable * slopes / (2 * residuals[:, None])
        normal = jacobian.T @ jacobian + damping * np.diag(np.abs(slopes).sum(axis=0) + 1)
        trial = np.clip(weights - np.linalg.solve(normal, jacobian.T @ residuals), 0, 1)
        if squares(trial, price)[0].sum() < values.sum() * (1 - relaxation.LEAST_FALL):
            weights, damping = trial, max(relaxation.LEAST_DAMPING, damping * relaxation.DAMPING_FALL)
        else:
            damping = min(relaxation.MOST_DAMPING, damping * relaxation.DAMPING_RISE)
    dag, weights = constraints.required.copy(), weights.round(relaxation.WEIGHT_DIGITS)
    for arc in np.argsort(-weights, kind="stable"):
        parent, child = parents[arc], children[arc]
        has_room = dag[:, child].sum() < constraints.max_parents
        dag[parent, child] = weights[arc] > 0.5 and has_room and not reached(dag, [child])[parent]
    return dag


def _weighted_arcs(constraints: Constraints, marginal: Floats) -> Bools:
    """Into each child, the free arcs from the variables that are most associated with it."""
    arcs = np.zeros_like(constraints.allowed)
    for child in range(len(arcs)):
        free = np.flatnonzero(constraints.allowed[:, child] & ~constraints.required[:, child])
        strongest = sorted((-marginal[parent, child], parent) for parent in free)[: relaxation.MOST_WEIGHTS]
        arcs[[parent for _, parent in strongest], child] = True
    return arcs


def _regret(
    score: FamilyScore, child: int, required: np.ndarray, candidates: np.ndarray, weights: Floats
) -> tuple[float, Floats]:
    """The expected regret, and its slopes: differences, since it is linear in each weight."""
    subsets = np.array(list(itertools.product([False, True], repeat=len(candidates))), bool)
    scores = np.array([score(child, frozenset([*required, *candidates[subset]])) for subset in subsets])

    def expected(chances: Floats) -> float:
        return float(np.where(subsets, chances, 1 - chances).prod(axis=1) @ (scores.max() - scores))

    arcs = np.eye(len(weights), dtype=bool)
    slopes = [expected(np.where(arc, 1, weights)) - expected(np.where(arc, 0, weights)) for arc in arcs]
    return expected(weights), np.array(slopes)
