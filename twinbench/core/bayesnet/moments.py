"""The sufficient statistics of a linear-Gaussian network, and the checks that they determine one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.core.bayesnet.measurements import Measurements, some_of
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


def farthest(data: Measurements, moments: Moments) -> Floats:
    """How many standard deviations each column's farthest value is from its mean. None may be constant."""
    reach: Floats = np.abs(data.ends - moments.means).max(axis=0) / moments.deviations
    return reach


def by_size(groups: Sequence[Sequence[int]]) -> Iterator[tuple[list[int], Ints]]:
    """For each size, the places of the `groups` that have it, and their members as the rows of a matrix."""
    places: dict[int, list[int]] = {}
    for place, group in enumerate(groups):
        places.setdefault(len(group), []).append(place)
    for own in places.values():
        yield own, np.array([groups[place] for place in own], np.int64)


def submatrices(matrix: Floats, members: Ints) -> Floats:
    """The rows and columns of `matrix` that each row of `members` selects, stacked."""
    return matrix[members[:, :, None], members[:, None, :]]


def refuse_degenerate(moments: Moments, groups: Sequence[Sequence[int]]) -> None:
    """Raise if a column is constant, or if one of `groups` is collinear or has too few rows."""
    if len(largest := max(groups, key=len)) >= moments.rows:
        raise ValueError(
            f"too few rows for the columns {some_of(moments.names, largest)} together: {moments.rows}, and "
            f"they take {len(largest) + 1}"
        )
    _refuse_constant(moments)
    for _, members in by_size(groups):
        if not _have_full_rank(submatrices(moments.correlations, members)):
            for group in members:
                _refuse_collinear(moments, group)


def learnable(moments: Moments) -> Moments:
    """Moments whose correlations have no eigenvalue below `LEAST_EIGENVALUE`, or an error.

    Wide data is collinear as a whole through no fault of its columns. So only its pairs are checked, and its
    correlations shrink by just enough.
    """
    if moments.rows < FEWEST_ROWS_TO_LEARN:
        raise ValueError(
            f"too few rows to learn from continuous data: {moments.rows}, and it takes {FEWEST_ROWS_TO_LEARN}"
        )
    _refuse_constant(moments)
    if not moments.is_wide:
        if not _have_full_rank(moments.correlations):
            _refuse_collinear(moments, np.arange(len(moments.names)))
        return moments
    for pair in np.argwhere(np.triu(np.abs(moments.correlations) > 1 - LEAST_EIGENVALUE, 1)):
        _refuse_collinear(moments, pair)
    shrunk = moments.correlations * (1 - LEAST_EIGENVALUE)
    np.fill_diagonal(shrunk, 1)
    return replace(moments, correlations=shrunk)


def _refuse_constant(moments: Moments) -> None:
    """A constant has no density, and no correlation with anything."""
    if not moments.deviations.all():
        listed = some_of(moments.names, np.flatnonzero(moments.deviations == 0))
        raise ValueError(f"a constant column has no Gaussian distribution: leave out {listed}")


def _have_full_rank(correlations: Floats) -> bool:
    """Whether all eigenvalues of one matrix, or of a stack of them, pass `LEAST_EIGENVALUE`."""
    shifted, diagonal = correlations.copy(), np.arange(correlations.shape[-1])
    shifted[..., diagonal, diagonal] -= LEAST_EIGENVALUE
    try:
        np.linalg.cholesky(shifted)
    except np.linalg.LinAlgError:
        return False
    return True


def _refuse_collinear(moments: Moments, group: Ints) -> None:
    """Raise if some of `group` are linear functions of others, and name only those that take part."""
    correlations = moments.correlations[np.ix_(group, group)]
    if _have_full_rank(correlations):
        return
    values, vectors = np.linalg.eigh(correlations)
    vanishing = vectors[:, values <= max(values[0], LEAST_EIGENVALUE)]
    listed = some_of(moments.names, group[np.abs(vanishing).max(axis=1) > _LEAST_WEIGHT])
    raise ValueError(
        f"the columns {listed} are collinear: one is a linear function of others, which leave it no "
        f"variance. Leave out {'one' if vanishing.shape[1] == 1 else vanishing.shape[1]} of them"
    )
