"""Turns what users pass as points into the clean arrays that the twins see."""

import math
from collections.abc import Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.core.ranks import Ranks

MOST_ROWS = 2**32 - 1
"""An index numbers its rows in 32 bits."""

LARGEST = 1e290
"""The limit on a coordinate's size, which leaves room for any sum of distances."""

WIDEST_EXPONENT = 500
"""Squares of differences below 2**500 can be summed over millions of columns."""

NARROWEST_EXPONENT = -200
"""Data that spans less than 2**-200 is scaled up, to keep its smaller differences clear of underflow."""

_GLANCE = 64
"""The rows that are looked at to see that the data is not too narrow."""

_RUN = 4096
"""A longer product would wake the threads of BLAS, which then spin on the cores that our own need."""


class Points(NamedTuple):
    values: Floats
    names: tuple[Any, ...] | None
    """The columns of a DataFrame."""
    ordinary: bool
    """Whether they are seen, at little cost, to be neither too wide nor too narrow."""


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
    if len(cells) > MOST_ROWS:
        raise ValueError(f"{name} has {len(cells):,} rows, and one process takes at most {MOST_ROWS:,}")

    def place(row: int, column: int) -> str:
        return f"row {row}, column {names[column] if names else int(column)!r}"

    if isinstance(given, np.ma.MaskedArray) and np.ma.is_masked(given):
        raise ValueError(f"{name} has a masked value at {place(*np.argwhere(given.mask)[0])}")
    if cells.dtype.kind not in "biuf" and (stray := _first_stray(cells)):
        raise TypeError(f"{name} must hold real numbers, but has {cells[stray]!r} at {place(*stray)}")
    values = np.require(cells, np.float64, ["C", "A", "W", "E"])
    modest = _sum_of_squares(values.ravel()) < 4.0 ** (WIDEST_EXPONENT - 1)
    if not modest and not (allowed := np.abs(values) <= LARGEST).all():
        row, column = np.argwhere(~allowed)[0]
        raise ValueError(f"{name} has {_describe(values[row, column])} at {place(row, column)}")
    glance = values[:: len(values) // _GLANCE + 1]
    return Points(
        values, names, bool(modest and np.any(np.abs(glance - glance[:1]) > 2.0**NARROWEST_EXPONENT))
    )


def rescaled(parts: Sequence[Points], ranks: Ranks) -> tuple[list[Floats], int]:
    """The values of `parts` over 2**exponent, and that exponent, such that squared distances stay in range.

    A power of two changes no digit of any result.
    """
    values = [part.values for part in parts]
    if all(ranks.allgather(all(part.ordinary for part in parts))):
        return values, 0
    corners = [pick(axis=0) for own in values if len(own) for pick in (own.min, own.max)]
    spans = np.ptp(ranks.concatenate(np.reshape(corners, (-1, values[0].shape[1]))), axis=0)
    _, exponent = math.frexp(spans.max())
    if NARROWEST_EXPONENT <= exponent <= WIDEST_EXPONENT:
        return values, 0
    exponent -= WIDEST_EXPONENT
    return [np.ldexp(np.where(spans > 0, own, 0.0), -exponent) for own in values], exponent


def _sum_of_squares(values: Floats) -> float:
    odd = len(values) % _RUN
    first, runs = values[:odd], values[odd:].reshape(-1, _RUN)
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
