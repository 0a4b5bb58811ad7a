"""Finds numbers such as −999 that stand for a missing value. Left in, they would be the first outliers."""

import shlex
from itertools import compress

import numpy as np
import polars as pl

from twinbench.core.files.options import Options
from twinbench.core.files.sheet import Sheet

_NINES = [999.0, 999.9, 999.99, 9999.0, 9999.9, 9999.99, 99999.0, 999999.0, 9999999.0]
_MARKS = [*_NINES, *(-nines for nines in _NINES), -99.0, -99.9, -99.99, -999.25]
"""The marks of surveys, weather records and well logs. A plain 99 is too often a measurement."""


def doubt_missing_marks(sheet: Sheet, numbers: pl.DataFrame, options: Options) -> None:
    """Ask about a mark that is further from its column's other values than they span, or alone negative."""
    numbers = numbers.drop(sheet.named("--measure", options.measure), strict=False)
    if not numbers.width:
        return
    far = []
    for name in compress(numbers.columns, np.isin(sheet.extremes(numbers), _MARKS).sum(axis=0)):
        column = numbers[name]
        marked = column.is_in(_MARKS)
        least, largest = sheet.extremes(column.filter(~marked).to_frame()).ravel()
        span = largest - least
        if span >= 0:  # It is NaN where the column has no other value.
            far.append(marked & ~column.is_between(0 if least >= 0 else least - span, largest + span))
    marks = pl.DataFrame(far)
    names = [name for name, count in sheet.tally(marks).items() if count]
    sheet.refuse(
        marks,
        lambda _, cell, __: (
            f"{cell!r} lies far from the other values, and often marks a missing one. Pass "
            f"--missing={shlex.quote(cell)} --drop-missing to leave out such rows, "
            f"or {sheet.option('--measure', names)} if it is a measurement"
        ),
    )
