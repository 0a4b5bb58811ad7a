"""Cells as numbers: which columns hold them, their units and decimal mark, and which cells are none."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
import polars as pl
import polars.selectors as cs

from twinbench.core.files.layout import DIGITS, NO_NUMBER, NUMERAL, is_numeral
from twinbench.core.files.options import Options
from twinbench.core.files.sheet import Sheet

EXACT_IN_FLOAT = 2**53
"""Below this, a float holds every whole number."""

_CURRENCY = r"[A-Z]{0,2}[$€£¥₹₩₽]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|kr\.?|Rs\.?"
_UNIT = r"(?:[^\W\d_]|[%‰°℃$€£¥₹₩₽/²³]){1,10}(?:[/^]\w{1,8}){0,2}\.?|[ck]?m[23]"
QUANTITY = rf"^([-+−(]?)({_CURRENCY})?\s*([-−(]?)({DIGITS})\s?((?:{_UNIT})(?: (?:{_UNIT}))?)?(\)?)$"
"""A number that may have a currency before it, in group 2, or a unit after it, in group 5."""

_OTHER = {".": ",", ",": "."}
_GROUPED = {
    mark: rf"^[-+]?[1-9]\d{{0,2}}([{other}'’\s]\d{{3}})+([{mark}]\d*)?$" for mark, other in _OTHER.items()
}
"""By decimal mark, a number with its thousands set apart."""

_IS_VALUE = ~pl.all().str.to_lowercase().is_in(NO_NUMBER)
_UNIT_OF = pl.when(pl.all().str.contains(QUANTITY)).then(pl.all().str.replace(QUANTITY, "${2}${5}"))
_SAMPLED = 2000  # Cells enough to tell a column of words from one of numbers. Every cell is checked later.
_MOST_UNITS = 3  # Whole numbers with more endings than this are labels, such as seats or addresses.
_LEAST_COUNTED = 3  # Two rows that differ by 1 are no sign of a count.


def plain_numbers(sheet: Sheet, names: Sequence[str]) -> pl.DataFrame:
    """The columns as floats, null wherever a cell is not written as a program would write a number."""
    return sheet.only(names).cast(pl.Float64, strict=False)


def word_columns(sheet: Sheet, plain: pl.DataFrame) -> set[str]:
    """The columns of `plain` in which under half of the values are numbers, with or without a unit."""
    return {
        column.name
        for column in _not_plain(sheet, plain)
        if not _mostly((values := _some_values(sheet, column)).str.contains(NUMERAL))
        and not _has_units(values)
    }


def read_numbers(sheet: Sheet, plain: pl.DataFrame, options: Options) -> pl.DataFrame:
    """The columns of `plain` as finite floats, null where missing. Any other cell is refused."""
    bare = pl.DataFrame([_without_unit(sheet, column) for column in _not_plain(sheet, plain)])
    numbers = plain
    if bare.width:
        sheet = replace(sheet, cells=sheet.cells.with_columns(bare))
        numbers = plain.with_columns(bare.cast(pl.Float64, strict=False))
    text = sheet.only(plain.columns).select(cs.string())
    mark = options.decimal or _decimal_mark(sheet, text)
    if mark == ",":
        numbers = numbers.with_columns(text.select(_ungrouped(pl.all(), mark)))
    text = _not_plain(sheet, numbers)
    numbers = numbers.with_columns(text.select(_grouped_or_not(pl.all(), mark)))

    def complaint(name: str, cell: str, line: int) -> str:
        under = f" under the decimal mark {mark!r}" if is_numeral(cell) and _OTHER[mark] in cell else ""
        return (
            f"{cell!r} is not a number{under}. Correct it, name it with --missing, pass "
            f"{sheet.dropping([line])} if the line is not data, or pass {sheet.option('--ignore', [name])}"
        )

    unread = [column & numbers[column.name].is_null() for column in text.select(_IS_VALUE)]
    sheet.refuse(pl.DataFrame(unread), complaint)
    odd = pl.DataFrame([column for column in numbers if not math.isfinite(column.sum())])
    sheet.refuse(
        odd.select(pl.all().is_infinite()),
        lambda _, cell, __: (
            f"{cell!r} is infinite. Pass --missing={cell} --drop-missing to leave out such rows"
        ),
    )
    return numbers.with_columns(odd.fill_nan(None))


def counted_from_least(sheet: Sheet, numbers: pl.DataFrame) -> pl.DataFrame:
    """`numbers`, with each column of integers that floats would round shifted to 0. Distances stay."""
    for name in compress(numbers.columns, np.abs(sheet.extremes(numbers)).min(axis=0) >= EXACT_IN_FLOAT):
        exact = sheet.cells[name].cast(pl.String).cast(pl.Int128, strict=False)
        if not sheet.any((exact.is_null() & numbers[name].is_not_null()).to_frame()):
            least = sheet.gathered(exact.to_frame().min()).min().to_series()
            numbers = numbers.with_columns((exact - least).cast(pl.Float64))
            sheet.notes.append(f"Subtracted {least.item()} from {name!r}, to keep its last digits.")
    return numbers


def index_columns(sheet: Sheet, numbers: pl.DataFrame, *, repeats: bool = False) -> list[str]:
    """The columns that count the rows, or are headed as an index and whole, and distinct unless `repeats`."""
    top = sheet.top(numbers, _LEAST_COUNTED).to_numpy()
    starts_counting = (np.diff(top, axis=0) == 1).sum(axis=0) == _LEAST_COUNTED - 1
    found = []
    for column, first, counting in zip(numbers, top[0], starts_counting, strict=True):
        if sheet.is_index(column.name):
            values = sheet.distinct(column)
            may_repeat = repeats and column.name.lower() != "index"  # That may be a measurement's name.
            is_index = (may_repeat or values.len() == sheet.height()) and (values == values.floor()).all()
        elif counting and first.is_integer():
            is_index = all(sheet.ranks.allgather((column - sheet.places["row"]).eq_missing(first).all()))
        else:
            continue
        if is_index:
            found.append(column.name)
    return found


def _not_plain(sheet: Sheet, numbers: pl.DataFrame) -> pl.DataFrame:
    """The cells of the columns in which, on some rank, `numbers` has none for a cell that is filled."""
    mine = [column.name for column in numbers if column.null_count() > sheet.cells[column.name].null_count()]
    return sheet.only(sorted({name for some in sheet.ranks.allgather(mine) for name in some}))


def _some_values(sheet: Sheet, column: pl.Series) -> pl.Series:
    """Cells from all down the column that are not missing, the same on every rank."""
    values = sheet.gathered(sheet.sample(column.to_frame(), _SAMPLED).filter(_IS_VALUE))
    if values.is_empty():  # The sample may miss the few values of a sparse column.
        values = sheet.top(column.to_frame().filter(_IS_VALUE), _SAMPLED)
    return values.to_series()


def _mostly(marks: pl.Series) -> bool:
    return 2 * marks.sum() >= max(marks.len(), 1)


def _has_units(values: pl.Series) -> bool:
    """Whether most of `values` are numbers with a unit."""
    units = values.to_frame().select(_UNIT_OF).to_series()
    if not _mostly(units != ""):
        return False
    return units.drop_nulls().n_unique() <= _MOST_UNITS or _mostly(values.str.contains(r"\d[.,]\d"))


def _without_unit(sheet: Sheet, column: pl.Series) -> pl.Series:
    """`column` without its currency or unit. A second unit is refused, since none is converted."""
    values = _some_values(sheet, column)
    if not _has_units(values):
        return column
    units = values.to_frame().select(_UNIT_OF).to_series()
    unit = units.filter(units != "").mode().sort()[0]
    sheet.refuse(
        column.to_frame().select((unit != _UNIT_OF) & (pl.all() != "0")),
        lambda name, cell, _: (
            f"{cell!r} is not in {unit!r}, as the others are. "
            f"Give them one unit, or pass {sheet.option('--labels', [name])} if they are no measurements"
        ),
    )
    sheet.notes.append(f"Read {column.name!r} as written, in {unit!r}.")
    return column.str.replace(QUANTITY, "${1}${3}${4}${6}")


def _decimal_mark(sheet: Sheet, text: pl.DataFrame) -> str:
    """The mark that the numbers settle: ``1,5`` and ``1.234,5`` do so, and ``1,234`` and ``1.234`` do not."""
    if not text.width:
        return "."
    for part in sheet.top(text, _SAMPLED // text.width + 1), text:
        cells = pl.concat(part.get_columns(), rechunk=True)
        marked = cells.filter(cells.str.contains_any(list(_OTHER))).to_frame()
        point, comma = (_grouped_or_not(pl.all(), mark).is_not_null() for mark in _OTHER)
        settling = sheet.tally(marked.select(points=point & ~comma, commas=comma & ~point))
        if any(settling.values()):
            return "," if settling["commas"] > settling["points"] else "."
    if sheet.any(marked.select(point)):
        _refuse_thousands_or_decimals(sheet, text)
    return "."


def _refuse_thousands_or_decimals(sheet: Sheet, text: pl.DataFrame) -> None:
    """Refuse ``1,234``. So too ``1.234`` between semicolons, or beside ``987`` except between commas."""
    separator = sheet.layout.separator if sheet.layout else ""
    whole = sheet.tally(text.select(pl.all().str.contains(r"^-?\d+$")))
    doubtful = []
    for column in text:
        points_too = separator == ";" or (whole[column.name] and separator not in ("", ","))
        doubtful.append(column.str.contains(rf"\d{'[.,]' if points_too else ','}\d{{3}}\)?$"))

    def complaint(_: str, cell: str, __: int) -> str:
        noun, mark = ("comma", ",") if "," in cell else ("point", ".")
        return (
            f"the {noun} in {cell!r} may mark decimals or thousands. "
            f"Pass --decimal {mark} for the first or --decimal {_OTHER[mark]} for the second"
        )

    sheet.refuse(pl.DataFrame(doubtful), complaint)


def _ungrouped(text: pl.Expr, mark: str) -> pl.Expr:
    """`text` as a number with the decimal `mark` and no other."""
    usual = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    return pl.when(~text.str.contains(_OTHER[mark], literal=True)).then(usual)


def _grouped_or_not(text: pl.Expr, mark: str) -> pl.Expr:
    """The same, but slower: thousands may be set apart, and a minus be a typographer's or an accountant's."""
    text = text.str.replace(r"^−(.*)$|^\((.*)\)$", "-${1}${2}").str.replace(r"[dD]([-+]\d+)$", "e${1}")
    closed = text.str.replace_all(rf"[{_OTHER[mark]}'’\s]", "")
    return _ungrouped(pl.when(text.str.contains(_GROUPED[mark])).then(closed).otherwise(text), mark)
