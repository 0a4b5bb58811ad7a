"""The generators of tables for Gaussian learners: any table, and samples of networks with their arcs.

A table is *exact* if its covariance matrix is the network's own, to rounding, so that no test errs on it.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.verification.bayesnet.learner_inputs import column_order
from twinbench.verification.inputs import Draw, Inputs, Size, measurements
from twinbench.verification.inputs.draw import Sizes
from twinbench.verification.inputs.random_measurements import change_units, digitised
from twinbench.verification.problem import Case

ROWS_PER_COLUMN = 5
"""With fewer, BIC takes so many parents that the rows no longer determine their weights."""

_FEWEST_EXACT_ROWS = 2_000
"""With so many, every dependence in a chain, a fork or a collider below is evident."""

_LEAST_NOISE = 0.01
"""Of a variable's variance."""


def evident_statistic(rows: int, columns: int) -> float:
    """The likelihood ratio statistic, −rows × ln(1 − r²), from which a dependence is evident.

    BIC needs ln(rows), FLOP twice that, and a prior against arcs adds a few times ln(columns).
    """
    return 60 + 8 * math.log(rows * columns)


def _work(sizes: Sizes, for_a_pair: float = 20) -> float:
    """Of the covariance matrix, and of scoring a few families for each pair of variables."""
    rows, columns = sizes["rows"], sizes["columns"]
    return 2_500 + columns**2 * (for_a_pair + 3e-4 * rows) + 0.1 * rows * columns


def _with_rows_enough(columns: Size) -> Size:
    return columns._replace(small=5, most=lambda sizes: sizes["rows"] // ROWS_PER_COLUMN)


def any_tables(rows: int = 5_000_000, columns: tuple[int, int] = (2, 300), any_units: bool = True) -> Inputs:
    tables = measurements((2 * ROWS_PER_COLUMN, rows), columns, any_units)
    sizes = {**tables.sizes, "columns": _with_rows_enough(tables.sizes["columns"])}
    return replace(tables, sizes=sizes, work=_work)


def _generator(
    build: Callable[[Draw], Case], least_rows: int, least_columns: int, most_columns: int
) -> Inputs:
    columns = _with_rows_enough(Size(least_columns, most_columns))
    return Inputs({"rows": Size(least_rows, 2**22, 5_000), "columns": columns}, build, _work)


def sample(rng: np.random.Generator, rows: int, weights: Floats, exact: bool) -> Floats:
    """Standardised rows of the network whose `weights`, above the diagonal, join standardised variables."""
    values = rng.standard_normal((len(weights), rows))
    if exact:
        values -= values.mean(axis=1, keepdims=True)
        values = np.linalg.inv(np.linalg.cholesky(values @ values.T / rows)) @ values
    for child, column in enumerate(weights.T):
        parents = np.flatnonzero(column)
        values[child] *= math.sqrt(max(_LEAST_NOISE, 1 - column @ column))
        values[child] += column[parents] @ values[parents]
        values[child] /= values[child].std()
    return values.T


def _disguised(draw: Draw, weights: Floats, exact: bool) -> tuple[Floats, Ints]:
    """A sample with any signs, moderate units and any order of the columns, and that order."""
    if draw.flag("negative weights", 0.7):
        weights = weights * draw.rng.choice([-1, 1], weights.shape)
    values, order = sample(draw.rng, draw["rows"], weights, exact), column_order(draw, len(weights))
    if draw.flag("sorted", 0.15):
        values = values[np.argsort(values[:, 0])]
    values = np.ascontiguousarray(values[:, order])
    if draw.flag("other units", 0.6):
        values += draw.real("offset of all", 0.1, 30) * draw.rng.standard_normal(len(order))
        values *= draw.real("ratio of units", 1, 1e3) ** draw.rng.uniform(-0.5, 0.5, len(order))
    return values, order


def _with_arcs(draw: Draw, weights: Floats, exact: bool) -> Case:
    values, order = _disguised(draw, weights, exact)
    return values, np.argwhere(weights[np.ix_(order, order)])


def _forest(draw: Draw, correlations: Floats) -> Floats:
    """The weights of a network in which each variable has at most one parent."""
    columns, rng = draw["columns"], draw.rng
    later = np.arange(1, columns)
    shapes = {
        "chain": later - 1,
        "tree": (later * rng.random(columns - 1)).astype(np.int64),
        "hubs": (later - 1) // draw.count("children", 2, 8),
        "pairs": np.where(later % 2, later - 1, -1),
        "some chains": np.where(rng.random(columns - 1) < 0.8, later - 1, -1),
    }
    parents, weights = draw.one_of("shape", shapes), np.zeros((columns, columns))
    weights[parents, later] = correlations[1:] * (parents >= 0)
    return weights


def _weakest(draw: Draw) -> float:
    """A correlation that is little more than evident."""
    return math.sqrt(-math.expm1(-1.4 * evident_statistic(draw["rows"], draw["columns"]) / draw["rows"]))


def _sampled_forest(draw: Draw) -> Case:
    """``(data, arcs)``."""
    columns, weakest = draw["columns"], _weakest(draw)
    correlations = {
        "strong": np.full(columns, 1 - draw.real("noise", 0.01, 0.4, 0.2)),
        "weak": np.full(columns, min(0.7, weakest * draw.real("weak", 1, 3))),
        "of any strength": weakest * (0.95 / weakest) ** draw.rng.random(columns),
    }
    return _with_arcs(draw, _forest(draw, draw.one_of("dependence", correlations)), exact=False)


FORESTS = _generator(_sampled_forest, 500, 2, 600)


def _weak_pair(draw: Draw) -> Case:
    """``(data, arcs)``, with one arc. The rows may be of several groups, of which only one shows the arc."""
    rows, weights = draw["rows"], np.zeros((draw["columns"],) * 2)
    groups = draw.count("groups", 2, 4) if draw.flag("in one group of rows", 0.4) else 1
    weights[tuple(np.sort(draw.rng.permutation(len(weights))[:2]))] = min(0.9, groups * _weakest(draw))
    data, arcs = _with_arcs(draw, weights, exact=False)
    if groups > 1:
        places = np.arange(rows)
        group = places % groups if draw.flag("groups take turns", 0.7) else places * groups // rows
        others = group != groups - 1 - draw.count("groups after it", 0, groups - 1)
        data[others, arcs[0, 1]] = draw.rng.permutation(data[others, arcs[0, 1]])
    return digitised(draw, data) if draw.flag("digitised", 0.2) else data, arcs


WEAK_PAIRS = _generator(_weak_pair, 200, 2, 600).costing(partial(_work, for_a_pair=5))


def _exact_forest(draw: Draw) -> Case:
    """``(data,)``. Along a long chain the ends still agree, so an arc that closes it would score."""
    columns = draw["columns"]
    correlations = {
        "strong": draw.rng.uniform(0.6, 0.9, columns),
        "even": np.full(columns, 0.7),
        "ever less so": 1 - np.linspace(0.3, 1.7, columns) * max(0.02, min(0.2, 1 / columns)),
    }
    return _disguised(draw, _forest(draw, draw.one_of("dependence", correlations)), exact=True)[:1]


EXACT_FORESTS = _generator(_exact_forest, _FEWEST_EXACT_ROWS, 3, 300)


def _dense(draw: Draw) -> Floats:
    shape = (draw["columns"],) * 2
    arcs = np.triu(draw.rng.random(shape) < draw.real("density", 0.2, 1.0), 1)
    return np.asarray(arcs * draw.rng.uniform(0.4, 0.8, shape) / np.sqrt(arcs.sum(axis=0).clip(1)))


NETWORKS = _generator(lambda draw: _disguised(draw, _dense(draw), exact=False)[:1], 1_000, 3, 10)
"""``(data,)``: samples of networks up to the complete one."""

NARROW_TABLES = any_tables(2**20, (2, 10), any_units=False)
"""``(data,)``, which need not be normal: with near copies, indicators, outliers or a hidden common cause."""


def _independent_groups(draw: Draw) -> Case:
    """``(data, groups)``, exact, with at most four variables in a group."""
    columns = draw["columns"]
    groups = np.arange(columns) % draw.count("groups", max(2, -(-columns // 4)), columns)
    weights = np.triu(groups[:, None] == groups, 1) * draw.rng.uniform(0.2, 0.55, (columns, columns))
    values, order = _disguised(draw, weights, exact=True)
    return values, groups[order]


INDEPENDENT_GROUPS = _generator(_independent_groups, 200, 2, 300)

CHAIN, COLLIDER, INDEPENDENT = range(3)


def triples(rng: np.random.Generator, kinds: Ints, rows: int, columns: int) -> Floats:
    """The weights of a network in which each three variables in turn are of one of the `kinds`."""
    weights = np.zeros((columns, columns))
    for place, kind in enumerate(kinds):
        own = weights[3 * place : 3 * place + 3, 3 * place : 3 * place + 3]
        if kind == CHAIN:
            own[[0, 1], [1, 2]] = rng.uniform(0.6, 0.9, 2)
        elif kind == COLLIDER:
            own[:2, 2] = rng.uniform(0.5, 0.65, 2)
        else:  # No test notices, but every arc adds a little likelihood.
            own[np.triu_indices(3, 1)] = rng.uniform(0, 0.5, 3) / math.sqrt(rows)
    return weights


def _any_triples(draw: Draw) -> Case:
    """``(data, chains, colliders, independent)``, exact. Each triple is three columns in causal order."""
    kinds = draw.rng.choice([CHAIN, CHAIN, COLLIDER, INDEPENDENT], draw["columns"] // 3)
    values, order = _disguised(draw, triples(draw.rng, kinds, draw["rows"], draw["columns"]), exact=True)
    members = np.argsort(order)[: 3 * len(kinds)].reshape(-1, 3)
    return values, *(members[kinds == kind] for kind in (CHAIN, COLLIDER, INDEPENDENT))


def _triples_in_any_units(draw: Draw) -> Case:
    case = _any_triples(draw)
    change_units(draw, case[0])
    return case


TRIPLES = _generator(_any_triples, _FEWEST_EXACT_ROWS, 3, 300)
TRIPLES_IN_ANY_UNITS = _generator(_triples_in_any_units, _FEWEST_EXACT_ROWS, 3, 30)

COLLIDERS = _generator(lambda draw: (draw["rows"], draw["columns"]), _FEWEST_EXACT_ROWS, 3, 300)
NOISE = _generator(lambda draw: (draw["rows"], draw["columns"]), 10, 2, 300)
"""Both give ``(rows, columns)``, for claims that draw tables until they can decide."""


_NEEDING_MEEK = {
    "a collider with a child": [(0, 2), (1, 2), (2, 3)],
    "a collider and a shortcut past it": [(0, 2), (1, 2), (2, 3), (1, 3)],
    "a collider in a kite": [(0, 1), (0, 2), (0, 3), (1, 3), (2, 3)],
}
"""Networks whose CPDAGs need Meek's first, second and third rule."""


def _needing_meek(draw: Draw) -> Case:
    weights, arcs = np.zeros((4, 4)), draw.one_of("network", _NEEDING_MEEK)
    weights[*np.transpose(arcs)] = draw.rng.uniform(0.25, 0.7, len(arcs))
    values = sample(draw.rng, draw["rows"], weights, exact=True)
    return (np.ascontiguousarray(values[:, column_order(draw, 4)]),)


NEEDING_MEEK = Inputs({"rows": Size(10_000, 20_000, 20_000)}, _needing_meek, lambda sizes: 8_000)
"""``(data,)``, exact."""
