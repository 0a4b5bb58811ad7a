"""The sufficient statistics of a linear-Gaussian network, and the checks that they determine one."""

from dataclasses import dataclass, field

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.core.bayesnet.measurements import some_of
from twinbench.core.bayesnet.table import Names
from twinbench.core.ranks import Ranks

LEAST_EIGENVALUE = 1e-12
"""Columns are collinear if their correlation matrix has an eigenvalue below this. Otherwise every regression
among them leaves at least this share of the variance, which is some thousand times its rounding error."""

FEWEST_ROWS_TO_LEARN = 4
"""Fisher's z of two variables needs this many."""

_LEAST_WEIGHT = 1e-6
"""A column with a smaller weight in a vanishing sum of standardised columns is there by rounding errors."""


@dataclass(frozen=True)
class Moments:
    """The means and the covariance matrix of the rows of all ranks.

    The matrix is kept as deviations and correlations, which do not overflow on any scale.
    """

    means: Floats
    deviations: Floats
    """The root of the mean squared distance from the mean: its divisor is `rows`. 0 in a constant column."""
    correlations: Floats
    """Symmetric and C-contiguous, with a diagonal of exactly 1. A constant column has 0 with the others."""
    rows: int
    names: Names
    ranks: Ranks = field(default_factory=Ranks)

    @property
    def is_wide(self) -> bool:
        """Whether there are so few rows that all the columns together are collinear, or nearly so."""
        return self.rows <= len(self.names) + 1


def refuse_constant(moments: Moments) -> None:
    """A constant has no density, and no correlation with anything."""
    if not moments.deviations.all():
        listed = some_of(moments.names, np.flatnonzero(moments.deviations == 0))
        raise ValueError(f"data has constant columns, which no Gaussian describes: drop {listed}")


def refuse_collinear(correlations: Floats, names: Names) -> None:
    """Raise if one of these variables is a linear function of others, up to rounding errors."""
    shifted = correlations.copy()
    np.fill_diagonal(shifted, 1 - LEAST_EIGENVALUE)
    try:
        np.linalg.cholesky(shifted)
    except np.linalg.LinAlgError:
        values, vectors = np.linalg.eigh(shifted)
        vanishing = vectors[:, values <= max(values[0], 0)]
        listed = some_of(names, np.flatnonzero(np.abs(vanishing).max(axis=1) > _LEAST_WEIGHT))
        raise ValueError(
            f"the columns {listed} are collinear: one is a linear function of the others, so its variance "
            f"given them is 0. Drop {'one' if vanishing.shape[1] == 1 else vanishing.shape[1]} of them"
        ) from None


def refuse_unlearnable(moments: Moments) -> None:
    """Wide data is collinear as a whole through no fault of its columns, so only its pairs are checked."""
    if moments.rows < FEWEST_ROWS_TO_LEARN:
        raise ValueError(
            f"too few rows to learn from continuous data: {moments.rows}, and it takes {FEWEST_ROWS_TO_LEARN}"
        )
    refuse_constant(moments)
    if not moments.is_wide:
        refuse_collinear(moments.correlations, moments.names)
        return
    for pair in np.argwhere(np.triu(np.abs(moments.correlations) > 1 - LEAST_EIGENVALUE, 1)):
        refuse_collinear(moments.correlations[np.ix_(pair, pair)], tuple(moments.names[at] for at in pair))
