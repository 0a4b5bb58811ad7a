"""The conventions of the learners' G² tests, which both twins keep."""

import math
from typing import NamedTuple

ROWS_PER_DEGREE = 5
"""A test with fewer rows for each degree of freedom is too sparse to trust, and finds no dependence."""


class Level(NamedTuple):
    """When a test finds dependence."""

    alpha: float
    most_cells: float = math.inf
    """A test whose table, over the states that occur, has more cells than this finds none."""


def blanket_level(alpha: float, variables: int, rows: int) -> Level:
    """A blanket is grown against all variables, and each false member thins the table for every later test.

    So the level is shared among the variables (Bonferroni), and a table may have no more cells than rows.
    """
    return Level(alpha / variables, float(rows))


def normal_score(statistic: float, dof: int) -> float:
    """Ranks significant tests, whose p-values would underflow: Wilson and Hilferty's z, made positive.

    It is rounded, so that tests which tie but for rounding errors fall to the lower index in both twins.
    """
    spread = 2 / (9 * dof)
    z = ((statistic / dof) ** (1 / 3) - 1 + spread) / spread**0.5
    return float(max(z + 1, 1e-5) * 1e5 // 1)
