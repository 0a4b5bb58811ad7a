"""A table for learning a network: each column of a sheet as states, or cut into ranges."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from twinbench.core.files import numerals
from twinbench.core.files.layout import undecided
from twinbench.core.files.loading import read_sheet
from twinbench.core.files.options import Options
from twinbench.core.files.sheet import Sheet, listed
from twinbench.core.files.spellings import both, meaning
from twinbench.core.ranks import Ranks

if TYPE_CHECKING:
    import pandas as pd

Coded = tuple[NDArray[np.integer], list[str]]
"""A column's codes, and the names of its states."""

MOST_NUMBERED_STATES = 20
"""A column with more different numbers than this, or half as many if some are fractions, is a measurement."""

MOST_NAMED_STATES = 256
"""A column with more different words than this is free text."""

_ROWS_PER_STATE = 5  # With this many, a row of values that never recur is no accident.
_HEADER_REACH = 10  # Rows in which a header may lie below details of the export.


@dataclass(frozen=True)
class Table:
    """This rank's rows as codes, ``[rows, variables]``. The names and states are the same on every rank."""

    codes: NDArray[np.int32]
    states: dict[str, list[str]]
    notes: list[str]

    def to_pandas(self) -> "pd.DataFrame":
        """The rows as a DataFrame of categoricals."""
        import pandas as pd

        columns = zip(self.states.items(), self.codes.T, strict=True)
        return pd.DataFrame(
            {name: pd.Categorical.from_codes(codes, states) for (name, states), codes in columns}
        )


def read_table(paths: Sequence[Path], options: Options, ranks: Ranks) -> Table:
    """This rank's share of the table in `paths`."""
    sheet = read_sheet(paths, options, lambda _: True, ranks)
    names = sheet.choose(options)
    if sheet.layout and options.header is None:
        _refuse_states_as_header(sheet, names, sheet.layout.first.line)
    binned = [name for name in sheet.named("--bin", options.bin) if name in names]
    settled = {*binned, *sheet.named("--states", options.states)}
    at_most = sheet.tally(sheet.only(names).select(pl.all().n_unique()))
    doubtful = (name for name in names if name not in settled and at_most[name] > MOST_NUMBERED_STATES // 2)
    labels = [name for name in doubtful if _is_label(sheet, name, options)]
    if labels:
        sheet.notes.append(f"Left out, since they label the rows: {listed(labels)}.")
    names = [name for name in names if name not in labels]
    if not names:
        raise ValueError(f"{sheet.name}: no column of states is left among {listed(sheet.cells.columns)}")
    if sheet.layout and options.skip is None:
        _refuse_header_as_states(
            sheet, [name for name in names if name not in binned], sheet.layout.first.line
        )

    numbers = numerals.read_numbers(sheet, numerals.plain_numbers(sheet, binned), options) if binned else ()
    sheet.cells = sheet.cells.with_columns(numbers)
    sheet.complete_rows(sheet.cells[names].select(pl.all().is_null()), options)
    codes = np.empty((sheet.cells.height, len(names)), np.int32, order="F")
    states, spelled = {}, _spelled(sheet, [name for name in names if name not in binned], options)
    for place, name in enumerate(names):
        coded = _binned(sheet, sheet.cells[name], options) if name in binned else next(spelled)
        codes[:, place], states[name] = coded
    return Table(codes, states, [f"Used {listed(names)} in {sheet.height():,} rows.", *sheet.notes])


def _refuse_states_as_header(sheet: Sheet, names: Sequence[str], line: int) -> None:
    """Refuse a header in which half of the names are also states of their columns."""
    recurring = sheet.tally(pl.DataFrame([sheet.cells[name] == name for name in names]))
    if 2 * sum(map(bool, recurring.values())) >= len(names) > 0:
        raise ValueError(f"{sheet.name}: {undecided(line, 'recurs in the columns below it')}")


def _refuse_header_as_states(sheet: Sheet, names: Sequence[str], first_line: int) -> None:
    """Refuse an early row none of whose states occurs again: the true header, or a row of units."""
    if len(names) < 2:
        return
    top = sheet.top(sheet.cells[list(names)], _HEADER_REACH)
    suspects = sheet.top(sheet.places, _HEADER_REACH)["line"].to_numpy(writable=True)
    for column in top:
        cells = sheet.cells[column.name]
        counts = sheet.ranks.sum(np.array([cells.eq_missing(state).sum() for state in column]))
        suspects[counts > 1] = 0
        if not suspects.any() or sheet.height() < _ROWS_PER_STATE * sheet.distinct(cells).len():
            return
    raise ValueError(
        f"{sheet.name}: no value of line {suspects.max()} occurs again, so it may be no data. Remove it, or "
        f"pass --skip {suspects.max() - 1} if it is the header, or --skip {first_line - 1} if it is data"
    )


def _is_label(sheet: Sheet, name: str, options: Options) -> bool:
    """Whether the column only tells the rows apart. One with too many values for states is refused."""
    values = sheet.distinct(sheet.cells[name])
    if values.len() <= MOST_NUMBERED_STATES // 2:
        return False
    plain = numerals.plain_numbers(sheet, [name])
    numeric = not numerals.word_columns(sheet, plain)
    is_label = numerals.index_columns(sheet, plain) if numeric else values.len() == sheet.height()
    if is_label and not options.columns:
        return True
    most = MOST_NUMBERED_STATES if numeric else MOST_NAMED_STATES
    if values.len() > most or (numeric and values.cast(pl.String).str.contains(r"[.,]\d*[1-9]").any()):
        binning = f"--bin {name!r} to cut it into ranges, " if numeric else ""
        raise ValueError(
            f"{sheet.name}: the column {name!r} has {values.len():,} different values, too many for states. "
            f"Pass {binning}--ignore {name!r} to leave it out, or --states {name!r} to take it as it is"
        )
    return False


def _binned(sheet: Sheet, column: pl.Series, options: Options) -> Coded:
    """Codes and names of at most ``--bins`` ranges with about equally many rows."""
    whole = sheet.ranks.concatenate(column.to_numpy())
    cuts = np.unique(np.quantile(whole, np.arange(1, options.bins) / options.bins, method="inverted_cdf"))
    if cuts[-1] == whole.max():  # The largest value is common: it gets a range of its own.
        cuts = np.unique(np.append(cuts[:-1], np.unique(whole)[-2:-1]))
    tops = [str(top).removesuffix(".0") for top in [whole.min(), *cuts, whole.max()]]
    states = [f"{'(' if place else '['}{low}, {high}]" for place, (low, high) in enumerate(pairwise(tops))]
    sheet.notes.append(f"Cut {column.name!r} into {', '.join(states)}.")
    return np.searchsorted(cuts, column.to_numpy()), states


def _spelled(sheet: Sheet, names: Sequence[str], options: Options) -> Iterator[Coded]:
    """Each column's codes, and its states as written. A query to polars for each would take a millisecond."""
    cells = sheet.only(names).cast(pl.String)
    shares = sheet.ranks.allgather(
        [each.item().to_list() for each in cells.select(pl.all().unique().implode())]
    )
    written = [sorted(set().union(*column)) for column in zip(*shares, strict=True)]
    words = pl.Series(list(set().union(*written)), dtype=pl.String)
    place_of = {word: place for place, word in enumerate(words)}
    values = words.cast(pl.Float64, strict=False).fill_nan(None).to_list()
    code_of = np.empty(len(words), np.int32)
    for column, own in zip(cells.select(pl.all().cast(pl.Enum(words)).to_physical()), written, strict=True):
        places = [place_of[word] for word in own]
        code_of[places], states = _states(
            sheet, column.name, own, [values[place] for place in places], options
        )
        yield code_of[column.to_numpy()], states


def _states(
    sheet: Sheet, name: str, written: list[str], values: list[float | None], options: Options
) -> tuple[list[int], list[str]]:
    """The code of each of `written`, and the states, in the order of their `values` or of the alphabet."""
    spellings = [unicodedata.normalize("NFC", state) for state in written]
    meanings: list[Any] = list(map(meaning, written)) if None in values else values
    keys = spellings if options.spellings == "keep" else meanings
    first: dict[object, str] = {}
    for _, spelling, key in sorted(zip(meanings, spellings, keys, strict=True)):
        other = first.setdefault(key, spelling)
        if other != spelling and options.spellings is None:
            raise ValueError(f"{sheet.name}: the column {name!r} has {both(spelling, other, 'state')}")
        if other != spelling:
            sheet.notes.append(f"Read {spelling!r} as {other!r} in {name!r}.")
    code = {key: place for place, key in enumerate(first)}
    return [code[key] for key in keys], list(first.values())
