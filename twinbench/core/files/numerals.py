"""Cells as numbers: which columns hold them, what their decimal mark is, and which cells are not numbers."""

from collections.abc import Sequence

import polars as pl
import polars.selectors as cs

from twinbench.core.files.layout import NO_NUMBER, NUMERAL
from twinbench.core.files.options import Options
from twinbench.core.files.sheet import Sheet

_LEAST_COUNTED = 3  # Two rows that differ by 1 are no sign of a count.


def plain_numbers(sheet: Sheet, names: Sequence[str]) -> pl.DataFrame:
    """The columns as floats, null wherever a cell is not written as a program would write a number."""
    return pl.DataFrame([sheet.cells[name] for name in names]).cast(pl.Float64, strict=False)


def numeric_columns(sheet: Sheet, plain: pl.DataFrame) -> list[str]:
    """The columns of `plain` in which at least half of the values look like numbers."""
    doubtful = _not_plain(sheet, plain)
    cells = pl.DataFrame([sheet.cells[name] for name in doubtful])
    numerals = sheet.tally(cells.select(pl.all().str.contains(NUMERAL)))
    values = sheet.tally(cells.select(~pl.all().str.to_lowercase().is_in(NO_NUMBER)))
    words = {name for name in doubtful if 2 * numerals[name] < max(values[name], 1)}
    return [name for name in plain.columns if name not in words]


def read_numbers(sheet: Sheet, plain: pl.DataFrame, options: Options) -> pl.DataFrame:
    """The columns of `plain` as finite floats, null where missing. Any other cell is refused."""
    cells = sheet.cells[plain.columns]
    numbers = plain
    if options.decimal or _not_plain(sheet, plain):
        mark = options.decimal or _decimal_mark(sheet, cells.select(cs.string()))
        numbers = cells.with_columns(_with_point(cs.string(), mark)).cast(pl.Float64, strict=False)
        words = cells.select(~cs.string().str.to_lowercase().is_in(NO_NUMBER))
        sheet.refuse(
            pl.DataFrame([column & numbers[column.name].is_null() for column in words]),
            lambda name, cell: (
                f"{cell!r} is not a number. Correct it, name it with --missing, pass --skip or --footer "
                f"if the line is no data, or pass --ignore {name!r}"
            ),
        )
    sheet.refuse(numbers.select(pl.all().is_infinite()), lambda _, cell: f"{cell!r} is infinite")
    return numbers.fill_nan(None)


def only_labels_rows(sheet: Sheet, numbers: pl.Series) -> bool:
    """Whether the column counts the rows, or is headed as an index and has no fraction and no repeat."""
    if sheet.is_index(numbers.name):
        values = sheet.distinct(numbers)
        return values.len() == sheet.height() and bool((values == values.floor()).all())
    starts = (numbers[:_LEAST_COUNTED] - sheet.places["row"][:_LEAST_COUNTED]).unique().to_list()
    offsets = {offset for some in sheet.ranks.allgather(starts) for offset in some}
    if len(offsets) > 1 or None in offsets or sheet.height() < _LEAST_COUNTED:
        return False
    offset = offsets.pop()
    counted = (numbers - sheet.places["row"]).eq_missing(offset).all()
    return all(sheet.ranks.allgather(counted)) and bool(offset.is_integer())


def _not_plain(sheet: Sheet, plain: pl.DataFrame) -> list[str]:
    """The columns in which some rank has a filled cell that is no plain number."""
    mine = [column.name for column in plain if column.null_count() > sheet.cells[column.name].null_count()]
    anywhere = {name for some in sheet.ranks.allgather(mine) for name in some}
    return [name for name in plain.columns if name in anywhere]


def _grouped(mark: str) -> str:
    """The pattern of a number with its thousands set apart, if `mark` is the decimal mark."""
    return rf"^[-+]?[1-9]\d{{0,2}}([{',' if mark == '.' else '.'}'\s]\d{{3}})+([{mark}]\d*)?$"


def _decimal_mark(sheet: Sheet, text: pl.DataFrame) -> str:
    """A comma if the numbers allow no other reading; a point if none of them has a comma."""
    commas = text.select(pl.all().str.contains(",", literal=True) & pl.all().str.contains(NUMERAL))
    if not sheet.any(commas):
        return "."
    points = text.select(pl.all().str.contains(".", literal=True))
    decisive = text.select(pl.all().str.contains(",") & ~pl.all().str.contains(_grouped(".")))
    if sheet.any(points) or not sheet.any(decisive):
        sheet.refuse(
            commas,
            lambda _, cell: (
                f"the comma in {cell!r} may mark decimals or thousands. "
                "Pass --decimal , for the first or --decimal . for the second"
            ),
        )
    return ","


def _with_point(text: pl.Expr, mark: str) -> pl.Expr:
    """`text` with a decimal point and its thousands closed up; null if it has the other mark elsewhere."""
    other = "," if mark == "." else "."
    closed = pl.when(text.str.contains(_grouped(mark))).then(text.str.replace_all(rf"[{other}'\s]", ""))
    closed = closed.when(~text.str.contains(other, literal=True)).then(text)
    return closed.str.replace_many([",", "−"], [".", "-"])
