"""The generators of families and of tests, for the Gaussian scores and for Fisher's z."""

import math

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.core.bayesnet.twin import Group
from twinbench.verification.bayesnet.inputs import any_family, as_test
from twinbench.verification.inputs import Draw, Inputs, Size, measurements
from twinbench.verification.inputs.draw import Sizes
from twinbench.verification.problem import Case


def families(least_parents: int = 0) -> Inputs:
    """``(data, child, parents)``, with at least two rows more than parents."""
    tables = measurements((2 + 2 * least_parents, 5_000_000), (least_parents + 1, 600))

    def extend(draw: Draw, data: Floats) -> Case:
        return data, *any_family(draw, data.shape[1], least_parents, len(data) - 2)

    def work(sizes: Sizes) -> float:
        return 300 + 2 * tables.work(sizes)

    parents = Size(least_parents, 599, 23, lambda sizes: sizes["columns"] - 1)
    return tables.then(extend, parents=parents).costing(work)


def questions() -> Inputs:
    """``(data, x, y, given)``, with at least one degree of freedom."""
    return families(1).then(lambda _draw, data, x, others: as_test((data, x, others[: len(data) - 3])))


def _in_extreme_units(draw: Draw, data: Floats, columns: Group) -> Floats:
    """These columns are no regressors, so least squares stays right if the others are standardised."""
    spreads = np.where(np.ptp(data, axis=0) > 0, data.std(axis=0), 1)
    data -= data.mean(axis=0)
    data /= spreads
    for place, column in enumerate(columns):
        if draw.flag(f"target {place} moved", 0.6):
            data[:, column] += draw.real(f"offset of target {place}", 10, 1e10, 10)
        if draw.flag(f"target {place} rescaled", 0.6):
            data[:, column] *= draw.real(f"scale of target {place}", 1e-50, 1e50)
    return data


FAR_CHILDREN = families().then(
    lambda draw, data, child, parents: (_in_extreme_units(draw, data, (child,)), child, parents)
)
FAR_PAIRS = questions().then(
    lambda draw, data, x, y, given: (_in_extreme_units(draw, data, (x, y)), x, y, given)
)

ONE_TABLE = measurements(rows=(20, 2000), columns=(6, 140))
"""For claims that ask many questions of one table."""


def _dependent_pair(draw: Draw) -> Case:
    rows, columns = draw["rows"], draw["columns"]
    data = draw.rng.standard_normal((rows, columns))
    z = draw.number("z", 0.0, lambda random: random.uniform(-33, 33))  # At 30.2, the p-value is 1e-200.
    data[:, 1] += math.sinh(z / math.sqrt(rows)) * data[:, 0]
    data[:, :2] += data[:, 2:].sum(axis=1, keepdims=True)
    return data, 0, 1, tuple(range(2, columns))


DEPENDENT_PAIRS = Inputs(
    {"rows": Size(50, 2**20, 200), "columns": Size(2, 8)},
    _dependent_pair,
    lambda sizes: 300 + 0.15 * sizes["rows"] * sizes["columns"],
)
"""Tests whose statistics are spread evenly, out to where the p-value is no longer checked."""
