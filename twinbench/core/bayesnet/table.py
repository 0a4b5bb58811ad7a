"""Turns a DataFrame or an array of codes into the table that the twins count."""

import sys
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from twinbench.core.arrays import Ints
from twinbench.core.ranks import Ranks

Data = Any
"""A DataFrame of categories, or integer codes ``[rows, variables]``."""

Variable = Hashable
"""A column's name or index."""

Names = tuple[Hashable, ...]
Codes = NDArray[np.uint16 | np.uint32]

LARGEST_CODE = 2**31 - 1
"""A code times a number of rows must fit in int64."""

_BLOCK_CELLS = 2**15
"""Transposing this many cells at a time stays in cache."""


@dataclass(frozen=True)
class Table:
    """Checked data. Under MPI, `codes` is this rank's share, and all else describes the whole."""

    codes: Codes
    """``[variables, rows]``, in 16 bits where they fit."""
    states: Ints
    """The declared states of each variable."""
    widths: Ints
    """The largest code of each variable, plus 1."""
    rows: int
    names: Names
    labels: tuple[Sequence[Hashable], ...]
    """The name of each state of each variable."""


def locate(names: Names, variables: Iterable[Variable]) -> tuple[int, ...]:
    """The index of each of `variables`. A name is tried before an index."""
    index_of = {name: index for index, name in enumerate(names)}
    found = []
    for variable in variables:
        if not isinstance(variable, Hashable) or isinstance(variable, bool | float):
            raise TypeError(f"a variable must be a name or an index, not {variable!r}")
        if variable in index_of:
            found.append(index_of[variable])
        elif isinstance(variable, Integral) and 0 <= int(variable) < len(names):
            found.append(int(variable))
        else:
            known = ", ".join(map(repr, names[:8])) + (", ..." if len(names) > 8 else "")
            raise ValueError(f"unknown variable {variable!r}: the {len(names)} variables are {known}")
    return tuple(found)


def locate_groups(names: Names, **groups: Variable | Iterable[Variable]) -> list[tuple[int, ...]]:
    """The indices in each of `groups`, which are variables or collections of them, and must not overlap."""
    found = []
    for group in groups.values():
        alone = isinstance(group, str) or (isinstance(group, tuple) and group in names)
        members: Any = [group] if alone or not isinstance(group, Iterable) else group
        found.append(locate(names, members))
    refuse_repeats((names[index] for group in found for index in group), " and ".join(groups))
    return found


def refuse_repeats(names: Iterable[Hashable], where: str) -> None:
    """Raise if a name occurs twice."""
    for name, times in Counter(names).items():
        if times > 1:
            raise ValueError(f"{name!r} is repeated in {where}")


def is_frame(data: object) -> bool:
    """Whether `data` is a pandas DataFrame, found without importing pandas."""
    return "pandas" in sys.modules and isinstance(data, sys.modules["pandas"].DataFrame)


def read_table(data: Data, states: ArrayLike | None, ranks: Ranks | None = None) -> Table:
    """Check and convert `data`, which is this rank's share of the rows."""
    ranks = ranks or Ranks()
    with ranks.checking():
        data, names = _named(data)
        declared = _declared(states, len(names))
        labelled = is_frame(data) and not (declared and all(dtype.kind in "iu" for dtype in data.dtypes))
    ranks.agree(columns=names, states=declared, labelled=labelled)
    codes, labels = _from_labels(data, ranks) if labelled else (_from_codes(data, names, ranks), None)
    ranks.warn_if_identical(codes.T)
    rows = sum(ranks.allgather(len(data)))
    widths = np.max(ranks.allgather(codes.max(axis=1, initial=0)), axis=0).astype(np.int64) + 1
    with ranks.checking():
        if rows == 0:
            raise ValueError("data has no rows")
        labels = labels or tuple(map(range, declared or widths))
        sizes = np.array([len(each) for each in labels])
        for variable in np.flatnonzero(widths > sizes):
            name = names[variable]
            if labelled:
                raise ValueError(f"column {name!r} has a missing value: drop the row, or make it a state")
            raise ValueError(
                f"column {name!r} has the code {widths[variable] - 1}, outside its {sizes[variable]} states"
            )
        for variable in np.flatnonzero(sizes != (declared or sizes)):
            raise ValueError(f"states disagrees with the {sizes[variable]} categories of {names[variable]!r}")
    return Table(codes, sizes, widths, rows, names, labels)


def read_columns(
    data: Data, states: ArrayLike | None, **groups: Variable | Iterable[Variable]
) -> tuple[Table, list[tuple[int, ...]]]:
    """The table of just the variables in `groups`, and where each group lies in it."""
    data, names = _named(data)
    declared = _declared(states, len(names))
    found = locate_groups(names, **groups)
    used = [index for group in found for index in group] or [0]  # A table needs a column, to have rows.
    part = data.iloc[:, used] if is_frame(data) else _Columns(data[:, used], tuple(used))
    table = read_table(part, declared and [declared[index] for index in used])
    return table, [tuple(map(used.index, group)) for group in found]


@dataclass(frozen=True)
class _Columns:
    """Some columns of an array, under their old numbers."""

    values: np.ndarray
    names: Names


def _named(data: Data) -> tuple[Data, Names]:
    if isinstance(data, _Columns):
        return data.values, data.names
    if is_frame(data):
        names = tuple(data.columns.tolist())
        refuse_repeats(names, "the columns of data")
    else:
        if isinstance(data, np.ma.MaskedArray) and data.mask.any():
            raise ValueError("data has a missing value, under its mask")
        data = np.asarray(data)
        if data.dtype.kind not in "biuf":
            raise TypeError(f"data must be a DataFrame or an array of integer codes, not of {data.dtype}")
        if data.ndim != 2:
            raise ValueError(f"data must have the shape [rows, variables], not {data.shape}")
        names = tuple(range(data.shape[1]))
    if not names:
        raise ValueError("data has no columns")
    return data, names


def _declared(states: ArrayLike | None, variables: int) -> list[int] | None:
    if states is None:
        return None
    sizes = np.asarray(states)
    if sizes.dtype.kind not in "iu":
        raise TypeError(f"states must be integers, the number of states of each variable, not {states!r}")
    if sizes.shape != (variables,) or sizes.min() < 1:
        raise ValueError(f"states must hold a positive number for each of {variables} variables, not {sizes}")
    return [int(size) for size in sizes]


def _blank(variables: int, rows: int, largest: int) -> Codes:
    # A missing label's code, -1, wraps to the type's last value, which must therefore be no state's.
    return np.empty((variables, rows), np.uint16 if largest < 2**16 - 1 else np.uint32)


def _from_codes(data: Data, names: Names, ranks: Ranks) -> Codes:
    values = data.to_numpy(np.float64, na_value=np.nan) if is_frame(data) else data
    with ranks.checking():
        largest = values.max(initial=0)
        whole = values.dtype.kind != "f" or np.array_equal(values, np.floor(values))
        if not (whole and values.min(initial=0) >= 0 and float(largest) <= LARGEST_CODE):
            wide = values.astype(np.float64)
            row, column = np.argwhere(~((wide >= 0) & (wide <= LARGEST_CODE) & (wide == np.floor(wide))))[0]
            value = values[row, column]
            found = "a missing value (NaN)" if np.isnan(value) else f"the code {value}, outside its states"
            raise ValueError(f"column {names[column]!r} has {found} in row {row}: codes are 0, 1, 2, ...")
    codes = _blank(len(names), len(values), max(ranks.allgather(int(largest))))
    step = max(64, _BLOCK_CELLS // len(names))
    for start in range(0, len(values), step):
        codes[:, start : start + step] = values[start : start + step].T
    return codes


def _from_labels(frame: Data, ranks: Ranks) -> tuple[Codes, tuple[Sequence[Hashable], ...]]:
    with ranks.checking():
        # The public way makes a Series of each column, which takes as long as a climb on a small table.
        columns = list(map(_categorical, frame.columns.tolist(), frame._iter_column_arrays()))
    if ranks.size > 1:
        shares = ranks.allgather([column.categories for column in columns])
        columns = [
            column.set_categories(_pooled(each)) for column, *each in zip(columns, *shares, strict=True)
        ]
    labels = tuple(column.categories for column in columns)
    codes = _blank(len(columns), len(frame), max(map(len, labels)))
    for variable, column in enumerate(columns):
        codes[variable] = column.codes
    return codes, labels


def _categorical(name: Hashable, values: Any) -> Any:
    if values.dtype.name == "category":
        return values
    if values.dtype.kind == "f":
        numbers = sys.modules["pandas"].Series(values).to_numpy(np.float64, na_value=np.nan)
        for value in numbers[np.isinf(numbers) | (numbers > np.floor(numbers))]:
            raise ValueError(
                f"column {name!r} holds measurements such as {value}, not categories: bin it with pandas.cut"
            )
    return sys.modules["pandas"].Categorical(values)


def _pooled(shares: Sequence[Any]) -> Any:
    """The categories that the ranks have in common, or else those that one process would have found."""
    first, *others = [share for share in shares if len(share)] or shares
    if all(first.equals(other) for other in others):
        return first
    return sys.modules["pandas"].Categorical(first.append(others)).categories
