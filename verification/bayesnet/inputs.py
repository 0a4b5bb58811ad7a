"""The generators of families and of tests, for the scores and for G²."""

import math

import numpy as np

from twinbench.core.arrays import Ints
from twinbench.core.bayesnet.twin import Group
from twinbench.verification.inputs import Draw, Inputs, Size, tables
from twinbench.verification.problem import Case

LEAST_ESS, MOST_ESS = 1e-12, 1e9


def any_family(draw: Draw, columns: int, least_parents: int, most_parents: int) -> tuple[int, Group]:
    """A child and its parents, among the `columns` that the cuts have left."""
    # Each column keeps its rank when others are cut, so that a family survives the cuts.
    ranks = draw.rng.permutation(draw["columns"])[draw.kept("columns", draw["columns"], least_parents + 1)]
    child, *others = np.argsort(ranks[:columns]).tolist()
    parents = (others if draw.flag("all others are parents", 0.35) else others[: draw["parents"]])[
        :most_parents
    ]
    draw.sizes.update(columns=columns, parents=len(parents))
    return child, tuple(sorted(parents) if draw.flag("parents in order", 0.3) else parents)


def families(least_parents: int = 0) -> Inputs:
    """``(data, states, child, parents)``, with the parents in any order."""

    def extend(draw: Draw, data: Ints, states: Ints) -> Case:
        return data, states, *any_family(draw, len(states), least_parents, len(states))

    parents = Size(least_parents, 299, 71, lambda sizes: sizes["columns"] - 1)
    return tables(columns=(least_parents + 1, 300)).then(extend, parents=parents)


def row_by_row(inputs: Inputs) -> Inputs:
    """For a claim that walks through the rows in Python."""
    return inputs.costing(lambda sizes: inputs.work(sizes) + sizes["rows"] * (2 + 0.1 * sizes["columns"]))


def with_ess(inputs: Inputs) -> Inputs:
    def extend(draw: Draw, *case: object) -> Case:
        bounds = (LEAST_ESS, MOST_ESS) if draw.flag("extreme ess", 0.5) else (0.01, 100)
        return *case, draw.real("ess", *bounds)

    return inputs.then(extend)


def as_test(family: Case) -> Case:
    """The test of a family's child against its first parent, given the others."""
    *table, child, parents = family
    return *table, child, parents[0], parents[1:]


def questions(least_given: int = 0) -> Inputs:
    """``(data, states, x, y, given)``."""
    inputs = families(least_given + 1).then(lambda _draw, *family: as_test(family))
    return inputs.costing(lambda sizes: 2 * inputs.work(sizes))


ONE_TABLE = tables(rows=(20, 2000), columns=(6, 140), states=(2, 6))
"""For claims that ask many questions of one table."""


def _dependent_pair(draw: Draw) -> Case:
    rows, most = draw["rows"], draw["states"]
    states = np.array([most, most if draw.flag("square", 0.5) else draw.count("states of y", 2, most)])
    data = draw.rng.integers(states, size=(rows, 2))
    # At this excess over its degrees of freedom, G² has a p-value of about 1e-200.
    farthest = 920 + 43 * math.sqrt((states - 1).prod())
    excess = farthest * draw.number("share of the farthest", 0.0, lambda random: 1.2 * random.random())
    follows = draw.rng.random(rows) < math.sqrt(excess / (rows * (states[1] - 1)))
    data[follows, 1] = data[follows, 0] % states[1]
    return data, states, 0, 1, ()


DEPENDENT_PAIRS = Inputs(
    {
        "rows": Size(1_000, 2**20, 2_000),
        "states": Size(2, 128, 8, lambda sizes: math.isqrt(sizes["rows"] // 5)),
    },
    _dependent_pair,
    lambda sizes: 200 + 0.2 * sizes["rows"],
)
"""Tests of two columns, whose p-values are spread evenly in their logarithm."""
