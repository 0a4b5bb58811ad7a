"""Tables of continuous data."""

from collections.abc import Callable

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.verification.inputs.draw import Data, Draw
from twinbench.verification.inputs.generator import Bounds, Inputs, Size, Source
from twinbench.verification.inputs.parts import some

LEAST_UNEXPLAINED = 1e-8
"""A column is collinear with others if they leave less than this share of its variance unexplained."""

_MOST_CONDITION = 1e10
"""Units and origins keep the condition number of the columns, beside a column of ones, below this. Least
squares on the raw columns is then right to nine digits, and sums of raw squares can have none left."""

_LONGEST_COUNT = 10_000
"""A column of times starts again here, so that it keeps within that condition number."""

_LONG = 2**15
"""Sums of whole numbers overflow only in long tables. The search affords few, so more of them are whole."""


def measurements(rows: Bounds | None = None, columns: Bounds | None = None, any_units: bool = True) -> Inputs:
    """Generates ``(data,)``: finite float64 ``[rows, columns]`` with dependent columns, in any units.

    There are at least two rows. Columns may be constant or collinear, and may outnumber the rows. A bound is
    a most, or a least and a most. Without `any_units`, the columns are not rescaled or moved.
    """
    sizes = {"rows": Size(2, 5_000_000, 200).within(rows), "columns": Size(1, 600, 24).within(columns)}

    def build(draw: Draw) -> tuple[Floats]:
        values = _part_of_data(draw) if draw.data else _compose(draw, any_units)
        if rng := draw.editing:
            _edit(rng, values)
        values = values[draw.kept("rows", len(values), sizes["rows"].low)]
        return (np.ascontiguousarray(values[:, draw.kept("columns", values.shape[1], sizes["columns"].low)]),)

    return Inputs(
        sizes,
        build,
        lambda sizes: (sizes["rows"] + 100) * (0.1 + 0.08 * sizes["columns"] + 1e-4 * sizes["columns"] ** 2),
        Source("measurements", _bounds),
    )


def _bounds(data: Data) -> dict[str, tuple[int, int]]:
    return {"rows": (2, data[0].shape[0]), "columns": (1, data[0].shape[1])}


def _part_of_data(draw: Draw) -> Floats:
    (whole,) = draw.data
    rows = some(draw, "rows taken", draw["rows"], len(whole))
    return whole[np.ix_(rows, some(draw, "columns taken", draw["columns"], whole.shape[1]))]


def _compose(draw: Draw, any_units: bool) -> Floats:
    values = np.asarray(draw.one_of("base", _BASES)(draw, (draw["columns"], draw["rows"])), np.float64).T
    for name, (chance, change) in _CHANGES.items():
        if draw.flag(name, chance):
            change(draw, values)
    if draw.flag("digitised", 0.3 if len(values) > _LONG else 0.12):
        return digitised(draw, values)
    if not any_units:
        return values
    if draw.flag("rounded", 0.15):
        change_units(draw, values, draw.real("steps in a unit", 10, 1e9, 10))
        values = np.where(values.std(axis=0) >= 1, values.round(), values)
    else:
        change_units(draw, values)
    return values


def digitised(draw: Draw, values: Floats) -> Floats:
    """Change the values to whole numbers that fill a scale or an integer type, and stop at its ends."""
    if draw.flag("an integer type", 0.7):
        levels = 2**16 if draw.flag("two bytes", 0.6) else 2**8
    else:
        levels = draw.count("levels", 2, 2**24)
    width = draw.real("standard deviations in the range", 1, 10)
    values -= values.mean(axis=0)
    values *= (levels - 1) / width / _spreads(values)
    values += (levels - 1) / 2
    np.rint(values, out=values).clip(0, levels - 1, out=values)
    values -= levels // 2 * draw.flag("signed", 0.3)
    return values


def _spreads(values: Floats) -> Floats:
    """The standard deviations, with 1 for a constant column."""
    return np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), 1)


def _edit(rng: np.random.Generator, values: Floats) -> None:
    """Change one cell, or swap two cells of a column, which keeps its mean and its variance."""
    (row, other), column = rng.integers(len(values), size=2), rng.integers(values.shape[1])
    if rng.random() < 0.4:
        values[[row, other], column] = values[[other, row], column]
    else:
        values[row, column] += np.ptp(values[:, column])


_BASES: dict[str, Callable[[Draw, tuple[int, int]], np.ndarray]] = {
    "whole numbers": lambda draw, shape: draw.rng.integers(10, size=shape),
    "normal": lambda draw, shape: draw.rng.standard_normal(shape),
    "uniform": lambda draw, shape: draw.rng.random(shape),
    "skewed": lambda draw, shape: draw.rng.lognormal(size=shape),
    "heavy tails": lambda draw, shape: draw.rng.standard_t(2, shape),
    "mostly zeros": lambda draw, shape: np.maximum(draw.rng.standard_normal(shape) - 0.5, 0),
}


def _decorrelate(draw: Draw, values: Floats) -> None:
    """Exactly, as in a designed experiment. A network on such columns has exact zeros and suppressors."""
    if len(values) > values.shape[1]:
        values[:] = np.linalg.qr(values - values.mean(axis=0))[0] * len(values) ** 0.5


def _add_a_network(draw: Draw, values: Floats) -> None:
    """Each column follows two of those before it."""
    for child in range(1, values.shape[1]):
        parents = draw.rng.integers(child, size=2)
        values[:, child] += values[:, parents] @ draw.rng.uniform(-0.9, 0.9, 2)


def _add_a_common_cause(draw: Draw, values: Floats) -> None:
    """From what no test notices to columns that are all but copies of each other."""
    pull = draw.real("pull of the cause", len(values) ** -0.25, 3e3)
    loadings = pull * draw.rng.choice([-1, 1], values.shape[1]) * draw.rng.uniform(0.5, 1, values.shape[1])
    values += np.outer(draw.rng.standard_normal(len(values)), loadings)


def _add_a_sum(draw: Draw, values: Floats) -> None:
    """One column is nearly a sum of all the others, though no two columns need be alike."""
    column, weights = draw.rng.integers(values.shape[1]), draw.rng.choice([-1.0, 1.0], values.shape[1])
    weights[column] = draw.real("noise in the sum", 1e-4, 1.0)
    values[:, column] = values @ weights


def _copy_a_column(draw: Draw, values: Floats) -> None:
    source, column = draw.rng.integers(values.shape[1], size=2)
    noise = 0.0 if draw.flag("an exact copy", 0.3) else draw.real("noise in the copy", 1e-4, 1.0)
    values[:, column] = draw.rng.choice([-1, 1]) * values[:, source] + noise * values[:, column]


def _approach_collinearity(draw: Draw, values: Floats) -> None:
    """The least principal component of some columns shrinks, until they are about as collinear as allowed.

    A common cause makes the greatest component large as well, and so gives the worst condition number.
    """
    if draw.flag("the worst condition", 0.6):
        values += np.outer(draw.rng.standard_normal(len(values)), 3 * _spreads(values))
    count = draw.count("collinear columns", 2, min(len(values) - 1, values.shape[1] - 2))
    chosen = some(draw, "collinear at", count, values.shape[1])
    spreads = _spreads(part := values[:, chosen])
    standard = (part - part.mean(axis=0)) / spreads
    variances, components = np.linalg.eigh(standard.T @ standard / len(values))
    least = components[:, 0]
    wanted = LEAST_UNEXPLAINED * draw.real("margin of collinearity", 1.2, 5, 5) * np.max(least**2)
    if variances[0] > wanted:
        surplus = (1 - (wanted / variances[0]) ** 0.5) * (standard @ least)
        values[:, chosen] -= np.outer(surplus, least * spreads)


def _hold_a_column_constant(draw: Draw, values: Floats) -> None:
    column = draw.rng.integers(values.shape[1])
    values[:, column] = values[0, column]


def _shift_some_rows(draw: Draw, values: Floats) -> None:
    """One outlier or a whole batch, so that blocks of rows have means of their own."""
    count = draw.count("rows shifted", 1, len(values) // 2)
    shift = draw.real("shift", 1, 1e3) * draw.rng.standard_normal(values.shape[1])
    values[some(draw, "shifted at", count, len(values))] += shift


def _repeat_rows(draw: Draw, values: Floats) -> None:
    count = draw.count("repeats", 1, len(values) // 2)
    values[some(draw, "repeats at", count, len(values))] = values[draw.rng.integers(len(values), size=count)]


def _sort(draw: Draw, values: Floats) -> None:
    values[:] = values[np.argsort(values[:, 0])]


def _make_indicators(draw: Draw, values: Floats) -> None:
    """Some columns, or all, say only whether their value was high."""
    chosen = some(draw, "indicators at", draw.count("indicators", 1, values.shape[1]), values.shape[1])
    values[:, chosen] = values[:, chosen] > values[:, chosen].mean(axis=0)


def _make_sparse(draw: Draw, values: Floats) -> None:
    """Some columns, or all, are 0 except during one event or in a few scattered rows."""
    chosen = some(draw, "sparse at", draw.count("sparse columns", 1, values.shape[1]), values.shape[1])
    count = draw.count("active rows", 1, len(values) // 2)
    for column in chosen:
        active = some(draw, "active at", count, len(values))
        kept = values[active, column]
        values[:, column] = 0
        values[active, column] = kept


def _count_the_rows(draw: Draw, values: Floats) -> None:
    """One column is the time, and the others drift with it."""
    times = np.arange(len(values)) % _LONGEST_COUNT + draw.flag("counted from 1", 0.5)
    values += np.outer(times / times.max(), draw.rng.standard_normal(values.shape[1]))
    values[:, draw.rng.integers(values.shape[1])] = times


def _write_a_mark(draw: Draw, values: Floats) -> None:
    """Cells or whole rows hold a number that often stands for a missing value, and is a value here."""
    rows = some(draw, "marks at", draw.count("marks", 1, len(values) // 2), len(values))
    mark = draw.one_of("mark", {str(each): each for each in (0, -1, -99, -999, -9999, 999, 9999)})
    marked = draw.flag("whole rows marked", 0.3) | (draw.rng.random(values[rows].shape) < 0.5)
    values[rows] = np.where(marked, mark, values[rows])


_CHANGES: dict[str, tuple[float, Callable[[Draw, Floats], None]]] = {
    "uncorrelated": (0.1, _decorrelate),
    "a network": (0.45, _add_a_network),
    "a common cause": (0.25, _add_a_common_cause),
    "shifted rows": (0.15, _shift_some_rows),
    "a sum": (0.15, _add_a_sum),
    "a copied column": (0.2, _copy_a_column),
    "all but collinear": (0.12, _approach_collinearity),
    "a constant column": (0.05, _hold_a_column_constant),
    "repeated rows": (0.1, _repeat_rows),
    "sorted": (0.15, _sort),
    "some indicators": (0.1, _make_indicators),
    "some sparse columns": (0.1, _make_sparse),
    "a column of times": (0.06, _count_the_rows),
    "a mark": (0.1, _write_a_mark),
}
"""Each with its chance. They are made in this order."""


def change_units(draw: Draw, values: Floats, scale: float = 1.0) -> None:
    """At times, give the columns other scales and origins, as far as their condition number allows."""
    columns = values.shape[1]
    log_scales, log_offsets = np.full(columns, np.log(scale)), np.zeros(columns)
    if draw.flag("unlike scales", 0.3):
        log_scales += np.log(draw.real("ratio of scales", 2, 1e10, 2)) * draw.rng.uniform(-0.5, 0.5, columns)
    if draw.flag("rescaled", 0.2):
        log_scales += np.log(draw.real("scale", 1e-9, 1e9))
    if draw.flag("offset added", 0.3):
        moved = draw.rng.integers(columns) if draw.flag("in one column", 0.5) else slice(None)
        log_offsets[moved] = np.log(draw.real("offset", 10, 1e9, 10))
        if draw.flag("by a small spread", 0.5):
            log_scales -= log_offsets
    if not (log_scales.any() or log_offsets.any()):
        return
    means, spreads = values.mean(axis=0), _spreads(values)
    standard = (values - means) / spreads
    least = np.linalg.eigvalsh(standard.T @ standard / len(values))[0] if len(values) > columns else 0.0
    # NumPy's least squares drops a singular value that is under eps × rows of the greatest.
    room = (
        min(_MOST_CONDITION, 0.1 / np.finfo(float).eps / len(values)) * max(least, LEAST_UNEXPLAINED) ** 0.5
    )
    signs = draw.rng.choice([-1, 1], columns)
    for share in np.linspace(1, 0.05, 20):
        scales, offsets = np.exp(share * log_scales), signs * np.expm1(share * log_offsets)
        if _condition(spreads * scales, means / spreads + offsets) <= room:
            values += offsets * spreads
            values *= scales
            return


def _condition(spreads: Floats, offsets: Floats) -> float:
    """A bound for a column of ones beside uncorrelated columns, whose means are `offsets` × `spreads`."""
    greatest = 1 + np.sum(spreads**2 * (1 + offsets**2))
    return float(np.sqrt(greatest * (1 + np.sum(offsets**2) + spreads.min() ** -2)))
