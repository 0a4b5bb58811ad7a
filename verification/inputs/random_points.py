"""Sets of points."""

import math
from collections.abc import Callable, Mapping

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.verification.inputs.draw import Data, Draw
from twinbench.verification.inputs.generator import Bounds, Inputs, Size, Source
from twinbench.verification.inputs.parts import some

_FINEST, _LARGEST = 2.0**-498, 4.9e149
"""Coordinates are multiples of the one and at most the other, so unequal ones differ by 1e-150 to 1e150."""


def points(
    rows: Bounds | None = None,
    columns: Bounds | None = None,
    magnitude: float | tuple[float, float] | None = None,
) -> Inputs:
    """Generates ``(points,)``: float64 ``[rows, columns]``, with at least two rows.

    Coordinates that differ do so by between 1e-150 and 1e150. A bound is a most, or a least and a most. With
    ``magnitude=(least, most)``, no coordinate is over `most` in size, and unequal ones are `least` apart.
    """
    sizes = {"rows": Size(2, 5_000_000, 200).within(rows), "columns": Size(1, 5_000, 24).within(columns)}
    grid = None if magnitude is None else _grid_within(magnitude)
    return Inputs(
        sizes,
        lambda draw: _build(draw, sizes, grid),
        lambda sizes: sizes["rows"] * (0.5 + 0.1 * sizes["columns"]),
        Source("points", _bounds),
    )


def _bounds(data: Data) -> dict[str, tuple[int, int]]:
    return {"rows": (2, data[0].shape[0]), "columns": (1, data[0].shape[1])}


def _grid_within(magnitude: float | tuple[float, float]) -> tuple[float, float]:
    """A power of two that all coordinates are multiples of, and the largest multiple that is allowed."""
    least, most = magnitude if isinstance(magnitude, tuple) else (_FINEST, magnitude)
    if not 1e-150 <= least <= most / 2 <= 1e150 / 2:
        raise ValueError(
            f"the magnitude {magnitude} must lie between 1e-150 and 1e150, and its upper bound must be at "
            "least twice its lower bound"
        )
    step = 2.0 ** math.ceil(math.log2(least))
    return step, math.floor(min(most, _LARGEST) / step) * step


def _build(draw: Draw, sizes: Mapping[str, Size], grid: tuple[float, float] | None) -> tuple[Floats]:
    rows, columns = draw["rows"], draw["columns"]
    if draw.data:
        (whole,) = draw.data
        values = whole[some(draw, "rows taken", rows, len(whole))]
        values = values[:, some(draw, "columns taken", columns, whole.shape[1])]
    else:
        values = np.array(draw.one_of("base", _BASES)(draw, rows, columns), np.float64)
        for name, (chance, change) in _CHANGES.items():
            if draw.flag(name, chance):
                change(draw, values)
    if rng := draw.editing:
        _edit(rng, values)
    step, largest = grid or (_FINEST, _LARGEST)
    if grid and (reach := np.abs(values).max()) and not step <= reach <= largest:
        values = values / reach * largest  # Clipping or rounding alone would leave only ties.
    values = values[draw.kept("rows", len(values), sizes["rows"].low)]
    values = values[:, draw.kept("columns", values.shape[1], sizes["columns"].low)]
    return (np.ascontiguousarray(np.round(values.clip(-largest, largest) / step) * step),)


def _edit(rng: np.random.Generator, values: Floats) -> None:
    """Move one row far away, or swap two cells of a column, which keeps the column's sum."""
    (row, other), column = rng.integers(len(values), size=2), rng.integers(values.shape[1])
    if rng.random() < 0.3:
        values[[row, other], column] = values[[other, row], column]
    else:
        values[row, column] = values[:, column].max() + 2 * (np.ptp(values) or 1)


def _whole_numbers(draw: Draw, rows: int, columns: int) -> np.ndarray:
    return draw.rng.integers(draw.count("values", 2, 2**17), size=(rows, columns))


def _normal(draw: Draw, rows: int, columns: int) -> Floats:
    return draw.rng.standard_normal((rows, columns))


def _grid(draw: Draw, rows: int, columns: int) -> Floats:
    """Full of ties. With more columns than it needs, the others are constant."""
    used = min(columns, rows.bit_length())
    values = np.zeros((rows, columns))
    values[:, :used] = np.column_stack(
        np.unravel_index(np.arange(rows), [int(rows ** (1 / used)) + 1] * used)
    )
    return values


def _ring(draw: Draw, rows: int, columns: int) -> Floats:
    """Evenly spaced, so that all rows weigh alike."""
    angles = np.arange(rows)[:, None] * 2 * np.pi / rows + np.arange(columns) * np.pi / 2
    return np.asarray(np.cos(angles) * rows / (2 * np.pi))


def _simplex(draw: Draw, rows: int, columns: int) -> np.ndarray:
    """All distances are alike, so that any bound on one is tight."""
    return np.asarray(np.arange(rows)[:, None] % columns == np.arange(columns))


def _hollow_sphere(draw: Draw, rows: int, columns: int) -> Floats:
    """Its outliers lie near its centre, where no distance from the mean or the hull finds them."""
    values = _normal(draw, rows, columns)
    values /= np.linalg.norm(values, axis=1, keepdims=True)
    values[draw.rng.integers(rows, size=2)] *= 0.05
    return values


def _clusters(draw: Draw, rows: int, columns: int) -> Floats:
    """Of very different widths and sizes."""
    count = draw.count("clusters", 1, rows)
    centres, widths = 8 * _normal(draw, count, columns), 4.0 ** draw.rng.uniform(-4, 1, (count, 1))
    home = (count * draw.rng.random(rows) ** 3).astype(np.int64)
    return np.asarray(centres[home] + widths[home] * _normal(draw, rows, columns))


def _widening_gaps(draw: Draw, rows: int, columns: int) -> Floats:
    """A geometric series along a line, which makes a tree that splits at midpoints deep."""
    return np.outer(np.geomspace(1, 2.0 ** min(rows, 200), rows), _normal(draw, 1, columns))


def _sparse(draw: Draw, rows: int, columns: int) -> Floats:
    flags = draw.rng.random((rows, columns)) < draw.real("density", 0.3 / columns, 0.6, 0.5)
    return flags * (_normal(draw, rows, columns) if draw.flag("any values", 0.5) else np.ones(columns))


_BASES: dict[str, Callable[[Draw, int, int], np.ndarray]] = {
    "whole numbers": _whole_numbers,
    "grid": _grid,
    "uniform": lambda draw, *shape: draw.rng.random(shape),
    "normal": _normal,
    "heavy tails": lambda draw, *shape: draw.rng.standard_cauchy(shape),
    "clusters": _clusters,
    "hollow sphere": _hollow_sphere,
    "ring": _ring,
    "simplex": _simplex,
    "sparse": _sparse,
    "widening gaps": _widening_gaps,
}


def _spread(values: Floats) -> float:
    return float(np.abs(values[:: len(values) // 64 + 1]).max()) or 1.0


def _shake(draw: Draw, values: Floats) -> None:
    """Ties become near ties, which pruning that is a little too eager gets wrong."""
    values += draw.real("shake", 1e-9, 0.1, 0.1) * _normal(draw, *values.shape)


def _plant_outliers(draw: Draw, values: Floats) -> None:
    """In the first and the last row, and on both sides of each multiple of a block's size."""
    rows, block = len(values), draw.count("block", 1, len(values))
    edges = np.arange(block, rows, block)[-20:]
    places = np.unique([0, *edges - 1, *edges, rows - 1])
    places = places[draw.rng.random(len(places)) < 0.7]
    values[places] = 8 * _spread(values) * _normal(draw, len(places), values.shape[1])


def _add_specks(draw: Draw, values: Floats) -> None:
    """Tight clusters far from the rest: outliers, though their first neighbours are close."""
    reach, width = 10 * _spread(values), 0.0 if draw.flag("specks of equal rows", 0.4) else 1e-3
    for speck in "first speck", "second speck":
        places = some(draw, f"{speck} at", draw.count(speck, 1, min(2048, len(values) // 2)), len(values))
        values[places] = width * values[places] + reach * _normal(draw, 1, values.shape[1])


def _copy_rows(name: str, noise: bool) -> Callable[[Draw, Floats], None]:
    def change(draw: Draw, values: Floats) -> None:
        rows = len(values)
        copies = rows if draw.flag(f"only {name}", 0.4) else draw.count(name, 1, rows)
        originals = values[draw.rng.integers(rows, size=draw.count(f"originals of {name}", 1, copies))]
        picked = originals[(len(originals) * draw.rng.random(copies) ** 2).astype(np.int64)]
        if noise:
            picked += _spread(values) * draw.real("gap", 1e-15, 1e-3, 1e-3) * _normal(draw, *picked.shape)
        values[some(draw, f"{name} at", copies, rows)] = picked

    return change


def _move_apart(draw: Draw, values: Floats) -> None:
    """Two groups so distant that centring the data does not save a matrix product from cancellation."""
    moved = len(values) // 2 if draw.flag("half moved", 0.6) else draw.count("moved", 1, len(values) - 1)
    values[some(draw, "moved at", moved, len(values))] += _spread(values) * draw.real("apart", 10, 1e13, 10)


def _hold_columns_constant(draw: Draw, values: Floats) -> None:
    columns = values.shape[1]
    count = columns - 1 if draw.flag("one column varies", 0.5) else draw.count("constant", 1, columns)
    held = some(draw, "constant at", count, columns)
    values[:, held] = values[0, held]


def _scale_columns(draw: Draw, values: Floats) -> None:
    values *= draw.real("ratio of scales", 2, 1e9, 2) ** draw.rng.uniform(-0.5, 0.5, values.shape[1])


def _add_offset(draw: Draw, values: Floats) -> None:
    """To every column, or to one, as a Unix time has."""
    columns = draw.rng.integers(values.shape[1]) if draw.flag("in one column", 0.5) else slice(None)
    values[:, columns] += draw.rng.choice([-1, 1]) * draw.real("offset", 10, 1e14, 10)


def _rescale(draw: Draw, values: Floats) -> None:
    extreme = 1e149 if draw.flag("extreme scale", 0.5) else 1e12
    values *= draw.real("scale", 1 / extreme, extreme) / _spread(values)


def _mix_scales(draw: Draw, values: Floats) -> None:
    """A speck at the origin beside huge values, whose distances no single scale keeps."""
    ratio = math.sqrt(draw.real("ratio of magnitudes", 1e4, 1e290, 1e4))
    values *= np.where(draw.rng.random((len(values), 1)) < 0.3, ratio, 1 / ratio) / _spread(values)


def _sort(draw: Draw, values: Floats) -> None:
    keys = np.abs(values).max(axis=1) if draw.flag("by magnitude", 0.5) else values[:, 0]
    values[:] = values[np.argsort(-keys if draw.flag("falling", 0.5) else keys)]


def _shuffle(draw: Draw, values: Floats) -> None:
    values[:] = values[draw.rng.permutation(len(values))]


_CHANGES: dict[str, tuple[float, Callable[[Draw, Floats], None]]] = {
    "shuffled": (0.4, _shuffle),
    "shaken": (0.3, _shake),
    "specks": (0.2, _add_specks),
    "planted outliers": (0.25, _plant_outliers),
    "near-identical rows": (0.12, _copy_rows("near copies", noise=True)),
    "duplicates": (0.2, _copy_rows("copies", noise=False)),
    "far apart": (0.2, _move_apart),
    "constant columns": (0.1, _hold_columns_constant),
    "unlike columns": (0.12, _scale_columns),
    "offset added": (0.15, _add_offset),
    "mixed magnitudes": (0.04, _mix_scales),
    "rescaled": (0.2, _rescale),
    "sorted": (0.2, _sort),
}
"""Each with its chance. They are made in this order."""
