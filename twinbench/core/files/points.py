"""Points for the search for outliers: the measured columns of a sheet, with the rest as labels."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from twinbench.core.arrays import Floats, Ints
from twinbench.core.files import numerals
from twinbench.core.files.column_statistics import robust, standard
from twinbench.core.files.headers import heads_numbers
from twinbench.core.files.layout import HEAD_ROWS
from twinbench.core.files.loading import doubt_transposed, open_sources, read_sheet
from twinbench.core.files.missing_marks import doubt_missing_marks
from twinbench.core.files.options import Options
from twinbench.core.files.sheet import Sheet
from twinbench.core.files.source import listed
from twinbench.core.files.totals import doubt_last_row, doubt_totals
from twinbench.core.ranks import Ranks

DOMINANT_SHARE = 0.95
"""A column with more of the variance than this decides the distances alone."""

_JOINED = pl.concat_str(pl.all().cast(pl.String), separator=", ", ignore_nulls=True)
_CLASS_NAME = re.compile(
    r"(?i)(is|true|ground)?[ _.]?(anomaly|anomalous|outlier|fraud|attack|class|label|target|truth)"
    r"[ _.]?(label|flag)?s?"
)
_TIME_NAME = re.compile(r"(?i)(unix[ _]?)?(time[ _]?stamp|date|date[ _]?time)|unix[ _]?time")
_SERIAL_NAME = re.compile(r"(?i)(.*[_ .-])?(no|nr|sku|serial|subject|participant|code|key|#)\.?|.*nummer")
_MISSED_TIES = 14  # Where measurements would tie so often, they all differ less than once in a million times.
_MOST_CLASSES = 30
_MOST_UNNAMED_CLASSES = 10
_RARE_SHARE = 0.25  # Known outliers are rarer than this. An even split is a property, such as a sex.
_LEAST_FLAGGED = 20  # Among fewer rows, a measurement may well have two values.


@dataclass(frozen=True)
class Points:
    """This rank's points, and where each came from."""

    values: Floats
    columns: list[str]
    places: pl.DataFrame
    """For each point its data ``row`` from 0 and, where they exist, its ``file``, ``line`` and ``label``."""
    notes: list[str]

    def gather(self, points: Ints, ranks: Ranks) -> Floats:
        """The values of the rising `points`, which are numbered through the ranks."""
        mine = points - ranks.counts(len(self.values))[: ranks.rank].sum()
        return ranks.concatenate(self.values[mine[(mine >= 0) & (mine < len(self.values))]])

    def locate(self, points: Ints, ranks: Ranks) -> pl.DataFrame:
        """The `places` of `points`, which are numbered through the ranks."""
        mine = points - sum(ranks.allgather(len(self.values))[: ranks.rank])
        held = np.flatnonzero((mine >= 0) & (mine < len(self.values)))
        return pl.concat(ranks.allgather(self.places[mine[held]]))[np.argsort(ranks.concatenate(held))]


def read_points(paths: Sequence[Path], options: Options, ranks: Ranks) -> Points:
    """This rank's share of the points in `paths`, scaled as the options say."""
    sheet = read_sheet(open_sources(paths, options, ranks), options, heads_numbers, ranks)
    doubt_transposed(sheet, options)
    if not _may_be_split_decimals(sheet, options):
        return _points(sheet, options)
    _refuse_split_decimals(sheet)
    try:
        return _points(sheet, options)
    except ValueError as error:
        raise ValueError(
            f"{error}. But if each line holds one number with a decimal comma, pass only --decimal ,"
        ) from None


def _points(sheet: Sheet, options: Options) -> Points:
    numbers, labels = _measured(sheet, options)
    doubt_missing_marks(sheet, numbers, options)
    doubt_totals(sheet, numbers, options)
    doubt_last_row(sheet, numbers, options)
    numbers = numerals.counted_from_least(sheet, numbers)

    def also() -> str:
        complaint = options.scale is None and _mixed_units(
            sheet, numbers.columns, numbers.drop_nulls().to_numpy()
        )
        return f". Also, {complaint}" if complaint else ""

    if (kept := sheet.complete_rows(numbers.select(pl.all().is_null()), options, also)) is not None:
        numbers = numbers.filter(kept)
    values = numbers.to_numpy(order="c", writable=True)
    if options.scale is None:
        if complaint := _mixed_units(sheet, numbers.columns, values):
            raise ValueError(f"{sheet.name}: {complaint}")
    elif options.scale != "none":
        centres, spreads = (standard if options.scale == "standard" else robust)(values, sheet.ranks)
        values = (values - centres) / np.where(spreads > 0, spreads, 1)
        spread = "standard deviation" if options.scale == "standard" else "interquartile range"
        otherwise = ", or by its standard deviation if that range is 0" * (options.scale == "robust")
        sheet.notes.append(f"Divided each column by its {spread}{otherwise}.")

    places = sheet.places.select("row")
    if len(sheet.paths) > 1:
        places = places.with_columns(file=pl.Series(list(map(str, sheet.paths)))[sheet.places["file"]])
    if sheet.layout:
        places = places.with_columns(sheet.places["line"])
    if labels:
        places = places.with_columns(label=sheet.cells[labels].select(_JOINED).to_series())
    used = listed(numbers.columns) if sheet.headed or labels else f"{numbers.width:,} columns"
    notes = [f"Measured {used} in {sheet.height():,} rows.", *sheet.notes]
    return Points(values, numbers.columns, places, notes)


def _measured(sheet: Sheet, options: Options) -> tuple[pl.DataFrame, list[str]]:
    """The measured columns, and the names of those that label the rows."""
    names = sheet.choose(options)
    asked = set(names if options.columns else sheet.named("--measure", options.measure))
    plain = numerals.plain_numbers(sheet, names)
    words = numerals.word_columns(sheet, plain.drop(asked, strict=False))
    words |= {name for name in names if name in sheet.labels or _TIME_NAME.fullmatch(name)} - asked
    if len(words) == len(names):
        numbered = [name for name in names if name not in numerals.word_columns(sheet, plain.select(name))]
        hint = f". Pass {sheet.option('--measure', numbered)} to measure those" if numbered else ""
        raise ValueError(
            f"{sheet.name}: no column of numbers is left among {listed(sheet.cells.columns)}{hint}"
        )
    numbers = numerals.read_numbers(sheet, plain.drop(words), options)
    labels = [name for name in names if name in words]
    if not options.columns and (sheet.layout or sheet.headed):  # A bare array has no index and no classes.
        found = numerals.index_columns(sheet, numbers, repeats=True) + _class_columns(sheet, numbers, asked)
        found = [name for name in dict.fromkeys(found) if name not in asked]
        if len(found) < numbers.width:
            numbers, labels = numbers.drop(found), labels + found
        serial = _serial_columns(sheet, numbers, asked)
        numbers, labels = numbers.drop(serial), labels + serial
        _refuse_lone_class(sheet, numbers, asked)
    if labels:
        sheet.notes.append(f"Not measured, since they label the rows: {listed(labels)}.")
    return numbers, sheet.named("--labels", options.labels) or labels[:1]


def _class_columns(sheet: Sheet, numbers: pl.DataFrame, asked: set[str]) -> list[str]:
    """The columns that are headed like ``anomaly`` or ``class``, and have a few whole numbers.

    A ``target`` may as well be measured, so it asks unless the numbers are very few and recur.
    """
    named = (sheet.distinct(column) for column in numbers if _CLASS_NAME.fullmatch(column.name))
    few = {
        each.name: each.len()
        for each in named
        if each.len() <= _MOST_CLASSES and (each == each.floor()).all()
    }
    for name, count in few.items():
        evident = count <= max(2, min(_MOST_UNNAMED_CLASSES, sheet.height() / 2))
        if not evident and name not in asked and re.search("(?i)(target|truth)s?$", name):
            raise _class_or_measurement(sheet, name, f"has {count} different whole numbers")
    return list(few)


def _class_or_measurement(sheet: Sheet, name: str, sign: str) -> ValueError:
    return ValueError(
        f"{sheet.name}: the column {name!r} {sign}, and may mark classes or known outliers. "
        f"Pass {sheet.option('--labels', [name])} if so, "
        f"or {sheet.option('--measure', [name])} if it is a measurement"
    )


def _serial_columns(sheet: Sheet, numbers: pl.DataFrame, asked: set[str]) -> list[str]:
    """The columns that number the rows in any order: whole numbers that all differ.

    They are headed like ``sample_no``, and lie too close to differ by chance. With one sign alone, it asks.
    """
    rows, signs = sheet.height(), {}
    for top in sheet.top(numbers.drop(asked, strict=False), _LEAST_FLAGGED):
        if top.n_unique() < _LEAST_FLAGGED or not (top == top.floor()).all():
            continue
        column = numbers[top.name]
        least, largest = sheet.extremes(column.to_frame()).ravel()
        named, close = bool(_SERIAL_NAME.fullmatch(top.name)), rows**2 / 2 > _MISSED_TIES * (largest - least)
        close |= largest - least + 1 == rows
        if named or (close and top.diff().drop_nulls().n_unique() > 1):  # A coordinate has even steps.
            values = sheet.distinct(column)
            if values.len() == rows and (values == values.floor()).all():
                signs[top.name] = named and close
    if len(signs) == numbers.width:
        return []
    if doubtful := [name for name, both in signs.items() if not both]:
        raise ValueError(
            f"{sheet.name}: every row has a different whole number in {listed(doubtful)}. Pass "
            f"{sheet.option('--labels', doubtful)} if that only names the row, or "
            f"{sheet.option('--measure', doubtful)} if it is a measurement"
        )
    return list(signs)


def _refuse_lone_class(sheet: Sheet, numbers: pl.DataFrame, asked: set[str]) -> None:
    """Refuse a first or last column that alone has few values."""
    if numbers.width < 2 or sheet.height() < _LEAST_FLAGGED:
        return

    def classes(column: pl.Series) -> int:
        """The number of its values if they are few and whole, and else 0."""
        if sheet.top(column.to_frame(), _LEAST_FLAGGED).drop_nulls().n_unique() > _MOST_UNNAMED_CLASSES:
            return 0
        values = sheet.distinct(column)
        few = 1 < values.len() <= _MOST_UNNAMED_CLASSES
        return values.len() if few and (values == values.floor()).all() else 0

    for name in sheet.cells.columns[-1], sheet.cells.columns[0]:
        if name in asked or name not in numbers or not (count := classes(numbers[name])):
            continue
        column = sheet.gathered(numbers[[name]]).to_series()
        share = (column == column.min()).sum() / column.len()
        flag = count == 2 and (name.lower() == "y" or min(share, 1 - share) <= _RARE_SHARE)
        in_blocks = name == sheet.cells.columns[-1] and column.is_sorted()
        # Under a name of its own, such a column is more often a measurement.
        telling = not sheet.headed or flag or in_blocks
        most = 2 if sheet.headed and flag else _MOST_UNNAMED_CLASSES
        if telling and not any(0 < classes(other) <= most for other in numbers.drop(name)):
            raise _class_or_measurement(sheet, name, f"alone has only {count} values")


def _may_be_split_decimals(sheet: Sheet, options: Options) -> bool:
    """Whether each row is two runs of digits around a comma, as one column with decimal commas is."""
    if not sheet.layout or sheet.layout.separator != "," or options.separator or sheet.cells.width != 2:
        return False
    whole, fraction = sheet.top(sheet.cells, HEAD_ROWS)
    return whole.str.contains(r"^-?(0|[1-9]\d*)$").all() and fraction.str.contains(r"^\d+$").all()


def _refuse_split_decimals(sheet: Sheet) -> None:
    """Refuse such rows under one heading, or if a second run starts with a 0 that no whole number has."""
    assert sheet.layout
    padded = sheet.any(sheet.cells[:, 1:].select(pl.all().str.contains(r"^0\d")))
    if padded or (sheet.layout.titled and not sheet.layout.headed):
        raise ValueError(
            f"{sheet.name}: line {sheet.top(sheet.places)['line'].item()} may hold one number with a decimal "
            "comma, or two numbers. Pass --separator ';' for one, or --separator , for two"
        )


def _mixed_units(sheet: Sheet, names: Sequence[str], values: Floats) -> str:
    """The complaint about a column that would decide every distance, if there is one."""
    if not sum(sheet.ranks.allgather(len(values))):
        return ""
    _, spreads = standard(values, sheet.ranks)
    share = 1 / np.square(spreads / spreads.max()).sum() if np.count_nonzero(spreads) > 1 else 0
    if share <= DOMINANT_SHARE:
        return ""
    name = names[int(spreads.argmax())]
    return (
        f"the column {name!r} holds {share:.1%} of the variance, so it would decide every distance. "
        "Pass --scale none|standard|robust: none keeps the units, standard divides each column by its "
        "standard deviation, and robust by its interquartile range. "
        f"If it is not a measurement, pass {sheet.option('--labels', [name])}"
    )
