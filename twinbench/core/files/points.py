"""Points for the search for outliers: the measured columns of a sheet, with the rest as labels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl

from twinbench.core.arrays import Floats, Ints
from twinbench.core.files import numerals
from twinbench.core.files.layout import Row, is_numeral, is_word, numeric_places, undecided
from twinbench.core.files.loading import read_sheet
from twinbench.core.files.options import Options
from twinbench.core.files.sheet import Sheet, listed
from twinbench.core.ranks import Ranks

DOMINANT_SHARE = 0.95
"""A column with more of the variance than this decides the distances alone."""

_JOINED = pl.concat_str(pl.all().cast(pl.String), separator=", ", ignore_nulls=True)
_FIRST_YEAR = 1900
_LEAST_TOTALLED = 5  # Among fewer rows, the last may be the sum of the others by chance.


@dataclass(frozen=True)
class Points:
    """This rank's points, and where each came from."""

    values: Floats
    columns: list[str]
    places: pl.DataFrame
    """For each point its data ``row`` from 0 and, where they exist, its ``file``, ``line`` and ``label``."""
    notes: list[str]

    def locate(self, points: Ints, ranks: Ranks) -> pl.DataFrame:
        """The `places` of `points`, which are numbered through the ranks."""
        mine = points - sum(ranks.allgather(len(self.values))[: ranks.rank])
        held = np.flatnonzero((mine >= 0) & (mine < len(self.values)))
        return pl.concat(ranks.allgather(self.places[mine[held]]))[np.argsort(ranks.concatenate(held))]


def read_points(paths: Sequence[Path], options: Options, ranks: Ranks) -> Points:
    """This rank's share of the points in `paths`, scaled as the options say."""
    sheet = read_sheet(paths, options, _is_header, ranks)
    _refuse_split_decimals(sheet, options)
    numbers, labels = _measured(sheet, options)
    if (kept := sheet.complete_rows(numbers.select(pl.all().is_null()), options)) is not None:
        numbers = numbers.filter(kept)
    if options.footer is None and sheet.layout:
        _refuse_totals(sheet, numbers)
    values = numbers.to_numpy(order="c", writable=True)
    if options.scale is None:
        _refuse_mixed_units(sheet, numbers.columns, values)
    elif options.scale != "none":
        centres, spreads = _by_column(_standard if options.scale == "standard" else _robust, values, ranks)
        values = (values - centres) / np.where(spreads > 0, spreads, 1)
        sheet.notes.append(f"Scaled each column ({options.scale}).")

    places = sheet.places.select("row")
    if len(paths) > 1:
        places = places.with_columns(file=pl.Series(list(map(str, paths)))[sheet.places["file"]])
    if sheet.layout:
        places = places.with_columns(sheet.places["line"])
    if labels:
        places = places.with_columns(label=sheet.cells[labels].select(_JOINED).to_series())
    used = listed(numbers.columns) if sheet.headed or labels else f"{numbers.width:,} columns"
    notes = [f"Measured {used} in {sheet.height():,} rows.", *sheet.notes]
    return Points(values, numbers.columns, places, notes)


def _is_header(rows: Sequence[Row]) -> bool:
    """Words above numbers are a header. Numbers above numbers are data, unless they look like names."""
    first, places = rows[0], numeric_places(rows)
    if not places:
        return any(map(is_word, first.cells))
    tops = [first.cells[place] for place in places]
    numbers = list(filter(is_numeral, tops))
    if not numbers:
        return any(map(is_word, tops))
    if _are_column_numbers(numbers) and not first.cells[0]:
        return True
    second = [rows[1].cells[place] for place in places if place < len(rows[1].cells)]
    stands_out = not _count_up(second) and (len(numbers) > 2 or "." in "".join(second))
    if _are_column_numbers(numbers) and stands_out:
        raise ValueError(undecided(first.line, f"may number the columns ({listed(numbers, 3)})"))
    if words := list(filter(is_word, tops)):
        raise ValueError(undecided(first.line, f"has both numbers and {words[0]!r} above numbers"))
    return False


def _count_up(cells: Sequence[str]) -> bool:
    return all(map(str.isdecimal, cells)) and all(int(b) == int(a) + 1 for a, b in pairwise(cells))


def _are_column_numbers(cells: Sequence[str]) -> bool:
    """Whether `cells` count from 0, as pandas heads unnamed columns, or run through years."""
    return len(cells) > 1 and _count_up(cells) and not 0 < int(cells[0]) < _FIRST_YEAR


def _measured(sheet: Sheet, options: Options) -> tuple[pl.DataFrame, list[str]]:
    """The measured columns, and the names of those that label the rows."""
    names = sheet.choose(options)
    plain = numerals.plain_numbers(sheet, names)
    words = set() if options.columns else numerals.word_columns(sheet, plain)
    if len(words) == len(names):
        raise ValueError(f"{sheet.name}: no column of numbers is left among {listed(sheet.cells.columns)}")
    numbers = numerals.read_numbers(sheet, plain.drop(words), options)
    labels = [name for name in names if name in words]
    if not options.columns and (sheet.layout or sheet.headed):  # A bare array has no index.
        indexes = numerals.index_columns(sheet, numbers)
        if len(indexes) < numbers.width:
            numbers, labels = numbers.drop(indexes), labels + indexes
    if labels:
        sheet.notes.append(f"Not measured, since they label the rows: {listed(labels)}.")
    return numbers, sheet.named("--labels", options.labels) or labels[:1]


def _refuse_split_decimals(sheet: Sheet, options: Options) -> None:
    """Refuse one heading above pairs of digits: so a spreadsheet saves one column with decimal commas."""
    layout = sheet.layout
    if not layout or layout.headed or not layout.titled or layout.separator != "," or options.separator:
        return
    fractions = sheet.tally(sheet.cells.select(pl.all().str.contains(".", literal=True)))
    if len(fractions) == 2 and not any(fractions.values()):
        raise ValueError(
            f"{sheet.name}: line {layout.first.line} may hold one number with a decimal comma, or two "
            "numbers. Pass --separator ';' for one, or --separator , for two"
        )


def _refuse_totals(sheet: Sheet, numbers: pl.DataFrame) -> None:
    """Refuse a last row that sums the others: it would always be the first outlier."""
    ends = sheet.ranks.allgather([(sheet.where(-1), numbers.row(-1))] if numbers.height else [])
    where, last = [end for some in ends for end in some][-1]
    others = sheet.ranks.sum(np.array(numbers.sum().row(0))) - last
    if sheet.height() > _LEAST_TOTALLED and np.abs(last).sum() > 0 and np.allclose(others, last, 1e-4, 0):
        raise ValueError(
            f"{where} is the sum of the rows above it. "
            "Pass --footer 1 to leave it out, or --footer 0 to keep it"
        )


def _refuse_mixed_units(sheet: Sheet, names: Sequence[str], values: Floats) -> None:
    _, spreads = _by_column(_standard, values, sheet.ranks)
    share = 1 / np.square(spreads / spreads.max()).sum() if np.count_nonzero(spreads) > 1 else 0
    if share > DOMINANT_SHARE:
        raise ValueError(
            f"{sheet.name}: the column {names[spreads.argmax()]!r} holds {share:.1%} of the variance, and "
            "would decide alone. Pass --scale none|standard|robust: none keeps the units, standard divides "
            "each column by its standard deviation, and robust by its interquartile range"
        )


def _standard(column: Floats) -> tuple[float, float]:
    """The mean and the standard deviation, free of overflow and exactly 0 for a constant."""
    low, high = column.min(), column.max()
    if low == high:
        return low, 0.0
    size = max(-low, high)
    unit = column / size
    return size * unit.mean(), size * unit.std()


def _robust(column: Floats) -> tuple[float, float]:
    """The median and the interquartile range or, where that is 0, the standard deviation."""
    low, median, high = np.quantile(column, [0.25, 0.5, 0.75])
    return median, high - low or _standard(column)[1]


def _by_column(measure: Callable[[Floats], tuple[float, float]], values: Floats, ranks: Ranks) -> Floats:
    """Each column's centre and spread. One rank measures a whole column, so shares change no digit."""
    pieces = ranks.alltoall(np.array_split(values, ranks.size, axis=1))
    mine = [measure(np.concatenate(column)) for column in zip(*(piece.T for piece in pieces), strict=True)]
    return ranks.concatenate(np.reshape(mine, (-1, 2))).T
