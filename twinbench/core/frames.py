"""Reads pandas and polars DataFrames alike, and imports neither."""

import sys
from typing import Any

import numpy as np


def is_a(library: str, name: str, given: object) -> bool:
    """Whether `given` is of that class. If the library was never imported, it cannot be."""
    return library in sys.modules and isinstance(given, getattr(sys.modules[library], name))


def is_frame(given: object) -> bool:
    return is_a("pandas", "DataFrame", given) or is_a("polars", "DataFrame", given)


def column_of(frame: Any, place: int) -> np.ndarray:
    """One column, in a type that holds its values exactly."""
    if is_a("pandas", "DataFrame", frame):
        return np.asarray(frame.iloc[:, place])
    series = frame.to_series(place)
    return np.asarray(series) if _is_plain(series.dtype) else np.fromiter(series.to_list(), object)


def as_array(given: Any) -> np.ndarray:
    """``np.asarray``, except that polars may not turn the dates and times of a DataFrame into numbers."""
    if is_a("polars", "DataFrame", given) and not _mix_well(set(given.dtypes)):
        return as_objects(given)
    return np.asarray(given)


def as_objects(frame: Any) -> np.ndarray:
    """The cells of a DataFrame, each in the type of its own column."""
    if is_a("pandas", "DataFrame", frame):
        return np.asarray(frame.astype(object))
    return np.stack([column_of(frame, place) for place in range(frame.width)], axis=1, dtype=object)


def _mix_well(kinds: set[Any]) -> bool:
    """UInt64 and a signed type would meet in Int128."""
    return all(map(_is_plain, kinds)) and (len(kinds) == 1 or all(str(kind) != "UInt64" for kind in kinds))


def _is_plain(kind: Any) -> bool:
    """Whether polars hands this type to NumPy as it is."""
    polars = sys.modules["polars"]
    is_number = kind.is_float() or (kind.is_integer() and kind not in (polars.Int128, polars.UInt128))
    return bool(is_number or kind in (polars.Boolean, polars.String))


def is_shapeless(table: Any) -> bool:
    """Whether it has no rows and does not tell its columns, as ``[]`` and ``DataFrame()`` do not."""
    return not table if isinstance(table, list | tuple) else getattr(table, "shape", None) in ((0,), (0, 0))
