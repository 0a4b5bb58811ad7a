"""The conventions of the learners' G² tests, which both twins keep."""

ROWS_PER_DEGREE = 5
"""A test with fewer rows for each degree of freedom is too sparse to trust, and finds no dependence."""


def normal_score(statistic: float, dof: int) -> float:
    """Ranks significant tests, whose p-values would underflow: Wilson and Hilferty's z, made positive.

    It is rounded, so that tests which tie but for rounding errors fall to the lower index in both twins.
    """
    spread = 2 / (9 * dof)
    z = ((statistic / dof) ** (1 / 3) - 1 + spread) / spread**0.5
    return float(max(z + 1, 1e-5) * 1e5 // 1)
