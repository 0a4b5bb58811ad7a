"""The null distribution of the default test: y is permuted within each configuration of the given variables.

In a configuration of n rows, the statistic is Σ w_x w_y (O − E)² over the cells. That is Σ A_ij B_ij over the
pairs of rows, where A_ij is w_x if the rows agree on x and else 0, centred by row and by column, and B is the
same for y. The first three moments of such a sum under permutation follow from a few sums over A and B
(Kazi-Aoual, Hitier, Sabatier and Lebreton 1995). The p-value is from the gamma distribution that has them.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats, Ints

_LEAST_VARIANCE = 1e-10
"""Less is the rounding error of a statistic that no permutation changes."""

_LEAST_SKEWNESS = 1e-3
"""A gamma distribution needs some. With this little it is as good as normal."""

_SHAPES = {2: ((2, 1), (0, 2)), 3: ((3, 1), (2, 2), (1, 2), (0, 2), (0, 3))}
"""The sums of products of 2 or 3 entries of A that are not 0, by their diagonal entries and their indices:
Σ A_ii², Σ A_ij²; and Σ A_ii³, Σ A_ii A_ij A_jj, Σ A_ii A_ij², Σ A_ij³, Σ A_ij A_jk A_ki."""


class Margin(NamedTuple):
    """The counts of one variable's states in each configuration, for the pairs that occur."""

    counts: Ints
    configurations: Ints
    """Numbered from 0, in the same way for x and for y."""

    def sum(self, values: Floats | float) -> Floats:
        """The sum over each configuration's rows of a value for each state."""
        return np.bincount(self.configurations, self.counts * values).astype(np.float64, copy=False)


class Association(NamedTuple):
    """What a twin counts for the test."""

    statistic: float
    step: float
    """The most that one row fewer would take from the term of a cell with E < 1, or else 0."""
    x: Margin
    y: Margin

    def dof(self) -> int:
        """Σ (x's states − 1)(y's states − 1), of those that occur in each configuration."""
        return int((np.bincount(self.x.configurations) - 1) @ (np.bincount(self.y.configurations) - 1))

    def p_value(self) -> float:
        """A few rare cells make the distribution coarse, so half a `step` corrects for continuity."""
        from scipy.special import gammaincc

        mean, variance, third = moments(self.x, self.y)
        if variance < _LEAST_VARIANCE:
            return 1.0
        shape = 4 / max(third / variance**1.5, _LEAST_SKEWNESS) ** 2
        excess = (self.statistic - self.step / 2 - mean) * math.sqrt(shape / variance)
        return float(gammaincc(shape, max(0.0, shape + excess)))


def state_weights(counts: Ints, rows: Ints | Floats) -> Floats:
    """√n over a state's count, which gives Pearson's statistic, but at most 1.

    With no limit, one row in two rare states would outweigh all the others.
    """
    weights: Floats = np.minimum(1, np.sqrt(rows) / counts)
    return weights


def moments(x: Margin, y: Margin) -> tuple[float, float, float]:
    """The mean, the variance and the third central moment. Each adds up over the configurations."""
    rows = x.sum(1.0)
    (x_trace, x_sums), (y_trace, y_sums) = _sums(x, rows), _sums(y, rows)
    central = dict.fromkeys(_SHAPES, 0.0)
    for power in _SHAPES:
        chance = np.ones(len(rows))  # That a permutation takes so many given rows to given places.
        for taken, form in enumerate(_forms(power)):
            chance = chance * (rows > taken) / np.maximum(rows - taken, 1)
            central[power] += float(np.sum(form * ((x_sums[power] * chance) @ y_sums[power].T)))
    return float(np.sum(x_trace * y_trace / np.maximum(rows - 1, 1))), central[2], central[3]


def _sums(margin: Margin, rows: Floats) -> tuple[Floats, dict[int, Floats]]:
    """The trace of A; and the sums of `_SHAPES`, once c times the centring matrix has taken that trace away.

    Between rows in the states k and l, the entry is then v_k + v_l, plus w_k if k = l. On the diagonal it is
    c less than that. So no sum needs more than a pass over the states.
    """
    total, at = margin.sum, margin.configurations
    w = state_weights(margin.counts, rows[at])
    load = w * margin.counts
    mean_load = total(load) / rows
    trace = total(w) - mean_load
    c = trace / np.maximum(rows - 1, 1)
    v = ((mean_load + c) / (2 * rows))[at] - load / rows[at]
    alike = w + 2 * v
    diagonal = alike - c[at]
    v1, v2, others = total(v), total(v**2), margin.counts - 1

    def of_own_state(power: int) -> Floats:
        """What a row's sum of powers has from its own state, beyond (v_k + v_k)^power for each row."""
        found: Floats = others * alike**power + diagonal**power - margin.counts * (2 * v) ** power
        return found

    squares = rows[at] * v**2 + 2 * v * v1[at] + v2[at] + of_own_state(2)
    cubes = 2 * rows * total(v**3) + 6 * v1 * v2 + total(of_own_state(3))
    bridges = total(diagonal**2 * (load - c[at]))
    # The traces of the square and of the cube of A as it was, from which c shifts all eigenvalues but one.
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
    """For each number of distinct indices, the bilinear form of the sums over A and B in a central moment.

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
