"""Regressions on a set of variables, from the Cholesky factor of their correlation matrix.

Solving with that factor turns any other variable into its coordinates on orthonormal regressors. What they
leave of its variance, and of its covariance with a third variable, then follows by subtraction. The score and
the test of continuous data both start here. The matrix must be positive definite.
"""

import math

from twinbench.core.arrays import Floats, Ints
from twinbench.impl.jit.decorators import force_inlined, jit_only
from twinbench.impl.jit.hints import no_unroll

LEAST_SHARE = 1e-13
"""Of a variance that a regression leaves. Checked data leaves far more, so this only keeps roots and
logarithms finite where rounding errors pile up, and where a variable is regressed on itself."""


@jit_only
def factorize(matrix: Floats, members: Ints, factor: Floats) -> None:
    """Write the Cholesky factor of the `members`, in their order, with the reciprocals on its diagonal."""
    for row in range(len(members)):
        factor[row, row] = 1 / math.sqrt(coordinates(matrix, members[:row], factor, members[row]))


@force_inlined
def coordinates(matrix: Floats, members: Ints, factor: Floats, variable: int) -> float:
    """Write the coordinates of `variable` to the row of `factor` after the `members`' own.

    Return the share of its variance that they leave.
    """
    out, left = factor[len(members)], 1.0
    for row in range(len(members)):
        total, earlier = matrix[members[row], variable], factor[row]
        for column in range(row):
            no_unroll()
            total -= earlier[column] * out[column]
        out[row] = total = total * earlier[row]
        left -= total * total
    return max(left, LEAST_SHARE)
