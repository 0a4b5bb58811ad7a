"""Turns what users pass as points into the clean arrays that the twins see."""

import math
from collections.abc import Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from twinbench.core.arrays import Floats

LARGEST = 1e290
"""The limit on a coordinate's size, which leaves room for any sum of distances."""

WIDEST_EXPONENT = 500
"""Squares of differences below 2**500 can be summed over millions of columns."""

NARROWEST_EXPONENT = -200
"""Data that spans less than 2**-200 is scaled up, to keep its smaller differences clear of underflow."""

_RUN = 1024
"""NumPy reduces down the rows quickly only when they are about this long."""


class Points(NamedTuple):
    """Checked points, and the box around them."""

    values: Floats
    low: Floats
    high: Floats
    names: tuple[Any, ...] | None
    """The columns of a DataFrame."""


def as_points(given: Any, name: str = "points") -> Points:
    """`given`, a matrix or a DataFrame of finite real numbers, as float64 in C order. It may have no rows."""
    names = tuple(given.columns) if hasattr(given, "columns") else None
    try:
        cells = np.asarray(given)
    except ValueError as error:
        raise ValueError(f"{name} must have rows of equal length") from error
    if cells.ndim == 0:
        raise TypeError(f"{name} must be a dense 2-d array or a DataFrame, not {type(given).__name__}")
    if cells.ndim != 2:
        raise ValueError(f"{name} must be 2-d, [rows, columns], but has shape {cells.shape}")
    if cells.shape[1] == 0:
        raise ValueError(f"{name} has no columns")

    def place(row: int, column: int) -> str:
        return f"row {row}, column {names[column] if names else int(column)!r}"

    if isinstance(given, np.ma.MaskedArray) and np.ma.is_masked(given):
        raise ValueError(f"{name} has a masked value at {place(*np.argwhere(given.mask)[0])}")
    if cells.dtype.kind not in "biuf" and (stray := _first_stray(cells)):
        raise TypeError(f"{name} must hold real numbers, but has {cells[stray]!r} at {place(*stray)}")
    values = np.require(cells, np.float64, "CAW")
    low, high = _box(values)
    if not (low.min() >= -LARGEST and high.max() <= LARGEST):
        row, column = np.argwhere(~(np.abs(values) <= LARGEST))[0]
        raise ValueError(f"{name} has {_describe(values[row, column])} at {place(row, column)}")
    return Points(values, low, high, names)


def rescaled(values: Floats, lows: Sequence[Floats], highs: Sequence[Floats]) -> tuple[Floats, int]:
    """`values` over 2**exponent, and that exponent, such that squared distances within the boxes stay in range.

    A power of two changes no digit of any result.
    """
    spans = np.max(highs, axis=0) - np.min(lows, axis=0)
    _, exponent = math.frexp(spans.max())
    if NARROWEST_EXPONENT <= exponent <= WIDEST_EXPONENT:
        return values, 0
    exponent -= WIDEST_EXPONENT
    return np.ldexp(np.where(spans > 0, values, 0.0), -exponent), exponent


def _first_stray(cells: np.ndarray) -> tuple[int, int] | None:
    """The first cell, by columns, that is no real number."""
    for column, entries in enumerate(cells.T):
        kinds = set(map(type, entries))
        strays = {kind for kind in kinds if not issubclass(kind, Real | np.bool_) or kind is np.timedelta64}
        if strays:
            return next(row for row, entry in enumerate(entries) if type(entry) in strays), column
    return None


def _box(values: Floats) -> tuple[Floats, Floats]:
    """Each column's least and greatest value; NaN if it has one."""
    rows, columns = values.shape
    fold = max(1, _RUN // columns)
    folded, rest = values[: rows - rows % fold].reshape(-1, fold * columns), values[rows - rows % fold :]
    low, high = (
        pick.reduce(np.vstack([pick.reduce(folded, initial=start).reshape(fold, columns), rest]))
        for pick, start in ((np.minimum, np.inf), (np.maximum, -np.inf))
    )
    return low, high


def _describe(value: float) -> str:
    if math.isnan(value):
        return "NaN"
    return "infinity" if math.isinf(value) else f"{value:g}, which is beyond the limit of ±{LARGEST:g},"
