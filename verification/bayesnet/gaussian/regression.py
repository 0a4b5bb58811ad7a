"""Right answers by a QR factorisation, which neither twin uses, and how far rounding may move them."""

import math
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_triangular

from twinbench.core.arrays import Floats
from twinbench.core.bayesnet.twin import Group
from twinbench.verification.expect import Inconclusive
from twinbench.verification.inputs.random_measurements import LEAST_UNEXPLAINED
from twinbench.verification.solver import DOUBLE_TOLERANCE

_ROUNDINGS = 8
"""What a sound method may lose in an entry of the covariance matrix, beside √rows roundings in its sum."""

_MOST_ERROR = 0.01
"""An input on which rounding may move a variance by a greater share proves nothing."""


class Regression(NamedTuple):
    """Of one or two target columns on the given ones and an intercept."""

    rows: int
    given: int
    residuals: Floats
    """Upper triangular. Its columns have the lengths and the angle that the targets' residuals have."""
    condition: float
    """A relative error in the data or their covariances changes a residual variance this many times more."""
    offset: float
    """The length of the vector of the columns' root mean squares, each in its standard deviations."""

    @property
    def bic(self) -> float:
        return bic_of(self.residuals[0, 0], self.rows, self.given)

    @property
    def dof(self) -> int:
        return self.rows - self.given - 3

    @property
    def z(self) -> float:
        """The artanh of an angle's cosine is the arsinh of its cotangent, which stays accurate near ±1."""
        (first, along), (_, across) = self.residuals
        return math.sqrt(self.dof) * math.asinh(math.copysign(1, first) * along / abs(across))

    def error(self, tolerance: float) -> float:
        """What a sound method may be off by, in a log variance or in the artanh of a correlation."""
        rounding = float(np.finfo(np.float64 if tolerance <= DOUBLE_TOLERANCE else np.float32).eps)
        error = tolerance + rounding * (_ROUNDINGS + math.sqrt(self.rows)) * self.condition
        if error > _MOST_ERROR:
            raise Inconclusive("rounding may spoil any answer")
        return error


def bic_of(residual_length: float, rows: int, parents: int) -> float:
    """The contract's score, from the square root of RSS."""
    free = rows - parents - 1
    log_variance = 2 * math.log(abs(residual_length)) - math.log(free)
    return -(rows * (math.log(2 * math.pi) + log_variance) + free + (parents + 2) * math.log(rows)) / 2


def gain_of_ml_variance(rows: int, parents: int) -> float:
    """How much higher a score is with the variance RSS / rows than with RSS / (rows − parents − 1)."""
    return -rows / 2 * math.log1p(-(parents + 1) / rows) - (parents + 1) / 2


def regress(data: Floats, targets: Group, given: Group) -> Regression:
    """Raises `Inconclusive` if one of the columns is constant, or collinear with the others."""
    columns, count = np.ascontiguousarray(data.T[[*given, *targets]]), len(given)
    if len(columns) >= len(data) or not np.ptp(columns, axis=1).all():
        raise Inconclusive("a column is constant, or there are too few rows")
    sizes = np.linalg.norm(columns, axis=1)
    for _ in range(2):  # The second pass removes the rounding error of the first mean.
        columns -= columns.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(columns, axis=1)
    factor = np.asarray(np.linalg.qr(columns.T / lengths, mode="r"))
    if np.diag(factor**2).min() < LEAST_UNEXPLAINED:
        raise Inconclusive("the columns are collinear")
    squares = solve_triangular(factor, np.eye(len(factor))) ** 2
    inflation = squares.sum(axis=1)  # Each column's variance inflation factor, 1 / (1 − R²).
    if inflation.max() > 1 / LEAST_UNEXPLAINED:
        raise Inconclusive("the columns are collinear")
    of_covariances = len(factor) * inflation.sum()
    of_an_explicit_inverse = squares[:count, :count].sum() * inflation[count:].max()
    offset = float(np.linalg.norm(sizes / lengths))
    of_uncentred_columns = 2 * math.sqrt(inflation.sum()) * offset
    condition = float(of_covariances + of_an_explicit_inverse + of_uncentred_columns)
    return Regression(len(data), count, factor[count:, count:] * lengths[count:], condition, offset)
