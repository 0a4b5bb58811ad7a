"""Finds rows of totals. Left in, one would be the first outlier, or an edge."""

import numpy as np
import polars as pl
import polars.selectors as cs

from twinbench.core.files.options import Options
from twinbench.core.files.sheet import Sheet

SUMMARY = (
    r"(?i)^((grand|sub)[ -]?)?(totals?|totale|totaal|sum|summe|somme|gesamt|insgesamt|итого|合计|合計"
    r"|average|mean|median)\s?(:|\(.*\))?$"
)
_LEAST_TOTALLED = 5  # Among fewer rows, one may be the sum of the others by chance.
_ROUNDING = 0.01  # A total is often taken before its terms are rounded, or leaves out a few of them.
_EXACTLY = 1e-4
_COLUMNS_PER_SUM = 20  # A last row may sum a few of its columns, and average the others.
_OUTSIZE = 2  # A sum that is not this many times the largest of its terms may be one of them.


def doubt_totals(sheet: Sheet, numbers: pl.DataFrame, options: Options, *, summable: bool = True) -> None:
    """Ask about rows that are labelled as a total or a mean, or that sum `summable` numbers."""
    if not sheet.layout or sheet.height() <= _LEAST_TOTALLED:
        return
    last = sheet.gathered(sheet.places.tail(1)).tail(1)
    at_end = sheet.places["row"] == last["row"].item()
    marks = _labelled(sheet, numbers)
    if summable:
        marks |= _sums(sheet, numbers, at_end)
    places = sheet.gathered(sheet.places.filter(marks if options.footer != 0 else marks & ~at_end))
    footer = "; --footer 1 leaves it out too" if places.equals(last) and not options.footer else ""
    sheet.doubt_rows(places, options, "is the sum or the mean of other rows, or is labelled so", footer)


def _labelled(sheet: Sheet, numbers: pl.DataFrame) -> pl.Series:
    """The rows whose first label says so, unless so many do that it is a category."""
    labels = sheet.cells.drop(numbers.columns).select(cs.string())
    marks = pl.repeat(False, numbers.height, eager=True)
    if labels.width:
        found = labels.to_series().str.contains(SUMMARY).fill_null(False)
        if _LEAST_TOTALLED * sum(sheet.tally(found.to_frame()).values()) <= sheet.height():
            marks = found
    return marks


def _sums(sheet: Sheet, numbers: pl.DataFrame, at_end: pl.Series) -> pl.Series:
    """The rows that dwarf and sum the others in half of the columns. Of the last row, less is asked."""
    sums = sheet.ranks.sum(np.array([column.sum() for column in numbers], np.float64))
    last = np.array(sheet.gathered(numbers.tail(1)).row(-1), np.float64)
    marks = at_end & bool(np.abs(last).sum() > 0 and np.allclose(sums - last, last, _EXACTLY, 0))
    largest = sheet.extremes(numbers)[1]
    votes = pl.zeros(numbers.height, pl.Int64, eager=True)
    for place in np.flatnonzero(np.isclose(sums - largest, largest, _ROUNDING, 0) & (largest > 0)):
        outsize = (_OUTSIZE * numbers.to_series(int(place)).abs() >= largest[place]).fill_null(False)
        if sum(sheet.tally(outsize.to_frame()).values()) == 1:
            votes += outsize
    needed = (numbers.width + 1) // 2
    return marks | (votes >= needed) | (at_end & (votes >= numbers.width / _COLUMNS_PER_SUM))
