"""Turns a DataFrame or an array of codes into the table that the twins count."""

import sys
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from twinbench.core.arrays import Ints
from twinbench.core.bayesnet.frames import as_pandas, column_names, is_pandas, some_columns
from twinbench.core.frames import is_shapeless
from twinbench.core.ranks import Ranks

Data = Any
"""A pandas or polars DataFrame, or an array ``[rows, variables]`` of integer codes or of measurements."""

Variable = Hashable
"""A column's name or index."""

Each = Callable[[Any, Any], Iterable[Any]]
"""`map`, or a twin's form of it that uses threads."""

Names = tuple[Hashable, ...]
Codes = NDArray[np.uint16 | np.uint32]

LARGEST_CODE = 2**31 - 1
"""A code times a number of rows must fit in int64."""

MOST_ROWS = 2**31 - 1
"""On all ranks together, since counts have 32 bits."""

THREADED_ROWS = 2**17
"""On a shorter table, the work on a column is mostly Python's, and threads would wait for each other."""

BOXED_REALS = ("floating", "mixed-integer-float", "decimal")
"""What pandas infers of a column of objects that may be measurements."""

_DISCRETE_ONLY = "This call takes only discrete data, so bin measurements with pandas.cut"

_BLOCK_CELLS = 2**16
"""This many cells stay in cache while they are checked and transposed."""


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
    ranks: Ranks = field(default_factory=Ranks)


class Described(NamedTuple):
    """This rank's share as the user gave it, with what all ranks agree on."""

    data: Data
    names: Names
    declared: list[int] | None
    """The number of states of each variable, if the user gave them."""


def locate(names: Names, variables: Iterable[Variable]) -> tuple[int, ...]:
    """The index of each of `variables`. Where some name is a number, every number is taken for a name."""
    index_of = dict(zip(names, range(len(names)), strict=True))
    indices = 0 if any(issubclass(kind, Real) for kind in set(map(type, names))) else len(names)
    found = []
    for variable in variables:
        if not isinstance(variable, Hashable) or isinstance(variable, bool | float):
            raise TypeError(f"a variable must be a name or an index, not {variable!r}")
        if variable in index_of:
            found.append(index_of[variable])
        elif isinstance(variable, Integral) and 0 <= int(variable) < indices:
            found.append(int(variable))
        else:
            known = ", ".join(map(repr, names[:8])) + (", ..." if len(names) > 8 else "")
            raise ValueError(f"unknown variable {variable!r}: the {len(names)} variables are {known}")
    return tuple(found)


def locate_groups(names: Names, **groups: Variable | Iterable[Variable]) -> list[tuple[int, ...]]:
    """The indices in each of `groups`, which are variables or collections of them, and must not overlap."""
    members: list[Any] = []
    for group in groups.values():
        alone = isinstance(group, str) or (isinstance(group, tuple) and group in names)
        members.append([group] if alone or not isinstance(group, Iterable) else list(group))
    indices = iter(locate(names, chain.from_iterable(members)))
    found = [tuple(islice(indices, len(group))) for group in members]
    for place, group in enumerate(groups.values()):
        if isinstance(group, set | frozenset):  # Each process has its own order for a set.
            found[place] = tuple(sorted(found[place]))
    refuse_repeats((names[index] for group in found for index in group), " and ".join(groups))
    return found


def matching_places(names: Names, wanted: Names, what: str) -> list[int]:
    """The index among `names` of each of `wanted`, which must be the same variables in any order."""
    if set(names) != set(wanted):
        alone = next(name for name in names + wanted if (name in names) != (name in wanted))
        raise ValueError(f"{what} must have the same variables, but only one has {alone!r}")
    return list(locate(names, wanted))


def refuse_repeats(names: Iterable[Hashable], where: str) -> None:
    """Raise if a name occurs twice."""
    if len(set(names := tuple(names))) < len(names):
        name = next(name for name, times in Counter(names).items() if times > 1)
        raise ValueError(f"{name!r} is repeated in {where}")


def by_family(each: Each, table: Table) -> Each:
    """`each` for work on a table's families; or `map`, if this rank's share is short."""
    return each if table.codes.shape[1] >= THREADED_ROWS else map


def widths_of(codes: Codes, ranks: Ranks) -> Ints:
    """The largest code of each variable on any rank, plus 1."""
    widths: Ints = ranks.max(codes.max(axis=1, initial=0).astype(np.int64)) + 1
    return widths


def read_table(data: Data, states: ArrayLike | None, ranks: Ranks | None = None, each: Each = map) -> Table:
    """Check and convert `data`, which is this rank's share of the rows. A `Table` needs neither."""
    ranks = ranks or Ranks()
    if isinstance(data, Table):
        return replace(data, ranks=ranks)
    return as_table(describe(data, states, ranks), ranks, each)


def read_columns(
    data: Data, states: ArrayLike | None, ranks: Ranks, each: Each, **groups: Variable | Iterable[Variable]
) -> tuple[Table, list[tuple[int, ...]]]:
    """The table of just the variables in `groups`, and where each group lies in it."""
    described, places = select_groups(describe(data, states, ranks), ranks, **groups)
    return as_table(described, ranks, each), places


def select_groups(
    whole: Described, ranks: Ranks, **groups: Variable | Iterable[Variable]
) -> tuple[Described, list[tuple[int, ...]]]:
    """The same, before any value is read."""
    data, names, declared = whole
    with ranks.checking():
        found = locate_groups(names, **groups)
    ranks.agree(**{what: [names[at] for at in group] for what, group in zip(groups, found, strict=True)})
    used = [index for group in found for index in group] or [0]  # A table needs a column, to have rows.
    if isinstance(data, np.ndarray):
        part = data.take(used, axis=1) if data.flags.c_contiguous else data[:, used]
    else:
        part = some_columns(data, used)
    names, declared = tuple(names[index] for index in used), declared and [declared[index] for index in used]
    return Described(part, names, declared), [tuple(map(used.index, group)) for group in found]


def describe(data: Data, states: ArrayLike | None, ranks: Ranks) -> Described:
    """`data`, its names and its declared states. An empty share with no columns takes another rank's."""
    is_blank, names = ranks.size > 1 and is_shapeless(data), Names()
    with ranks.checking():
        if not is_blank:
            data, names = _named(data)
    if ranks.any(is_blank):
        donor = int(ranks.max(np.array([0 if is_blank else ranks.rank]))[0])
        blank = ranks.broadcast((as_pandas(data[:0]), names) if ranks.rank == donor else None, donor)
        data, names = blank if blank and is_blank else (data, names)
    with ranks.checking():
        if not names:
            raise ValueError("data has no rows")
        declared = _declared(states, len(names))
    ranks.agree(columns=names, states=declared, labelled=not isinstance(data, np.ndarray))
    return Described(data, names, declared)


def as_table(described: Described, ranks: Ranks, each: Each) -> Table:
    """Check and convert data that is meant as discrete."""
    data, names, declared = described
    with ranks.checking():
        data = as_pandas(data)
    labelled = is_pandas(data)
    if labelled and declared:  # Columns of integers are then codes. The types of an empty share say nothing.
        labelled = ranks.any(len(data) and any(dtype.kind not in "iu" for dtype in data.dtypes))
    each = each if len(data) >= THREADED_ROWS else map
    codes, labels = (
        _from_labels(data, ranks, each) if labelled else (_from_codes(data, names, ranks, each), None)
    )
    ranks.warn_if_identical(codes.T)
    rows, widths = ranks.total(len(data)), widths_of(codes, ranks)
    with ranks.checking():
        if rows == 0:
            raise ValueError("data has no rows")
        if rows > MOST_ROWS:
            raise ValueError(f"data has too many rows: {rows:,}, and the limit is {MOST_ROWS:,}")
        labels = labels or tuple(map(range, declared or widths))
        sizes = np.array(list(map(len, labels)))
        for variable in (widths > sizes).nonzero()[0]:
            name = names[variable]
            if labelled:
                raise ValueError(f"column {name!r} has a missing value: drop the row, or make it a state")
            raise ValueError(
                f"column {name!r} has the code {widths[variable] - 1}, outside its {sizes[variable]} states"
            )
        for variable in np.flatnonzero(sizes != declared) if declared else ():
            raise ValueError(f"states disagrees with the {sizes[variable]} categories of {names[variable]!r}")
    return Table(codes, sizes, widths, rows, names, labels, ranks)


def _named(data: Data) -> tuple[Data, Names]:
    if (columns := column_names(data)) is not None:
        names = tuple(columns)
        refuse_repeats(names, "the columns of data")
    else:
        if isinstance(data, np.ma.MaskedArray) and data.mask.any():
            raise ValueError("data has a missing value, under its mask")
        data = np.asarray(data)
        if data.dtype.kind not in "biuf":
            raise TypeError(
                f"data must be a DataFrame or an array of integer codes or floats, not of {data.dtype}"
            )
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


def blank_codes(variables: int, rows: int, largest: int) -> Codes:
    """Room for codes up to `largest`."""
    # A missing label's code, -1, wraps to the type's last value, which must therefore be no state's.
    return np.empty((variables, rows), np.uint16 if largest < 2**16 - 1 else np.uint32)


def _from_codes(data: Data, names: Names, ranks: Ranks, each: Each) -> Codes:
    values = data.to_numpy(np.float64, na_value=np.nan) if is_pandas(data) else data
    codes, step = blank_codes(len(names), len(values), 0), max(64, _BLOCK_CELLS // len(names))

    def copy(start: int) -> int:
        """The largest code of a block, or −1 if it holds what is no code."""
        block = values[start : start + step]
        largest, whole = float(block.max()), block.dtype.kind != "f" or np.array_equal(block, np.floor(block))
        if not (whole and block.min() >= 0 and largest <= LARGEST_CODE):
            return -1
        codes[:, start : start + step] = block.T
        return int(largest)

    starts = range(0, len(values), step)
    with ranks.checking():
        if -1 in (found := list(each(copy, starts))):
            start = starts[found.index(-1)]
            wide = values[start : start + step].astype(np.float64)
            row, column = np.argwhere(~((wide >= 0) & (wide <= LARGEST_CODE) & (wide == np.floor(wide))))[0]
            value = values[start + row, column]
            what = "a missing value (NaN)" if np.isnan(value) else f"the code {value}, outside its states"
            raise ValueError(
                f"column {names[column]!r} has {what} in row {start + row}: codes are 0, 1, 2, ..."
                + f" {_DISCRETE_ONLY}" * bool(value > np.floor(value))
                + " Measurements need continuous=True" * bool(np.floor(value) == value < 0)
            )
    wider = blank_codes(len(names), len(values), int(ranks.max(np.array([max(found, default=0)]))[0]))
    if wider.dtype != codes.dtype:
        codes = wider
        list(each(copy, starts))
    return codes


def _from_labels(frame: Data, ranks: Ranks, each: Each) -> tuple[Codes, tuple[Sequence[Hashable], ...]]:
    with ranks.checking():
        numbered = frame.copy(deep=False)  # Half the time of `items` goes to looking up names.
        numbered.columns = sys.modules["pandas"].RangeIndex(frame.shape[1])
        columns = [column.array for _, column in numbered.items()]
        plain = [place for place, column in enumerate(columns) if column.dtype.name != "category"]
        found = each(lambda place: _categorical(frame.columns[place], columns[place]), plain)
        for place, column in zip(plain, found, strict=True):
            columns[place] = column
    if ranks.size > 1:
        pooled = pool_categories([column.categories for column in columns], ranks)
        columns = [column.set_categories(own) for column, own in zip(columns, pooled, strict=True)]
    labels = tuple(column.categories for column in columns)
    codes = blank_codes(len(columns), len(frame), max(map(len, labels)))
    list(each(lambda place: np.copyto(codes[place], columns[place].codes, "unsafe"), range(len(columns))))
    return codes, labels


def _categorical(name: Hashable, values: Any) -> Any:
    """As ``pandas.Categorical`` would make it, in fewer passes over the rows."""
    pandas = sys.modules["pandas"]
    if values.dtype.name.startswith("dictionary"):  # Arrow's categories, which have an order of their own.
        return pandas.Categorical(values)
    numbers, distinct = values.factorize()
    if values.dtype.kind == "f" or pandas.api.types.infer_dtype(np.asarray(distinct)) in BOXED_REALS:
        reals = np.asarray(distinct, np.float64)
        for value in reals[np.isinf(reals) | (reals > np.floor(reals))]:
            raise ValueError(
                f"column {name!r} holds measurements such as {value}, not categories. {_DISCRETE_ONLY}"
            )
    states = pandas.Categorical(distinct)
    codes = np.append(states.codes, np.int8(-1)).take(numbers)
    return pandas.Categorical.from_codes(codes, dtype=states.dtype, validate=False)


def pool_categories(own: Sequence[Any], ranks: Ranks) -> list[Any]:
    """Each column's categories on all ranks. The ranks take turns at the columns, and share the results."""
    turns = ranks.alltoall([own[rank :: ranks.size] for rank in range(ranks.size)])
    with ranks.checking():
        ours = [_pooled(shares) for shares in zip(*turns, strict=True)]
    pooled = ranks.allgather(ours)
    return [pooled[place % ranks.size][place // ranks.size] for place in range(len(own))]


def _pooled(shares: Sequence[Any]) -> Any:
    """The categories that the ranks have in common, or else those that one process would have found."""
    first, *others = [share for share in shares if len(share)] or shares
    if all(first.equals(other) for other in others):
        return first
    _refuse_two_types(shares := [first, *others])
    if len({share.dtype for share in shares}) > 1 and any(map(_would_be_rounded, shares)):
        if any(share.dtype.kind == "f" for share in shares):
            raise ValueError("a column has floats in one share, and in another integers that no float holds")
        first, *others = (share.astype(object) for share in shares)
    return sys.modules["pandas"].Categorical(first.append(others)).categories


def _would_be_rounded(states: Any) -> bool:
    """Joined to another type of number, integers become floats."""
    return states.dtype.kind in "iu" and max(-int(states.min()), int(states.max())) > 2**53


def _refuse_two_types(shares: Sequence[Any]) -> None:
    """A reader that infers each share's types gives 7 on one rank and ``"7"`` on another."""
    texts = [share for share in shares if share.inferred_type == "string"]
    numbers = [share for share in shares if share.dtype.kind in "biuf"]
    words = set(chain.from_iterable(texts)) if numbers else set()
    for number in chain.from_iterable(numbers if words else ()):
        for word in words & {str(number), str(number).removesuffix(".0")}:
            raise ValueError(
                f"a column has the state {number} in one share and the text {word!r} in another: "
                "give it one type in all, as astype(str) does"
            )
