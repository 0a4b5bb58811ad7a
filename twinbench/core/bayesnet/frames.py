"""Turns the tables of other libraries into pandas DataFrames, so that all have their states found alike."""

from typing import Any

from twinbench.core.frames import is_a


def is_pandas(data: object) -> bool:
    return is_a("pandas", "DataFrame", data)


def column_names(data: Any) -> list[Any] | None:
    """Those of a table of pandas, polars or Arrow, and None for anything else."""
    if is_pandas(data):
        return list(data.columns.tolist())
    if is_a("polars", "DataFrame", data):
        return list(data.columns)
    return data.column_names if is_a("pyarrow", "Table", data) else None


def some_columns(table: Any, places: list[int]) -> Any:
    """Such a table with only the columns at `places`, so that no others are converted."""
    if is_pandas(table):
        return table.iloc[:, places]
    return table[:, places] if is_a("polars", "DataFrame", table) else table.select(places)


def has_nested_columns(data: Any) -> bool:
    """Whether a table of polars has lists or structs, which `as_pandas` cannot convert."""
    return is_a("polars", "DataFrame", data) and any(dtype.is_nested() for dtype in data.dtypes)


def as_pandas(data: Any) -> Any:
    """A table of polars or Arrow as a pandas DataFrame, and anything else as it is."""
    if is_a("pyarrow", "Table", data):
        return data.to_pandas()
    if not is_a("polars", "DataFrame", data):
        return data
    import pandas as pd

    return pd.DataFrame({column.name: _values(column) for column in data}, copy=False)


def _values(column: Any) -> Any:
    """polars' own ``to_pandas`` needs pyarrow, which is optional."""
    import pandas as pd
    import polars as pl

    if column.dtype in (pl.String, pl.Categorical):  # polars shares its categories among columns.
        column = column.cast(pl.Enum(column.unique().drop_nulls().cast(pl.String).sort()))
    if column.dtype != pl.Enum:
        return column.to_numpy()
    codes = column.to_physical().cast(pl.Int32).fill_null(-1).to_numpy()
    return pd.Categorical.from_codes(codes, list(column.dtype.categories))
