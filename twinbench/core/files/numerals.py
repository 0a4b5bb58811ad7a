"""Cells as numbers: which columns hold them, what their decimal mark is, and which cells are not numbers."""

import math
from collections.abc import Sequence

import numpy as np
import polars as pl
import polars.selectors as cs

from twinbench.core.files.layout import NO_NUMBER, NUMERAL
from twinbench.core.files.options import Options
from twinbench.core.files.sheet import Sheet

_OTHER = {".": ",", ",": "."}
_GROUPED = {
    mark: rf"^[-+]?[1-9]\d{{0,2}}([{other}'\s]\d{{3}})+([{mark}]\d*)?$" for mark, other in _OTHER.items()
}
"""By decimal mark, a number with its thousands set apart."""

_IS_NUMERAL = pl.all().str.contains(NUMERAL)
_IS_VALUE = ~pl.all().str.to_lowercase().is_in(NO_NUMBER)
_SAMPLED = 2000  # Rows enough to tell a column of words from one of numbers. Every cell is checked later.
_LEAST_COUNTED = 3  # Two rows that differ by 1 are no sign of a count.


def plain_numbers(sheet: Sheet, names: Sequence[str]) -> pl.DataFrame:
    """The columns as floats, null wherever a cell is not written as a program would write a number."""
    return sheet.only(names).cast(pl.Float64, strict=False)


def word_columns(sheet: Sheet, plain: pl.DataFrame) -> set[str]:
    """The columns of `plain` in which under half of the values, all down the file, look like numbers."""
    words = set()
    for column in _not_plain(sheet, plain):
        sample = column.filter(sheet.places["row"] % (sheet.height() // _SAMPLED + 1) == 0)
        for cells in (sample, column):  # The sample may miss the few values of a sparse column.
            counts = sheet.tally(cells.to_frame().select(numerals=_IS_NUMERAL, values=_IS_VALUE))
            if counts["values"]:
                break
        if 2 * counts["numerals"] < max(counts["values"], 1):
            words.add(column.name)
    return words


def read_numbers(sheet: Sheet, plain: pl.DataFrame, options: Options) -> pl.DataFrame:
    """The columns of `plain` as finite floats, null where missing. Any other cell is refused."""
    numbers = plain
    if options.decimal == "," or _not_plain(sheet, plain).width:
        text = sheet.only(plain.columns).select(cs.string())
        mark = options.decimal or _decimal_mark(sheet, text)
        if mark == ",":
            numbers = numbers.with_columns(text.select(_ungrouped(pl.all(), mark)))
        text = _not_plain(sheet, numbers)
        numbers = numbers.with_columns(text.select(_grouped_or_not(pl.all(), mark)))
        sheet.refuse(
            pl.DataFrame([column & numbers[column.name].is_null() for column in text.select(_IS_VALUE)]),
            lambda name, cell: (
                f"{cell!r} is not a number. Correct it, name it with --missing, pass --skip or --footer "
                f"if the line is no data, or pass --ignore {name!r}"
            ),
        )
    odd = pl.DataFrame([column for column in numbers if not math.isfinite(column.sum())])
    sheet.refuse(odd.select(pl.all().is_infinite()), lambda _, cell: f"{cell!r} is infinite")
    return numbers.with_columns(odd.fill_nan(None))


def index_columns(sheet: Sheet, numbers: pl.DataFrame) -> list[str]:
    """The columns that count the rows, or are headed as an index and have no fraction and no repeat."""
    top = sheet.top(numbers, _LEAST_COUNTED).to_numpy()
    starts_counting = (np.diff(top, axis=0) == 1).sum(axis=0) == _LEAST_COUNTED - 1
    found = []
    for column, first, counting in zip(numbers, top[0], starts_counting, strict=True):
        if sheet.is_index(column.name):
            values = sheet.distinct(column)
            is_index = values.len() == sheet.height() and (values == values.floor()).all()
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


def _decimal_mark(sheet: Sheet, text: pl.DataFrame) -> str:
    """A comma if the numbers allow no other reading; a point if none of them has a comma."""
    has_comma = pl.all().str.contains(",", literal=True)
    if not sheet.any(text.select(has_comma)):
        return "."
    decisive = has_comma & ~pl.all().str.contains(_GROUPED["."])
    decided = any(sheet.any(part.select(decisive)) for part in (text.head(_SAMPLED), text))
    if decided and not sheet.any(text.select(pl.all().str.contains(".", literal=True))):
        return ","
    sheet.refuse(
        text.select(has_comma & _IS_NUMERAL),
        lambda _, cell: (
            f"the comma in {cell!r} may mark decimals or thousands. "
            "Pass --decimal , for the first or --decimal . for the second"
        ),
    )
    return "."


def _ungrouped(text: pl.Expr, mark: str) -> pl.Expr:
    """`text` as a number with the decimal `mark` and no other."""
    usual = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    return pl.when(~text.str.contains(_OTHER[mark], literal=True)).then(usual)


def _grouped_or_not(text: pl.Expr, mark: str) -> pl.Expr:
    """The same, but its thousands may be set apart, and its sign may be a typographer's. This is slower."""
    text = text.str.replace("−", "-", literal=True)
    closed = text.str.replace_all(rf"[{_OTHER[mark]}'\s]", "")
    return _ungrouped(pl.when(text.str.contains(_GROUPED[mark])).then(closed).otherwise(text), mark)
