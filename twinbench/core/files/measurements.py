"""A table of measurements for learning a Gaussian network: each column of a sheet as floats."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from twinbench.core.arrays import Floats
from twinbench.core.bayesnet.measurements import MOST_NUMBERED_STATES
from twinbench.core.files import numerals
from twinbench.core.files.frequencies import repeat_rows
from twinbench.core.files.missing_marks import doubt_missing_marks
from twinbench.core.files.options import Options
from twinbench.core.files.sheet import Sheet
from twinbench.core.files.source import listed
from twinbench.core.files.totals import doubt_last_row, doubt_totals

if TYPE_CHECKING:
    import pandas as pd

_FIRST_ROWS = 200  # Nearly every column of measurements shows its many values this early.


@dataclass(frozen=True)
class MeasuredTable:
    """This rank's rows, ``[rows, variables]``. The names are the same on every rank."""

    values: Floats
    names: list[str]
    notes: list[str]

    def to_pandas(self) -> "pd.DataFrame":
        """The rows as a DataFrame of floats."""
        import pandas as pd

        return pd.DataFrame(self.values, columns=self.names, copy=False)


def evidently_measured(sheet: Sheet, names: Sequence[str]) -> list[str]:
    """The columns of plain numbers whose first rows show fractions and many values.

    To find these first spares collecting all the values of each.
    """
    names = [name for name in names if not sheet.is_index(name)]
    if not names:
        return []
    top = np.sort(sheet.top(sheet.only(names), _FIRST_ROWS).cast(pl.Float64, strict=False).to_numpy(), axis=0)
    many = (top[1:] > top[:-1]).sum(axis=0) >= MOST_NUMBERED_STATES
    plain = numerals.plain_numbers(sheet, list(compress(names, many & (top > np.floor(top)).any(axis=0))))
    words = numerals.word_columns(sheet, plain)
    return [name for name in plain.columns if name not in words]


def read_measurements(sheet: Sheet, names: list[str], counts: str | None, options: Options) -> MeasuredTable:
    """The columns `names` as floats, with each row as often as the column `counts` says."""
    numbers = numerals.read_numbers(sheet, numerals.plain_numbers(sheet, names), options)
    doubt_missing_marks(sheet, numbers, options)
    doubt_totals(sheet, numbers, options)
    doubt_last_row(sheet, numbers, options)
    sheet.cells = sheet.cells.with_columns(numbers)
    sheet.complete_rows(numbers.select(pl.all().is_null()), options)
    if counts:
        repeat_rows(sheet, counts, options)
    used = f"Used the measurements {listed(names)} in {sheet.height():,} rows."
    return MeasuredTable(sheet.cells[names].to_numpy(), names, [used, *sheet.notes])
