"""The default test of ``bayesnet.ci_test``: a permutation test, approximated by its first three moments.

Under the null hypothesis, y is permuted within each configuration of the given variables. In a configuration
of n rows, the statistic is Σ w_x w_y (O − E)² over the cells. That equals Σ A_ij B_ij over the pairs of rows,
where A_ij is w_x if the two rows agree on x and else 0, centred by row and by column, and B is the same for
y. The moments of such a sum follow from a few sums over A and B (Kazi-Aoual, Hitier, Sabatier and Lebreton
1995). The p-value is from the gamma distribution that has those moments.

It is fast because it draws no permutation and builds neither matrix. Each sum is one pass over the states
that occur, for all configurations at once.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.core.bayesnet.results import Independence
from twinbench.core.bayesnet.settings import LEAST_SKEWNESS, LEAST_VARIANCE
from twinbench.core.bayesnet.table import Table
from twinbench.core.bayesnet.twin import Group
from twinbench.impl.bayesnet.counting.contingency import sparse_counts

_SHAPES = {2: ((2, 1), (0, 2)), 3: ((3, 1), (2, 2), (1, 2), (0, 2), (0, 3))}
"""The sums of products of 2 or 3 entries of A that are not 0, by their diagonal entries and their indices:
Σ A_ii², Σ A_ij²; and Σ A_ii³, Σ A_ii A_ij A_jj, Σ A_ii A_ij², Σ A_ij³, Σ A_ij A_jk A_ki."""


class Margin(NamedTuple):
    """The counts of one variable's states in each configuration, for the pairs that occur."""

    counts: Ints
    configurations: Ints
    """The configuration of each count. They are numbered from 0, in the same way for x and for y."""

    def sum(self, values: Floats | float) -> Floats:
        """Given a value for each state, return its sum over the rows of each configuration."""
        return np.bincount(self.configurations, self.counts * values).astype(np.float64, copy=False)


def permutation_test(table: Table, x: Group, y: Group, given: Group) -> Independence:
    """Test x against y. The statistic is Σ w_x w_y E² over all cells, corrected for the cells that occur."""
    joint, start, stop = sparse_counts(table, given + x + y, len(given)), len(given), len(given + x)
    rows, configurations = joint.margin(range(start))

    def side(places: range | list[int]) -> tuple[Margin, Ints, Floats, Floats]:
        """Return the margin, its count and its weight for each cell, and Σ w count² in each configuration."""
        counts, indices = joint.margin(places)
        margin = Margin(counts, np.empty_like(counts))
        margin.configurations[indices] = configurations
        weights = _state_weights(counts, rows[margin.configurations])
        return margin, counts[indices], weights[indices], margin.sum(weights * counts)

    first, n_x, w_x, x_squares = side(range(stop))
    second, n_y, w_y, y_squares = side([*range(start), *range(stop, stop + len(y))])
    weights, observed, expected = w_x * w_y, joint.counts, n_x * n_y / rows[configurations]
    if_all_empty = np.sum(x_squares * y_squares / rows**2)
    statistic = float(if_all_empty + np.sum(weights * observed * (observed - 2 * expected)))
    # Rare cells make the distribution coarse. Half of the most that one row adds corrects for continuity.
    step = (weights * (2 * (observed - expected) - 1))[expected < 1].max(initial=0)
    dof = (np.bincount(first.configurations) - 1) @ (np.bincount(second.configurations) - 1)
    # Each configuration is whole on one rank, and all of these but the step add up over the configurations.
    statistic, dof, *central = joint.ranks.sum(np.array([statistic, dof, *moments(first, second)])).tolist()
    step = joint.ranks.max(np.array([step], np.float64))[0]
    return Independence(max(0.0, statistic), int(dof), _p_value(statistic - step / 2, *central))


def _p_value(statistic: float, mean: float, variance: float, third: float) -> float:
    from scipy.special import gammaincc

    if variance < LEAST_VARIANCE:
        return 1.0
    shape = 4 / max(third / variance**1.5, LEAST_SKEWNESS) ** 2
    return float(gammaincc(shape, max(0.0, shape + (statistic - mean) * math.sqrt(shape / variance))))


def _state_weights(counts: Ints, rows: Ints | Floats) -> Floats:
    """Return √n over each state's count, which gives Pearson's statistic, but at most 1.

    With no limit, one row in two rare states would outweigh all the others.
    """
    weights: Floats = np.minimum(1, np.sqrt(rows) / counts)
    return weights


def moments(x: Margin, y: Margin) -> tuple[float, float, float]:
    """Return the mean, the variance and the third central moment. Each adds up over the configurations."""
    rows = x.sum(1.0)
    (x_trace, x_sums), (y_trace, y_sums) = _sums(x, rows), _sums(y, rows)
    central = dict.fromkeys(_SHAPES, 0.0)
    for power in _SHAPES:
        chance = np.ones(len(rows))  # The chance that a permutation takes given rows to given places.
        for taken, form in enumerate(_forms(power)):
            chance = chance * (rows > taken) / np.maximum(rows - taken, 1)
            central[power] += float(np.sum(form * ((x_sums[power] * chance) @ y_sums[power].T)))
    return float(np.sum(x_trace * y_trace / np.maximum(rows - 1, 1))), central[2], central[3]


def _sums(margin: Margin, rows: Floats) -> tuple[Floats, dict[int, Floats]]:
    """Return the trace of A, and the sums of `_SHAPES` once c times the centring matrix has removed it.

    Between rows in the states k and l, the entry is then v_k + v_l, plus w_k if k = l. On the diagonal it is
    c less than that. So no sum needs more than a pass over the states.
    """
    total, at = margin.sum, margin.configurations
    w = _state_weights(margin.counts, rows[at])
    load = w * margin.counts
    mean_load = total(load) / rows
    trace = total(w) - mean_load
    c = trace / np.maximum(rows - 1, 1)
    v = ((mean_load + c) / (2 * rows))[at] - load / rows[at]
    alike = w + 2 * v
    diagonal = alike - c[at]
    v1, v2, others = total(v), total(v**2), margin.counts - 1

    def of_own_state(power: int) -> Floats:
        """Return what its own state adds to a row's sum of powers, beyond (2 v_k)^power for each row."""
        found: Floats = others * alike**power + diagonal**power - margin.counts * (2 * v) ** power
        return found

    squares = rows[at] * v**2 + 2 * v * v1[at] + v2[at] + of_own_state(2)
    cubes = 2 * rows * total(v**3) + 6 * v1 * v2 + total(of_own_state(3))
    bridges = total(diagonal**2 * (load - c[at]))
    # Take the traces of A² and A³ for the original A, and shift all eigenvalues but one by c.
    load2 = total(load**2) / rows
    trace2 = total(w * load) - 2 * load2 + mean_load**2
    trace3 = total(w * load**2) - 3 * total(load**3) / rows + 3 * mean_load * load2 - mean_load**3
    triangles = trace3 - 3 * c * trace2 + 2 * c**2 * trace
    return trace, {
        2: np.array([total(diagonal**2), total(squares)]),
        3: np.array([total(diagonal**3), bridges, total(diagonal * squares), cubes, triangles]),
    }


@functools.cache
def _forms(power: int) -> Floats:
    """Return a central moment as bilinear forms in the sums over A and B, one for each number of indices.

    A power of Σ A_ij B_ij is a sum over 2 × `power` indices. A *pattern* says which of them are equal. Its
    sum over distinct indices is its sum over all indices, less the sums of the patterns that merge some more.
    """
    patterns: list[tuple[int, ...]] = [(0,)]
    for _ in range(2 * power - 1):
        patterns = [(*pattern, index) for pattern in patterns for index in range(max(pattern) + 2)]
    shapes, distinct = _SHAPES[power], dict[tuple[int, ...], Floats]()
    forms = np.zeros((2 * power, len(shapes), len(shapes)))
    for pattern in sorted(patterns, key=max):
        size, entries = max(pattern) + 1, list(map(set, zip(pattern[::2], pattern[1::2], strict=True)))
        own = np.zeros(len(shapes))
        # An index of one entry alone sums to 0, since every row of A does, and so does its diagonal.
        if all(sum(index in entry for entry in entries) > 1 for index in range(size)):
            own[shapes.index((sum(len(entry) == 1 for entry in entries), size))] = 1
        for other, sums in distinct.items():
            if len(set(zip(pattern, other, strict=True))) == size:
                own -= sums
        distinct[pattern] = own
        forms[size - 1] += np.outer(own, own)
    return forms
