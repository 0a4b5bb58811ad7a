"""Decides whether data is discrete or continuous, and turns continuous data into checked floats."""

import sys
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from twinbench.core import arguments
from twinbench.core.arrays import Bools, Floats, Ints
from twinbench.core.bayesnet.frames import as_pandas, has_nested_columns, is_pandas
from twinbench.core.bayesnet.settings import GAUSSIAN_KINDS, GAUSSIAN_TESTS
from twinbench.core.bayesnet.table import (
    BOXED_REALS,
    LARGEST_CODE,
    Data,
    Described,
    Each,
    Names,
    Table,
    as_table,
    describe,
    read_table,
)
from twinbench.core.ranks import Ranks, callers_level

MOST_NUMBERED_STATES = 20
"""A column with more different whole numbers than this may be a measurement."""

LARGEST_MEASUREMENT = 1e300
"""Differences and means of such numbers do not overflow."""

_CODES_SEEN = 1000
"""The least so many values of a column show whether it counts its states without gaps."""

_FIRST_ROWS = 16
"""Nearly every column of measurements shows a fraction this early, which spares a look at the rest."""

_JOINED_ROWS = 64
"""So many rows, end to end, are long enough for NumPy to reduce them at full speed."""


@dataclass(frozen=True)
class Measurements:
    """Checked continuous data. Under MPI, `values` is this rank's share, and all else describes the whole."""

    values: Floats
    """``[rows, variables]``, finite, and in any layout. It may be the caller's own array."""
    ends: Floats
    """``[2, variables]``: the least and the greatest values."""
    rows: int
    names: Names
    ranks: Ranks = field(default_factory=Ranks)

    @property
    def spans(self) -> Floats:
        """The greatest value of each variable less the least: exactly 0 if it is constant."""
        spans: Floats = self.ends[1] - self.ends[0]
        return spans


def read_data(
    data: Data,
    states: ArrayLike | None,
    continuous: bool | None,
    ranks: Ranks,
    each: Each = map,
    kind: str | None = None,
) -> Table | Measurements:
    """Check and convert `data`, which is this rank's share of the rows, as the kind of data that it is."""
    if isinstance(data, Table):
        return read_table(data, states, ranks)
    return of_either_kind(describe(data, states, ranks), continuous, kind, ranks, each)


def of_either_kind(
    described: Described,
    continuous: bool | None,
    kind: str | None,
    ranks: Ranks,
    each: Each,
    whole: Data = None,
) -> Table | Measurements:
    """Unless `continuous` or declared states say which, data is continuous if it has a fraction.

    If `described` is some columns of the table `whole`, they are continuous also if that table is. A `kind`
    of score or test that is only for discrete data says that whole numbers are states.
    """
    with ranks.checking():
        continuous = None if continuous is None else arguments.flag("continuous", continuous)
        if continuous and described.declared:
            raise ValueError("continuous data has no states: leave states out")
        described = described._replace(data=as_pandas(described.data))
        is_for_states = isinstance(kind, str) and kind not in (*GAUSSIAN_KINDS, *GAUSSIAN_TESTS)
    ranks.agree(continuous=continuous, kind=kind if is_for_states else None)
    data, names, declared = described
    if continuous:
        return _as_measurements(data, names, None, ranks)
    if continuous is False or declared:
        return as_table(described, ranks, each)
    early = _measured_early(data, ranks)
    if early.any():
        return _as_measurements(data, names, _measured(data, early, ranks), ranks)
    try:
        table = as_table(described, ranks, each)
    except ValueError:  # All ranks raise it. The cause may be a fraction further down, or a negative number.
        if (measured := _measured(data, early, ranks)).any():
            return _as_measurements(data, names, measured, ranks)
        if is_for_states or not _is_continuous(whole, ranks):
            raise
    else:
        if is_for_states or _is_plainly_discrete(data, table):
            return table
        if not _is_continuous(whole, ranks):
            _warn_of_whole_measurements(data, names, ranks)
            return table
    return _as_measurements(data, names, None, ranks)


def read_measurements(data: Data, ranks: Ranks) -> Measurements:
    """Check and convert data that is meant as continuous."""
    data, names, _ = describe(data, None, ranks)
    with ranks.checking():
        data = as_pandas(data)
    return _as_measurements(data, names, None, ranks)


def choose_kind(
    data: Table | Measurements, kind: str | None, discrete: Sequence[str], continuous: Sequence[str]
) -> str:
    """The `kind` of score or test among those for this kind of data. By default, the first of them."""
    own, others = (discrete, continuous) if isinstance(data, Table) else (continuous, discrete)
    if isinstance(kind, str) and kind in others and kind not in own:
        reason = (
            "continuous data. Data with no fraction is discrete, unless you pass continuous=True"
            if isinstance(data, Table)
            else f"discrete data. Bin {some_of(data.names, range(len(data.names)))} with pandas.cut to use it"
        )
        raise ValueError(f"kind must be one of {', '.join(own)}, not {kind!r}, which is for {reason}")
    return own[0] if kind is None else arguments.choice("kind", kind, own)


def some_of(names: Names, chosen: Iterable[int]) -> str:
    """The names at the `chosen` places, for a message."""
    shown = [repr(names[place]) for place in chosen]
    return ", ".join(shown[:8]) + (f" and {len(shown) - 8:,} more" if len(shown) > 8 else "")


def _as_measurements(data: Data, names: Names, measured: Bools | None, ranks: Ranks) -> Measurements:
    """`measured` marks the columns that made the data continuous, or is None if the user said that it is."""
    with ranks.checking():
        values, unfit = _floats(data, meant=measured is None)
    discrete = _discrete_columns(values, unfit, np.ones_like(unfit) if measured is None else measured, ranks)
    with ranks.checking():
        if discrete.any():
            raise ValueError(_mixture(names, measured, discrete))
    return _checked(values, names, ranks)


def _measured(data: Data, known: Bools, ranks: Ranks) -> Bools:
    """Whether each column has a number that cannot be a state, on any rank. Those `known` have one."""
    found = known.copy()
    with ranks.checking():
        for place in np.flatnonzero(~found):
            if not is_pandas(data):
                found[place] = _measured_floats(data[:, place : place + 1], len(data))[0]
            elif _holds(column := data.iloc[:, place], BOXED_REALS):
                found[place] = _has_fraction(_unboxed(column))
    return ranks.max(found.astype(np.int64)) > 0


def _measured_early(data: Data, ranks: Ranks) -> Bools:
    """The columns that show such a number in the first rows of any rank."""
    return ranks.max(_measured_floats(data, _FIRST_ROWS).astype(np.int64)) > 0


def _measured_floats(data: Data, rows: int) -> Bools:
    """Those that show one in the first `rows` of this rank, among the columns whose type is a float."""
    found = np.zeros(data.shape[1], bool)
    if not is_pandas(data):
        if data.dtype.kind != "f":
            return found
        sizes = np.abs(data[:rows], dtype=np.float64)
        found |= _has_fraction(sizes) | ((sizes > LARGEST_CODE) & (sizes < np.inf)).any(axis=0)
        return found
    if floats := [place for place, dtype in enumerate(data.dtypes) if dtype.kind == "f"]:
        top = data.iloc[:rows] if len(floats) == len(found) else data.iloc[:rows, floats]
        found[floats] = _has_fraction(top.to_numpy(np.float64, na_value=np.nan))
    return found


def _has_fraction(values: Floats) -> Bools:
    found: Bools = np.any(values > np.floor(values), axis=0)
    return found


def _holds(column: Data, types: tuple[str, ...]) -> bool:
    """Whether pandas infers one of `types` of the values of `column`."""
    return sys.modules["pandas"].api.types.infer_dtype(column) in types


def _unboxed(column: Data) -> Floats:
    """A column of any type of number, with NaN for what is missing."""
    exact = np.float64 if column.dtype.kind == "f" else object
    return np.asarray(column.to_numpy(exact, na_value=np.nan), np.float64)


def _floats(data: Data, meant: bool) -> tuple[Floats, Bools]:
    """The values, and which columns hold no numbers. Booleans and categories count if numbers are `meant`."""
    unfit = np.zeros(data.shape[1], bool)
    if not is_pandas(data):
        return np.asarray(data, np.float64), unfit
    kinds, dtypes = "biuf" if meant else "iuf", data.dtypes.tolist()
    if all(dtype.kind in kinds for dtype in dtypes):
        return data.to_numpy(np.float64, na_value=np.nan), unfit
    values = np.zeros(data.shape, order="F")
    for place, dtype in enumerate(dtypes):
        column = data.iloc[:, place]
        if dtype.name == "category":
            numbers = meant and all(isinstance(state, Real) for state in dtype.categories)
        else:
            numbers = dtype.kind in kinds or _holds(column, (*BOXED_REALS, "integer", "empty"))
        if numbers:
            values[:, place] = _unboxed(column)
        unfit[place] = len(column) > 0 and not numbers  # The types of an empty share say nothing.
    return values, unfit


def _least_values(whole: Floats, most: int, ranks: Ranks) -> list[Floats]:
    """The different values of each column on all ranks, from the least, up to `most` of them."""
    own = [np.unique(column[np.isfinite(column)])[:most] for column in whole.T]
    return [np.unique(np.concatenate(each))[:most] for each in zip(*ranks.allgather(own), strict=True)]


def _are_few(counts: Ints, rows: int) -> Bools:
    """Whether columns with so many values are like states: a few, each in two rows on average or more."""
    few: Bools = (counts > 1) & (counts <= min(MOST_NUMBERED_STATES, rows // 2))
    return few


def _discrete_columns(values: Floats, unfit: Bools, measured: Bools, ranks: Ranks) -> Bools:
    """Those that hold no numbers, or few whole numbers."""
    discrete = ranks.max(unfit.astype(np.int64)) > 0
    if not measured.all():
        counts = list(map(len, _least_values(values[:, ~measured], MOST_NUMBERED_STATES + 1, ranks)))
        discrete[~measured] |= _are_few(np.array(counts), ranks.total(len(values)))
    return discrete


def _is_plainly_discrete(data: Data, table: Table) -> bool:
    """Whether it is an array of integers, or has words, categories or few states. No row is read."""
    if _are_few(table.states, table.rows).any() or not all(isinstance(own[0], Real) for own in table.labels):
        return True
    if is_pandas(data):
        return table.ranks.any(len(data) and any(dtype.name == "category" for dtype in data.dtypes))
    return not table.ranks.any(len(data) and data.dtype.kind == "f")


def _is_continuous(whole: Data, ranks: Ranks) -> bool:
    """Whether there is a table `whole`, and `learn` would take it for measurements."""
    if whole is None or ranks.any(has_nested_columns(whole)):
        return False
    with ranks.checking():
        whole = as_pandas(whole)
    measured = _measured(whole, _measured_early(whole, ranks), ranks)
    if not measured.any():
        return False
    with ranks.checking():
        others = whole.iloc[:, ~measured] if is_pandas(whole) else whole[:, ~measured]
        values, unfit = _floats(others, meant=False)
    return not _discrete_columns(values, unfit, np.zeros_like(unfit), ranks).any()


def _warn_of_whole_measurements(data: Data, names: Names, ranks: Ranks) -> None:
    """Warn if every column has many whole numbers, unless all could be codes, which count on from 0 or 1.

    A count, an age or a price would be a state for each value, and nearly no dependence would be found.
    """
    with ranks.checking():
        values, unfit = _floats(data, meant=False)
    if ranks.any(unfit.any()):
        return
    columns = _least_values(values, _CODES_SEEN, ranks)
    are_codes = all(own[0] in (0, 1) and own[-1] - own[0] < len(own) for own in columns)
    if min(map(len, columns)) > MOST_NUMBERED_STATES and not are_codes:
        warnings.warn(
            f"{_have(names, np.ones(len(names), bool))} over {MOST_NUMBERED_STATES} different whole numbers, "
            "and each number is taken as a state. Pass continuous=True if they are measurements, or "
            "continuous=False if they are states.",
            stacklevel=callers_level(),
        )


def _mixture(names: Names, measured: Bools | None, discrete: Bools) -> str:
    states = some_of(names, np.flatnonzero(discrete))
    if measured is None:
        return f"continuous data must be numbers, unlike the columns {states}: drop them"
    return (
        f"data mixes continuous columns ({some_of(names, np.flatnonzero(measured))}) with discrete ones "
        f"({states}), and a network has one kind. Drop the columns of one kind, bin the measurements with "
        "pandas.cut, or pass continuous=True if all are numbers that you mean as measurements"
    )


def _checked(values: Floats, names: Names, ranks: Ranks) -> Measurements:
    ends = np.stack([-_extreme(np.min, values, np.inf), _extreme(np.max, values, -np.inf)])
    gaps = np.isnan(ends[0])
    below, above, gaps = ranks.max(np.vstack([np.where(gaps, 0.0, ends), gaps]))
    rows, sizes = ranks.total(len(values)), np.maximum(below, above)
    faults: dict[str, Bools] = {
        "a missing value (NaN)": gaps > 0,
        "an infinite value": sizes == np.inf,
        f"a value beyond ±{LARGEST_MEASUREMENT:g}": sizes > LARGEST_MEASUREMENT,
    }
    with ranks.checking():
        if rows == 0:
            raise ValueError("data has no rows")
        for fault, found in faults.items():
            if found.any():
                raise ValueError(f"{_have(names, found)} {fault}: drop those rows, or replace the values")
    ranks.warn_if_identical(values)
    return Measurements(values, np.array([-below, above]), rows, names, ranks)


def _extreme(reduce: Callable[..., Floats], values: Floats, initial: float) -> Floats:
    """The least or the greatest of each column. NumPy is slow down narrow rows, so they are joined first."""
    if values.flags.c_contiguous and (joined := len(values) // _JOINED_ROWS * _JOINED_ROWS) > _JOINED_ROWS:
        wide = values[:joined].reshape(joined // _JOINED_ROWS, -1)
        values = np.vstack([reduce(wide, axis=0).reshape(_JOINED_ROWS, -1), values[joined:]])
    return reduce(values, axis=0, initial=initial)


def _have(names: Names, chosen: Bools) -> str:
    listed = some_of(names, np.flatnonzero(chosen))
    return f"column {listed} has" if chosen.sum() == 1 else f"the columns {listed} have"
