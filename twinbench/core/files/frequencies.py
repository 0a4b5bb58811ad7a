"""Frequency tables, which list each combination of states once, with the number of times that it occurs."""

import math
import re
from collections.abc import Collection, Sequence

import numpy as np
import polars as pl

from twinbench.core.files import numerals
from twinbench.core.files.options import Options
from twinbench.core.files.sheet import Sheet
from twinbench.core.files.source import naming, require_room

_COUNT_NAME = re.compile(
    r"(?i)n|num(ber)?|counts?|cnt|freq(uency)?|cases|size|total|weight|anzahl|count\(.*\)"
)
_MISSED_REPEATS = 2  # Single cases would repeat a combination at least so often.


def doubt_counts(sheet: Sheet, names: Sequence[str], settled: Collection[str]) -> None:
    """Ask about a column of counts, beside which no combination repeats though some should."""
    names = [name for name in names if not sheet.is_index(name)]
    rows = sheet.height()
    for name in names if len(names) > 2 else ():
        named = bool(_COUNT_NAME.fullmatch(name))
        if name in settled or not (named or name in (names[0], names[-1])):
            continue
        counts = sheet.distinct(sheet.cells[name]).cast(pl.Float64, strict=False)
        if counts.has_nulls() or not _are_counts(counts).all() or counts.len() <= (1 if named else rows / 2):
            continue
        others = sheet.only(names).drop(name)
        combinations = math.prod(sheet.distinct(column).len() for column in others)
        # Without such a name, the rows must also hold most combinations.
        crowded = rows**2 >= 2 * _MISSED_REPEATS * combinations if named else 2 * rows >= combinations
        if crowded and rows <= combinations and sheet.gathered(others).is_unique().all():
            raise ValueError(
                f"{sheet.name}: each row has a combination of its own, and {name!r} may say how often it "
                f"occurs. Pass {sheet.option('--counts', [name])} if so, or else "
                f"{sheet.option('--states', [name])} or {sheet.option('--bin', [name])} if it is a variable"
            )


def _are_counts(numbers: pl.Series) -> pl.Series:
    return (numbers.is_finite() & (numbers >= 0) & (numbers == numbers.floor())).fill_null(False)


def repeat_rows(sheet: Sheet, name: str, options: Options) -> None:
    """Repeat each row as often as the column `name` says."""
    counts = numerals.read_numbers(sheet, numerals.plain_numbers(sheet, [name]), options).to_series()
    sheet.refuse((~_are_counts(counts)).to_frame(), lambda *_: "a count is a whole number from 0")
    with sheet.ranks.checking(), naming(sheet.paths[0]):
        require_room(0, int(min(counts.sum(), numerals.EXACT_IN_FLOAT)), sheet.cells.width)
    rows = np.repeat(np.arange(counts.len()), counts.cast(pl.Int64).to_numpy())
    sheet.cells, sheet.places = sheet.cells[rows], sheet.places[rows]
    if not sheet.height():
        raise ValueError(f"{sheet.name}: every count in {name!r} is 0")
    sheet.notes.append(f"Took each row as often as {name!r} says.")
