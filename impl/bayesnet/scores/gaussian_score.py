"""The score that the searches maximise on continuous data: a family's score, and the gain of each change.

The child and all other variables are regressed on the parents at once, a vector of columns at a time. A
candidate's gain then follows from its partial correlation with the child. That takes parents² × variables
operations, whatever the number of rows. Nothing is carried over from one family to the next, so rounding
errors do not build up, and a family's score is always the same to the last bit.
"""

import math
import threading
from dataclasses import dataclass

import numpy as np

from twinbench.core.arrays import Bools, Floats, Ints
from twinbench.core.bayesnet.settings import Scoring
from twinbench.impl.bayesnet.scores.correlations import BLOCK, Correlations, padded
from twinbench.impl.bayesnet.scores.gaussian_formulas import gaussian_terms
from twinbench.impl.bayesnet.scores.regression import LEAST_SHARE, coordinates, factorize
from twinbench.impl.jit.decorators import force_inlined, jit_only, py_callable
from twinbench.impl.jit.hints import ZERO, no_unroll
from twinbench.impl.jit.logarithm import log
from twinbench.impl.jit.structs import Struct
from twinbench.impl.jit.vectors import (
    LANES,
    any_lane,
    load_at,
    maximum,
    multiply_add,
    splat,
    store_at,
)


@dataclass(frozen=True)
class Terms(Struct):
    """The `GaussianTerms` of a score. Rows of variables are padded to whole blocks."""

    matrix: Floats
    log_diagonal: Floats
    steps: Floats
    """The constant of a family with so many parents, less the penalty on its arcs."""
    weights: Floats


@dataclass(frozen=True)
class Workspace(Struct):
    """One thread's input to `score_family`, its output, and its room."""

    terms: Terms
    parents: Ints
    gains: Floats
    factor: Floats
    solved: Floats
    """``[parents, BLOCK]``: the coordinates of one block of variables."""
    variances: Floats
    covariances: Floats
    """Of each variable with the child. Both are given the parents."""


class GaussianScore:
    """A `LocalScore` of ``search/interfaces.py``. A family of more than rows − 2 parents scores −inf."""

    def __init__(self, data: Correlations, scoring: Scoring) -> None:
        self.data, self._set_terms = data, gaussian_terms(data.moments, scoring)
        matrix, log_diagonal, constants, weights = self._set_terms
        steps = np.full(data.variables + 1, -np.inf)
        most = min(data.rows - 2, data.variables - 1)
        steps[: most + 1] = np.diff(constants[: most + 2]) - scoring.arc_penalties(data.rows, most)
        self._terms = Terms(padded(matrix), padded(log_diagonal), steps, np.append(weights, weights[-1]))
        self._max_parents, self._own = most, threading.local()

    def new_workspace(self) -> Workspace:
        """Return one for another thread."""
        size, room = self.data.variables, self._max_parents + 1
        gains, variances, covariances = padded(np.zeros((3, size)))
        # Rows of an odd length fall into different sets of the cache.
        parents, factor = np.empty(size + 1, np.int64), np.empty((room, room | 1))
        solved = padded(np.zeros((room, BLOCK)))
        return Workspace(self._terms, parents, gains, factor, solved, variances, covariances)

    def gains(
        self,
        child: int,
        parents: Bools,
        free: Bools,
        max_parents: int,
        out: Floats,
        threaded: bool = False,
        floor: float = -np.inf,
    ) -> float:
        if not hasattr(self._own, "work"):
            self._own.work = self.new_workspace()
        return _gains(self._own.work, child, parents, free, max_parents, floor, out)

    def subset_scores(self, max_size: int) -> Floats:
        matrix, log_diagonal, constants, weights = self._set_terms
        scores, sizes = np.zeros(2**self.data.variables), np.zeros(2**self.data.variables, np.uint8)
        left = matrix[:, :, None]
        for variable in range(self.data.variables):
            # `left` has, for each set of the earlier variables, the later ones' covariances given that set.
            sets, shares = 2**variable, np.maximum(left[0, 0], LEAST_SHARE)
            scores[sets : 2 * sets] = scores[:sets] + np.log(shares) + log_diagonal[variable]
            sizes[sets : 2 * sets] = sizes[:sets] + 1
            slopes = left[1:, :1] * ((sizes[:sets] < max_size) / shares)
            left = np.concatenate([left[1:, 1:], left[1:, 1:] - slopes * left[:1, 1:]], axis=2)
        return np.where(sizes <= max_size, constants[sizes] - weights[sizes] * scores, 0)


@py_callable
def _gains(
    work: Workspace, child: int, parents: Bools, free: Bools, max_parents: int, floor: float, out: Floats
) -> float:
    size = ZERO
    for variable in range(len(parents)):
        no_unroll()
        work.parents[size] = variable
        size += parents[variable]
    fits, gains, has_room = size < len(work.factor), work.gains, size < max_parents
    score = score_family(work, child, size, floor) if fits else -np.inf
    for variable in range(len(out)):
        no_unroll()
        out[variable] = gains[variable] if fits & free[variable] & (has_room | parents[variable]) else -np.inf
    return score


@jit_only
def score_family(work: Workspace, child: int, size: int, floor: float) -> float:
    """Return the score of `child` with the first `size` of ``work.parents``, and fill ``work.gains``.

    A gain below `floor` may be given as −inf. The child's own entry means nothing.
    """
    terms, parents, factor = work.terms, work.parents[:size], work.factor
    factorize(terms.matrix, parents, factor)
    share, log_det = coordinates(terms.matrix, parents, factor, child), 0.0
    if terms.weights[1] > terms.weights[0]:
        for place, parent in enumerate(parents):
            log_det += terms.log_diagonal[parent] - 2 * math.log(factor[place, place])
    score = _family(terms, child, size, share, log_det)
    _regress_all(work, child, size)
    _additions(work, child, size, share, _family(terms, child, size + 1, share, log_det) - score, floor)
    _removals(work, child, size, share, _family(terms, child, max(size - 1, 0), share, log_det) - score)
    return score


@force_inlined
def _family(terms: Terms, child: int, size: int, share: float, log_det: float) -> float:
    """Return the score with `size` parents of this log-determinant, which leave `share` of the variance."""
    weight, log_variance = terms.weights[size + 1], math.log(share) + terms.log_diagonal[child]
    return float(terms.steps[size] - weight * log_variance - (weight - terms.weights[size]) * log_det)


@force_inlined
def _regress_all(work: Workspace, child: int, size: int) -> None:
    """Fill the `variances` and `covariances` of `work`, by forward substitution."""
    matrix, factor, solved = work.terms.matrix, work.factor, work.solved
    for start in range(0, matrix.shape[1], BLOCK):
        variances, covariances = splat(1.0, BLOCK), load_at(matrix, (child, start), BLOCK)
        for row in range(size):
            total, weights = load_at(matrix, (work.parents[row], start), BLOCK), factor[row]
            for column in range(row):
                no_unroll()
                earlier = load_at(solved, column * BLOCK, BLOCK)
                total = multiply_add(splat(-weights[column], BLOCK), earlier, total)
            total = total * weights[row]
            store_at(solved, row * BLOCK, total)
            variances = multiply_add(-total, total, variances)
            covariances = multiply_add(splat(-factor[size, row], BLOCK), total, covariances)
        store_at(work.variances, start, variances)
        store_at(work.covariances, start, covariances)


@force_inlined
def _additions(work: Workspace, child: int, size: int, share: float, useless: float, floor: float) -> None:
    """Write the gain of adding each variable. One that is correlated with nothing would gain `useless`.

    Only under BGe does a gain depend on the candidate's own variance. Otherwise a comparison of its partial
    correlation shows whether it reaches `floor`, which spares most of the logarithms.
    """
    terms, least = work.terms, splat(LEAST_SHARE)
    weight = terms.weights[size + 2]
    rise = weight - terms.weights[size + 1]
    enough = -1.0 if rise else -math.expm1((useless - floor) / weight) * share
    for start in range(0, len(work.gains), LANES):
        variances, covariances = (
            maximum(load_at(work.variances, start), least),
            load_at(work.covariances, start),
        )
        squares, gains = covariances * covariances, splat(-np.inf)
        if any_lane(squares > enough * variances):
            gains = useless - weight * log(maximum(1.0 - squares / (share * variances), least))
            if rise:
                gains = gains - rise * (log(variances) + load_at(terms.log_diagonal, start))
        store_at(work.gains, start, gains)


@force_inlined
def _removals(work: Workspace, child: int, size: int, share: float, useless: float) -> None:
    """Write the gain of removing each parent, from its coefficient and the inverse of the parents' matrix."""
    terms, factor, column = work.terms, work.factor, work.variances
    weight = terms.weights[size]
    rise = weight - terms.weights[max(size - 1, 0)]
    for place in range(size):
        column[place] = factor[place, place]
        precision, coefficient = column[place] ** 2, column[place] * factor[size, place]
        for row in range(place + 1, size):
            total, weights = 0.0, factor[row]
            for earlier in range(place, row):
                no_unroll()
                total -= weights[earlier] * column[earlier]
            column[row] = total = total * weights[row]
            precision, coefficient = precision + total * total, coefficient + total * factor[size, row]
        parent = work.parents[place]
        gain = useless - weight * math.log(1 + coefficient * coefficient / (precision * share))
        work.gains[parent] = (
            gain - rise * (math.log(precision) - terms.log_diagonal[parent]) if rise else gain
        )
