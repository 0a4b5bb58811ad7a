"""A table of states for learning a network: every column of a sheet as a category, binned if it is measured."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import NDArray

from twinbench.core.files import numerals
from twinbench.core.files.layout import undecided
from twinbench.core.files.options import Options
from twinbench.core.files.sheet import Sheet, listed, read_sheet
from twinbench.core.ranks import Ranks

if TYPE_CHECKING:
    import pandas as pd

MOST_NUMBERED_STATES = 20
"""A column with more different numbers than this, or half as many if some are fractions, is a measurement."""

_LEAST_TELLING = 10  # Rows it takes before a value that never recurs says anything.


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
    _refuse_doubtful_header(sheet, names, options)
    binned = [name for name in sheet.named("--bin", options.bin) if name in names]
    settled = {*binned, *sheet.named("--states", options.states)}
    labels = [name for name in names if name not in settled and _is_label(sheet, name)]
    if labels:
        sheet.notes.append(f"Left out, since they label the rows: {listed(labels)}.")
    names = [name for name in names if name not in labels]
    if not names:
        raise ValueError(f"{sheet.name}: no column of states is left among {listed(sheet.cells.columns)}")

    numbers = numerals.read_numbers(sheet, numerals.plain_numbers(sheet, binned), options) if binned else ()
    sheet.cells = sheet.cells.with_columns(numbers)
    sheet.complete_rows(sheet.cells[names].select(pl.all().is_null()), options)
    codes = np.empty((sheet.cells.height, len(names)), np.int32, order="F")
    states = {}
    for place, name in enumerate(names):
        coded = _binned if name in binned else _spelled
        codes[:, place], states[name] = coded(sheet, sheet.cells[name], options)
    return Table(codes, states, [f"Used {listed(names)} in {sheet.height():,} rows.", *sheet.notes])


def _refuse_doubtful_header(sheet: Sheet, names: Sequence[str], options: Options) -> None:
    """Refuse a header whose names are states of their columns, or a first row whose states all look like names."""
    if not (sheet.layout and sheet.layout.headed and names):
        return
    cells = sheet.cells[list(names)]
    recurring = sheet.tally(pl.DataFrame([column == column.name for column in cells]))
    if options.header is None and 2 * sum(map(bool, recurring.values())) >= len(names):
        raise ValueError(
            f"{sheet.name}: " + undecided(sheet.layout.first.line, "recurs in the columns below it")
        )
    if options.skip is None and sheet.height() >= _LEAST_TELLING and len(names) > 1:
        for row in range(3):
            top = sheet.ranks.broadcast(cells[row : row + 1].rows())
            counts = sheet.tally(
                pl.DataFrame([cells[n] == cell for r in top for n, cell in zip(names, r, strict=True)])
            )
            if set(counts.values()) == {1} and sheet.distinct(cells[:, -1]).len() * 4 <= sheet.height():
                line = sheet.ranks.broadcast(sheet.places["line"][row : row + 1])[0]
                raise ValueError(
                    f"{sheet.name}: no value of line {line} occurs again, so it may be a header. Pass --skip "
                    f"{line - 1} if it is, or --skip {sheet.layout.first.line - 1} if it is data"
                )


def _is_label(sheet: Sheet, name: str) -> bool:
    """Whether the column tells every row from every other. One that measures something is refused."""
    values = sheet.distinct(sheet.cells[name])
    if values.len() <= MOST_NUMBERED_STATES // 2:
        return False
    plain = numerals.plain_numbers(sheet, [name])
    if not numerals.numeric_columns(sheet, plain):
        return values.len() == sheet.height()
    if numerals.only_labels_rows(sheet, plain[name]):
        return True
    if values.len() > MOST_NUMBERED_STATES or values.cast(pl.String).str.contains(r"[.,]\d*[1-9]").any():
        raise ValueError(
            f"{sheet.name}: the column {name!r} has {values.len():,} different numbers, so it looks measured. "
            f"Pass --bin {name!r} to cut it into ranges, --ignore {name!r} to leave it out, "
            f"or --states {name!r} to take each number as a state"
        )
    return False


def _binned(sheet: Sheet, column: pl.Series, options: Options) -> tuple[NDArray[np.integer], list[str]]:
    """Codes and names of at most ``--bins`` ranges with about equally many rows."""
    whole = sheet.ranks.concatenate(column.to_numpy())
    cuts = np.unique(np.quantile(whole, np.arange(1, options.bins) / options.bins, method="inverted_cdf"))
    if cuts[-1] == whole.max():  # The largest value is common: it gets a range of its own.
        cuts = np.unique(np.append(cuts[:-1], np.unique(whole)[-2:-1]))
    tops = [str(top).removesuffix(".0") for top in [whole.min(), *cuts, whole.max()]]
    states = [f"{'(' if place else '['}{low}, {high}]" for place, (low, high) in enumerate(pairwise(tops))]
    sheet.notes.append(f"Cut {column.name!r} into {', '.join(states)}.")
    return np.searchsorted(cuts, column.to_numpy()), states


def _spelled(sheet: Sheet, column: pl.Series, options: Options) -> tuple[NDArray[np.integer], list[str]]:
    """Codes and names of the states as written, in the order of their values or of the alphabet."""
    column = column.cast(pl.String)
    written = sheet.distinct(column)
    spellings = [unicodedata.normalize("NFC", state) for state in written]
    values = written.cast(pl.Float64, strict=False).fill_nan(None)
    meanings = (
        [" ".join(state.casefold().split()) for state in spellings] if values.has_nulls() else list(values)
    )
    first: dict[object, str] = {}
    for meaning, spelling in sorted(zip(meanings, spellings, strict=True)):
        other = first.setdefault(spelling if options.spellings == "keep" else meaning, spelling)
        if other != spelling and options.spellings is None:
            raise ValueError(
                f"{sheet.name}: the column {column.name!r} has both {spelling!r} and {other!r}. "
                "Pass --spellings merge if they are one state, or --spellings keep if they are two"
            )
        if other != spelling:
            sheet.notes.append(f"Read {spelling!r} as {other!r} in {column.name!r}.")
    code = {key: place for place, key in enumerate(first)}
    codes = np.array([code[key] for key in (spellings if options.spellings == "keep" else meanings)])
    return codes[column.cast(pl.Enum(written)).to_physical().to_numpy()], list(first.values())
