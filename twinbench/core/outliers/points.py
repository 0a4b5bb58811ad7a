"""Turns what users pass as points into the clean arrays that the twins see."""

import math
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from twinbench.core import frames
from twinbench.core.arrays import Floats

MOST_ROWS = 2**32 - 1
"""An index numbers its rows in 32 bits."""

LARGEST = 1e290
"""The limit on a coordinate's size, which leaves room for any sum of distances."""

WIDEST_EXPONENT = 500
"""Squares of differences below 2**500 can be summed over millions of columns."""

_MAX_SAFE_SQUARES = 4.0 ** (WIDEST_EXPONENT - 1)
"""Under this sum of squares, no difference is too wide."""

NARROWEST_EXPONENT = -200
"""Data that spans less than 2**-200 is scaled up, to keep its smaller differences clear of underflow."""

WHOLE = 2.0**53
"""float64 holds every integer up to this."""

_LOW_PART = 2048
"""It also holds every multiple of this that has 64 bits."""

_SAMPLE_ROWS = 64
"""About this many rows are enough to show that ordinary data is not too narrow."""

_MAX_DOT_LENGTH = 4096
"""A longer product would wake the threads of BLAS, which then spin on the cores that our own need."""


class Points(NamedTuple):
    """Checked points, as the twins take them."""

    values: Floats
    """Finite float64 in C order."""
    names: tuple[Any, ...] | None
    """The columns of a DataFrame."""
    ordinary: bool
    """Whether the check showed that they span neither too much nor too little to square their differences."""
    remainders: Floats | None = None
    """What integers lost in becoming `values`."""

    @property
    def all_remainders(self) -> Floats:
        return np.zeros(self.values.shape) if self.remainders is None else self.remainders

    def take(self, rows: np.ndarray | slice) -> "Points":
        """Some of the rows. They are copied unless `rows` is a slice."""
        remainders = None if self.remainders is None else self.remainders[rows]
        return _summarised(self.values[rows], self.names, remainders)

    def less(self, origin: Floats) -> "Points":
        """The offsets from `origin`, which are exact for integers near it."""
        return _summarised((self.values - origin) + self.all_remainders, self.names, None)


def _summarised(values: Floats, names: tuple[Any, ...] | None, remainders: Floats | None) -> Points:
    return Points(values, names, _is_ordinary(values, _sum_of_squares(values.ravel())), remainders)


def _is_ordinary(values: Floats, squares: float) -> bool:
    sample = values[:: len(values) // _SAMPLE_ROWS + 1]
    return squares < _MAX_SAFE_SQUARES and bool(np.any(np.abs(sample - sample[:1]) > 2.0**NARROWEST_EXPONENT))


def as_points(given: Any, name: str = "points") -> Points:
    """`given`, a matrix or a DataFrame of finite real numbers, as float64 in C order. It may have no rows."""
    if isinstance(given, Points):
        return given
    try:
        if isinstance(given, list | tuple) and np.ma.MaskedArray in set(map(type, given)):
            given = np.ma.array(given)
        cells = frames.as_array(given)
    except ValueError as error:
        raise ValueError(f"{name} must have rows of equal length") from error
    if cells.ndim == 0:
        raise TypeError(f"{name} must be a dense 2-d array or a DataFrame, not {type(given).__name__}")
    if cells.ndim != 2:
        raise ValueError(f"{name} must be 2-d, [rows, columns], but has shape {cells.shape}")
    if cells.shape[1] == 0:
        raise ValueError(f"{name} has no columns")
    if len(cells) > MOST_ROWS:
        raise ValueError(f"{name} has {len(cells):,} rows, and one process takes at most {MOST_ROWS:,}")
    names = tuple(given.columns) if hasattr(given, "columns") else None

    def place(row: int, column: int) -> str:
        return f"row {row}, column {names[column] if names else int(column)!r}"

    if isinstance(given, np.ma.MaskedArray) and np.ma.is_masked(given):
        raise ValueError(f"{name} has a masked value at {place(*np.argwhere(given.mask)[0])}")
    if cells.dtype.kind not in "biuf" and (stray := _first_stray(cells)):
        raise TypeError(f"{name} must hold real numbers, but has {cells[stray]!r} at {place(*stray)}")
    values = np.require(cells, np.float64, ["C", "A", "W", "E"])
    squares = _sum_of_squares(values.ravel())
    if not squares < _MAX_SAFE_SQUARES and not (allowed := np.abs(values) <= LARGEST).all():
        row, column = np.argwhere(~allowed)[0]
        raise ValueError(f"{name} has {_describe(values[row, column])} at {place(row, column)}")
    remainders = _remainders(given, cells, values) if squares >= WHOLE**2 else None
    return Points(values, names, _is_ordinary(values, squares), remainders)


def _remainders(given: Any, cells: np.ndarray, values: Floats) -> Floats | None:
    """What the integers of `given` lost as `values`, if anything."""
    framed = frames.is_frame(given)
    if not framed and cells.dtype.kind == "f":
        if hasattr(given, "dtype"):
            return None
        cells = np.array(given, object)  # NumPy rounds the integers in a list that has floats too.
    remainders = np.zeros(values.shape)
    for place in np.flatnonzero((np.abs(values) >= WHOLE).any(axis=0)).tolist():
        column, rounded = frames.column_of(given, place) if framed else cells[:, place], values[:, place]
        if column.dtype.kind in "iu":
            low = column % _LOW_PART
            remainders[:, place] = (column - low - rounded) + low
        elif column.dtype == object:
            remainders[:, place] = [
                int(cell) - int(value) if isinstance(cell, Integral) else 0
                for cell, value in zip(column, rounded, strict=True)
            ]
    return remainders if remainders.any() else None


def _sum_of_squares(values: Floats) -> float:
    odd = len(values) % _MAX_DOT_LENGTH
    first, runs = values[:odd], values[odd:].reshape(-1, _MAX_DOT_LENGTH)
    with np.errstate(over="ignore", invalid="ignore"):
        return float(first @ first + np.vecdot(runs, runs).sum())


def _first_stray(cells: np.ndarray) -> tuple[int, int] | None:
    """The first cell, by columns, that is no real number."""
    for column, entries in enumerate(cells.T):
        kinds: set[type] = set(map(type, entries))
        strays = {kind for kind in kinds if kind is np.timedelta64 or not issubclass(kind, Real | np.bool_)}
        if strays:
            return next(row for row, entry in enumerate(entries) if type(entry) in strays), column
    return None


def _describe(value: float) -> str:
    if math.isnan(value):
        return "NaN"
    return "infinity" if math.isinf(value) else f"{value:g}, which is beyond the limit of ±{LARGEST:g},"
