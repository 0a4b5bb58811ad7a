"""Tells a header from a row of data, above points and above states. Where both fit, it asks."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import polars as pl

from twinbench.core.arrays import Floats
from twinbench.core.files.layout import Row, is_numeral, is_word, numeric_places, undecided
from twinbench.core.files.numerals import QUANTITY
from twinbench.core.files.options import Options
from twinbench.core.files.sheet import Sheet
from twinbench.core.files.source import listed
from twinbench.core.files.totals import SUMMARY

_YEARS = 1800, 2100
_LEAST_BELOW = 5  # Fewer rows say nothing of a column's range.
_FRACTIONAL_SHARE = 0.8  # Of numbers with one decimal, nine in ten have a fraction.
_ROWS_PER_STATE = 5  # With this many, a row of values that never recur is no accident.
_LONE_SHARE = 2 / 3  # Of the columns. One or two cells of a second header may happen to be states.
_HEADER_REACH = 10  # Rows in which a header may lie below details of the export.
_FOOTER_REACH = 3
_COMPARED = 500  # Rows at each end of a file among which a state must recur.


def heads_numbers(rows: Sequence[Row]) -> bool:
    """Words above numbers are a header. Numbers above numbers are data, unless they look like names."""
    rows = _without_units(rows)
    first, places = rows[0], numeric_places(rows)
    if not places:
        return any(map(is_word, first.cells))
    tops = [first.cells[place] for place in places]
    numbers = list(filter(is_numeral, tops))
    if not numbers:
        return any(map(is_word, tops))
    if _count_from_zero(numbers) and not first.cells[0]:
        return True
    second = [rows[1].cells[place] for place in places if place < len(rows[1].cells)]
    stands_out = not _count_up(second) and (len(numbers) > 2 or "." in "".join(second))
    places = [place for place in places if is_numeral(first.cells[place])]
    if (_count_from_zero(numbers) and stands_out) or _is_an_axis(_values(rows, places)):
        raise ValueError(undecided(first.line, f"may number the columns ({listed(numbers, 3)})"))
    if words := list(filter(is_word, tops)):
        raise ValueError(undecided(first.line, f"has both numbers and {words[0]!r} above numbers"))
    return False


def _without_units(rows: Sequence[Row]) -> list[Row]:
    """`rows` without units in the columns whose last cell has one. Above numbers, ``400nm`` is a name."""
    quantity = re.compile(QUANTITY)
    found = map(quantity.match, rows[-1].cells if len(rows) > 1 else ())
    places = {place for place, match in enumerate(found) if match and (match[2] or match[5])}

    def bare(place: int, cell: str) -> str:
        return quantity.sub(r"\4", cell) if place in places else cell

    return [
        row._replace(cells=[bare(*each) for each in enumerate(row.cells)]) if places else row for row in rows
    ]


def _count_up(cells: Sequence[str]) -> bool:
    return all(map(str.isdecimal, cells)) and all(int(b) == int(a) + 1 for a, b in pairwise(cells))


def _count_from_zero(cells: Sequence[str]) -> bool:
    """So pandas heads columns that have no names."""
    return len(cells) > 1 and cells[0] == "0" and _count_up(cells)


def _values(rows: Sequence[Row], places: Sequence[int]) -> Floats:
    """The cells at `places` as numbers, near enough to compare rows by."""
    cells = [row.cells[place] if place < len(row.cells) else None for row in rows for place in places]
    text = pl.Series(cells, dtype=pl.String).str.replace(",", ".", literal=True)
    return text.cast(pl.Float64, strict=False).to_numpy().reshape(len(rows), -1)


def _is_an_axis(values: Floats) -> bool:
    """Whether the first row runs through years, wavelengths or the like, as the rows below it do not."""
    top, below = values[0], values[1:]
    with np.errstate(all="ignore"):
        steps = np.diff(values, axis=1)
        in_order = np.all(steps > 0, axis=1) | np.all(steps < 0, axis=1)
        years = np.all((values >= _YEARS[0]) & (values <= _YEARS[1]) & (values % 1 == 0), axis=1)
        outside = ~(below <= top).any(axis=0) | ~(below >= top).any(axis=0)
        if years[0] and 2 * years[1:].sum() < len(below):
            return bool((len(top) > 1 and in_order[0]) or outside.all())
        if len(set(top)) < max(2, len(top)) or len(below) < _LEAST_BELOW:
            return False
        whole_above_fractions = (top % 1 == 0) & ((below % 1 > 0).mean(axis=0) > _FRACTIONAL_SHARE)
        if whole_above_fractions.all() and (len(top) > 2 or outside.all() or top.tolist() == [1, 2]):
            return True
        if len(top) < 3 or not in_order[0] or 2 * in_order[1:].sum() > len(below):
            return False
        return bool(outside.all() or (np.allclose(steps[0], steps[0, 0]) and outside.mean() >= 0.5))


def heads_states(rows: Sequence[Row]) -> bool:
    """A header, unless half of its cells recur below it, or are numbers in no order above numbers."""
    first = rows[0].cells
    places = [place for place in numeric_places(rows) if is_numeral(first[place])]
    with np.errstate(invalid="ignore"):
        rising = len(places) > 2 and (np.diff(_values(rows[:1], places)) > 0).all()
    like_data = set() if rising and all(first[place].isdecimal() for place in places) else set(places)
    for row in rows[1:]:
        like_data |= {
            place for place, (a, b) in enumerate(zip(first, row.cells, strict=False)) if a and a == b
        }
    return 2 * len(like_data) < sum(map(bool, first))


def heads_variables(rows: Sequence[Row]) -> bool:
    """The same for a table that may hold measurements, below an axis such as wavelengths."""
    return heads_states(rows) or (has_fraction(rows[0]) and heads_numbers(rows))


def has_fraction(row: Row) -> bool:
    """Whether a cell is a number with decimals, as few names and states are."""
    return any(is_numeral(cell) and re.search(r"[.,]\d", cell) for cell in row.cells)


def doubt_first_states(sheet: Sheet, names: Sequence[str], options: Options) -> None:
    """Ask about a first row that is no header by its look, or half of whose names are states far below."""
    if sheet.layout and options.header is None:
        recurring = sheet.tally(pl.DataFrame([sheet.cells[name] == name for name in names]))
        if not sheet.layout.headed or 2 * sum(map(bool, recurring.values())) >= len(names) > 0:
            doubt = "recurs in the columns below it, or looks like their values"
            raise ValueError(f"{sheet.name}: {undecided(sheet.layout.first.line, doubt)}")


def doubt_lone_rows(sheet: Sheet, names: Sequence[str], options: Options) -> None:
    """Ask about early and late rows whose states occur nowhere else: a second header, units or totals."""
    if not sheet.layout or options.skip == 0 or len(names) < 2:
        return
    cells, places = (_ends_of_first_file(sheet, frame) for frame in (sheet.only(names), sheet.places))
    few = [column for column in cells if _ROWS_PER_STATE * column.n_unique() <= cells.height]
    lone = pl.DataFrame(few).select(pl.all().is_unique() & pl.all().is_not_null()).to_numpy().sum(axis=1)
    rows = np.flatnonzero(lone >= max(2, _LONE_SHARE * len(few)))
    # Two rare states in one row prove little, unless it stands first or is called a total.
    early = [row for row in rows.tolist() if row < (_HEADER_REACH if lone[row] > 2 else _FOOTER_REACH)]
    late = [
        row
        for row in rows[rows >= cells.height - _FOOTER_REACH].tolist()
        if lone[row] > 2 or re.match(SUMMARY, str(cells[row, 0]))
    ]
    otherwise = ""
    if early and len(set(filter(is_word, map(str, cells.row(early[-1]))))) == cells.width:
        line = places["line"][early[-1]]
        otherwise = f"; or --skip {line - 1} if line {line} is the header"
    sheet.doubt_rows(
        places[sorted({*early, *late})], options, "has states none of which occurs again", otherwise
    )


def _ends_of_first_file(sheet: Sheet, frame: pl.DataFrame) -> pl.DataFrame:
    def ends(rows: pl.DataFrame) -> pl.DataFrame:
        return pl.concat([rows.head(_COMPARED), rows[_COMPARED:].tail(_COMPARED)])

    return ends(sheet.gathered(ends(frame.head(int((sheet.places["file"] == 0).sum())))))
