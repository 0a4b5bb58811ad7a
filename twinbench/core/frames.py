"""Reads pandas and polars DataFrames alike, and imports neither."""

import sys
from typing import Any

import numpy as np


def is_frame(given: object) -> bool:
    return _is_from("pandas", given) or _is_from("polars", given)


def column_of(frame: Any, place: int) -> np.ndarray:
    """One column, in a type that holds its values exactly."""
    if _is_from("pandas", frame):
        return np.asarray(frame.iloc[:, place])
    series = frame.to_series(place)
    return np.asarray(series) if _is_plain(series.dtype) else np.fromiter(series.to_list(), object)


def as_array(given: Any) -> np.ndarray:
    """``np.asarray``, except that polars may not turn the dates and times of a DataFrame into numbers."""
    if _is_from("polars", given) and not all(map(_is_plain, given.dtypes)):
        return as_objects(given)
    return np.asarray(given)


def as_objects(frame: Any) -> np.ndarray:
    """The cells of a DataFrame, each in the type of its own column."""
    if _is_from("pandas", frame):
        return np.asarray(frame.astype(object))
    return np.stack([column_of(frame, place) for place in range(frame.width)], axis=1, dtype=object)


def _is_from(library: str, given: object) -> bool:
    return library in sys.modules and isinstance(given, sys.modules[library].DataFrame)


def _is_plain(kind: Any) -> bool:
    """Whether polars hands this type to NumPy as it is."""
    polars = sys.modules["polars"]
    is_number = kind.is_float() or (kind.is_integer() and kind not in (polars.Int128, polars.UInt128))
    return bool(is_number or kind in (polars.Boolean, polars.String))
