"""The test ``moments``: y is permuted within each configuration of the given variables.

In a configuration of n rows, the statistic Σ w_x w_y (O − E)² equals Σ A_ij B_ij over the pairs of rows. A_ij
is w_x if the two rows agree on x and else 0, centred by row and by column, and B is the same for y. The first
three moments of such a sum have a closed form (Kazi-Aoual, Hitier, Sabatier and Lebreton 1995). They add up
over the configurations, and the p-value is from the gamma distribution that has them.
"""

import itertools

import numpy as np
import scipy  # It loads scipy.stats on first use. That takes half a second, and many commands never need it.

from twinbench.core.arrays import Floats, Ints
from twinbench.core.bayesnet.results import Independence
from twinbench.core.bayesnet.settings import LEAST_SKEWNESS, LEAST_VARIANCE
from twinbench.core.bayesnet.table import Table
from twinbench.core.bayesnet.twin import Group
from twinbench.reference.bayesnet.counts import configurations

MOST_STATES = 4096
"""The most states of x or y in one configuration. The matrix of their pairs then takes 128 MB."""

_SECOND = (((1, 1, 0, 0),), ((-2, 2, 0), (2, -6, 4)))
_THIRD = (
    ((1, 16, 11, -4, 0, 0),),
    ((-6, 12, -30, 24, 0), (6, -48, 126, -36, -144)),
    ((-12, -24, 84, -48, 0), (24, -48, -72, 288), (12, -12, -96, 432, -576)),
    ((-4, 8, -20, 16, 0), (24, -24, -96), (24, -72, -48, 192), (4, -32, 76, -16, -64)),
    ((16, -48, 32, 0), (-24, 120, -192), (-24, 168, -432, 384), (-24, 120, -128), (8, -72, 208, -176)),
)
"""The central moment of order p is aᵀ C b / [n (n − 1) ... (n − 2p + 1)], where a and b are the `_sums` of A
and B. These are the lower triangles of the symmetric C. Each entry is a polynomial in n, highest power
first."""


def permutation_test(table: Table, x: Group, y: Group, given: Group) -> Independence:
    """The statistic, the degrees of freedom of the states that occur, and the p-value."""
    z, xs, ys = (configurations(table, each) for each in (given, x, y))
    statistic, dof, step, total = 0.0, 0, 0.0, np.zeros(3)
    for rows in np.split(np.argsort(z), np.bincount(z).cumsum()[:-1]):
        n_x, n_y = (np.unique(each[rows], return_counts=True)[1] for each in (xs, ys))
        if min(len(n_x), len(n_y)) == 1:  # O equals E under every permutation.
            continue
        if max(len(n_x), len(n_y)) > MOST_STATES:
            raise ValueError(f"the reference tests at most {MOST_STATES:,} states: use twinbench.bayesnet")
        observed, expected = (
            scipy.stats.contingency.crosstab(xs[rows], ys[rows]).count,
            np.outer(n_x, n_y) / len(rows),
        )
        weights = np.outer(_weights(n_x), _weights(n_y))
        terms = weights * (observed - expected) ** 2
        # The correction for continuity is half of the most that one row adds to a cell with E < 1.
        added = terms - weights * (observed - 1 - expected) ** 2
        step = max(step, added[(observed > 0) & (expected < 1)].max(initial=0))
        statistic, dof = statistic + float(terms.sum()), dof + (len(n_x) - 1) * (len(n_y) - 1)
        total += moments(n_x, n_y)
    mean, variance, third = total
    if variance < LEAST_VARIANCE:
        return Independence(statistic, dof, 1.0)
    shape = 4 / max(third / variance**1.5, LEAST_SKEWNESS) ** 2
    scale = np.sqrt(variance / shape)
    return Independence(
        statistic, dof, float(scipy.stats.gamma.sf(statistic - step / 2, shape, mean - shape * scale, scale))
    )


def moments(n_x: Ints, n_y: Ints) -> tuple[float, float, float]:
    """The mean, the variance and the third central moment, in a configuration with these margins."""
    n, a, b = float(n_x.sum()), _centred(n_x), _centred(n_y)
    if n < 6:  # The closed form divides by n − 5, and there are few enough permutations to list them.
        xs, ys = (np.arange(len(counts)).repeat(counts) for counts in (n_x, n_y))
        values = np.array(
            [np.sum(a[np.ix_(xs, xs)] * b[np.ix_(p, p)]) for p in set(itertools.permutations(ys))]
        )
        return values.mean(), values.var(), np.mean((values - values.mean()) ** 3)
    central = []
    for form, of_a, of_b in zip((_SECOND, _THIRD), _sums(a, n_x), _sums(b, n_y), strict=True):
        c = [[np.polyval(form[max(i, j)][min(i, j)], n) for j in range(len(form))] for i in range(len(form))]
        central.append(of_a @ c @ of_b / np.prod(n - np.arange(4 if form is _SECOND else 6)))
    return float((n_x @ a.diagonal()) * (n_y @ b.diagonal()) / (n - 1)), central[0], central[1]


def _weights(counts: Ints) -> Floats:
    weights: Floats = np.minimum(1, np.sqrt(counts.sum()) / counts)
    return weights


def _centred(counts: Ints) -> Floats:
    """A_ij, by the states of the rows i and j."""
    agree, shares = np.diag(_weights(counts)), counts / counts.sum()
    means = agree @ shares
    centred: Floats = agree - means - means[:, None] + means @ shares
    return centred


def _sums(a: Floats, counts: Ints) -> tuple[Floats, Floats]:
    """Σ A_ii² and Σ A_ij²; then Σ A_ii³, Σ A_ii A_ij A_jj, Σ A_ii A_ij², Σ A_ij³ and Σ A_ij A_jk A_ki.

    First c (I − 1 / n) is taken from A, so that its trace is 0. That only shifts the statistic by its mean.
    """
    n = counts.sum()
    c = counts @ a.diagonal() / (n - 1)
    between, diagonal = a + c / n, a.diagonal() + c / n - c
    others = counts - np.eye(len(counts))  # A row in state k has others[k, l] other rows in state l.
    squares, cubes = ((others * between**power).sum(axis=1) + diagonal**power for power in (2, 3))
    products = diagonal * ((others * between) @ diagonal + diagonal**2)
    eigenvalues = (
        np.linalg.eigvalsh(between * np.sqrt(np.outer(counts, counts))) - c
    )  # The others are all −c.
    triangles = np.sum(eigenvalues**3) - (n - len(counts)) * c**3
    of_three = np.array([diagonal**3, products, diagonal * squares, cubes]) @ counts
    return np.array([diagonal**2, squares]) @ counts, np.append(of_three, triangles)
