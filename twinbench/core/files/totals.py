"""Finds rows of totals and other statistics. Left in, one would be the first outlier, or an edge."""

import numpy as np
import polars as pl
import polars.selectors as cs

from twinbench.core.arrays import Floats
from twinbench.core.files.options import Options
from twinbench.core.files.sheet import Sheet

SUMMARY = (
    r"(?i)^((grand|sub)[ -]?)?(totals?|totale|totaal|sum|summe|somme|gesamt|insgesamt|итого|合计|合計"
    r"|average|mean|median)\s?(:|\(.*\))?$"
)
_STATISTIC = (
    r"(?i)^(s\.?[de]\.?m?|st(an)?d(ard)?[ ._]*(dev(iation)?|err(or)?|abw(eichung)?)?|st\.? ?dev"
    r"|var(iance|ianz)?|m(in|ax)(imum)?|range|n|count|anzahl|avg"
    r"|mittel(wert)?|durchschnitt|moyenne|promedio|media)\.?\s?:?$"
)
"""Max may be a person and SD a state, so such a row's numbers must bear its label out."""
_LEAST_TOTALLED = 5  # Among fewer rows, one may be the sum of the others by chance.
_ROUNDING = 0.01  # A total is often taken before its terms are rounded, or leaves out a few of them.
_EXACTLY = 1e-4
_COLUMNS_PER_SUM = 20  # A last row may sum a few of its columns, and average the others.
_OUTSIZE = 2  # A sum that is not this many times the largest of its terms may be one of them.
_SINGLE_PRECISION = 1e-6
_COINCIDENCE = 1e-3  # A row of data may match a mean. It is questioned only if that is less likely than this.


def doubt_totals(sheet: Sheet, numbers: pl.DataFrame, options: Options, *, summable: bool = True) -> None:
    """Ask about rows that are labelled as a total or a mean, or that sum `summable` numbers."""
    if not sheet.layout or sheet.height() <= _LEAST_TOTALLED:
        return
    at_end = _at_end(sheet)
    marks = _labelled(sheet, numbers, SUMMARY)
    if summable:
        extremes = sheet.extremes(numbers)
        named = _labelled(sheet, numbers, _STATISTIC, once=True)
        if sheet.any(named.to_frame()):
            marks |= _statistics(
                sheet, numbers, named, numbers.filter(~named & ~marks), (numbers.width + 1) // 2
            )
        if _may_end_in_statistic(sheet, numbers, extremes):
            marks |= _statistics(sheet, numbers, at_end, numbers.filter(~at_end), numbers.width, named=False)
        marks |= _sums(sheet, numbers, at_end, extremes[1])
    _doubt(sheet, marks, options)


def doubt_last_row(sheet: Sheet, numbers: pl.DataFrame, options: Options) -> None:
    """Ask about a last row in which every number is the mean or the sum of those above, to its last digit.

    It is data if another row is alike, or if the numbers are so coarse that they may match by chance.
    """
    if sheet.height() <= _LEAST_TOTALLED:
        return
    last = np.array(sheet.gathered(numbers.tail(1)).row(-1), np.float64)
    sums, counts = sheet.ranks.sum(np.array([[each.sum(), each.count()] for each in numbers], np.float64)).T
    decimals = [len(np.format_float_positional(value).partition(".")[2]) for value in last]
    with np.errstate(all="ignore"):
        sums, counts = sums - last, counts - 1
        means = sums / counts
        slack = np.maximum(0.1 ** np.array(decimals), _SINGLE_PRECISION * np.abs(last))
        slack = np.maximum(slack, np.spacing(np.abs(sheet.extremes(numbers)).max(axis=0)) * counts)
        is_mean = np.abs(last - means) <= slack
        slack = np.where(
            is_mean, slack, slack * np.sqrt(counts)
        )  # A sum's terms may have been rounded since.
        if (~is_mean & (np.abs(last - sums) > slack)).any():
            return
        values = numbers.to_numpy()
        alike = sum(sheet.ranks.allgather((~(np.abs(values - last) > slack).any(axis=1)).sum()))
        squares = sheet.ranks.sum(np.nansum(np.square(values - means), axis=0))
        chances = 2 * slack / np.maximum(np.sqrt(squares / counts), np.abs(last - means))
    if alike == 1 and np.fmin(chances, 1).prod() < _COINCIDENCE:
        _doubt(sheet, _at_end(sheet), options)


def _at_end(sheet: Sheet) -> pl.Series:
    return sheet.places["row"] == int(sheet.gathered(sheet.places.tail(1))["row"][-1])


def _doubt(sheet: Sheet, marks: pl.Series, options: Options) -> None:
    places = sheet.gathered(sheet.places.filter(marks if options.footer != 0 else marks & ~_at_end(sheet)))
    last = sheet.gathered(sheet.places.tail(1)).tail(1)
    footer = "; --footer 1 leaves it out too" if places.equals(last) and not options.footer else ""
    sheet.doubt_rows(
        places, options, "is the sum, the mean or a like summary of other rows, or is labelled so", footer
    )


def _labelled(sheet: Sheet, numbers: pl.DataFrame, pattern: str, *, once: bool = False) -> pl.Series:
    """The rows whose first label fits `pattern`, unless so many do that it is a category, or it recurs
    and must stand only `once`.
    """
    labels = sheet.cells.drop(numbers.columns).select(cs.string())
    marks = pl.repeat(False, numbers.height, eager=True)
    if labels.width:
        found = labels.to_series().str.contains(pattern).fill_null(False)
        if once:
            words = sheet.gathered(labels[:, :1].filter(found)).to_series()
            found &= labels.to_series().is_in(words.filter(words.is_unique()).implode())
        if _LEAST_TOTALLED * sum(sheet.tally(found.to_frame()).values()) <= sheet.height():
            marks = found
    return marks


def _may_end_in_statistic(sheet: Sheet, numbers: pl.DataFrame, extremes: Floats) -> bool:
    """Whether the last row is extreme in a column, and so worth a look. One number may match by chance."""
    last = np.array(sheet.gathered(numbers.tail(1)).row(-1), np.float64)
    return numbers.width > 1 and bool((extremes == last).any())


def _statistics(
    sheet: Sheet,
    numbers: pl.DataFrame,
    rows: pl.Series,
    rest: pl.DataFrame,
    needed: int,
    *,
    named: bool = True,
) -> pl.Series:
    """Those of `rows` that hold one statistic of the `rest`, in at least the `needed` number of columns."""
    values, others = numbers.filter(rows).to_numpy(), rest.to_numpy()
    least, largest = sheet.extremes(rest)
    with np.errstate(all="ignore"):
        count = sheet.ranks.sum(np.isfinite(others).sum(axis=0))
        mean = sheet.ranks.sum(np.nansum(others, axis=0)) / count
        squares = sheet.ranks.sum(np.nansum(np.square(others - mean), axis=0))
        variances = [squares / count, squares / (count - 1)]
        near = [*variances, *np.sqrt(variances), np.sqrt(variances[1] / count), count]
        matches = [np.isclose(values, each, _ROUNDING, 0) for each in near]
        if named:
            matches += [
                np.isclose(values, each, _ROUNDING, 0) for each in (mean, least, largest, largest - least)
            ]
        else:
            if sheet.layout and not sheet.layout.separator:  # A formula that was never worked out holds 0.
                matches.append(values == 0)
            outside = ((values < least) | (values > largest)).sum(axis=1, keepdims=True)
            matches = [match & (2 * outside > numbers.width) for match in matches]
    return rows.clone().scatter(rows.arg_true(), pl.Series(np.sum(matches, axis=2).max(axis=0) >= needed))


def _sums(sheet: Sheet, numbers: pl.DataFrame, at_end: pl.Series, largest: Floats) -> pl.Series:
    """The rows that dwarf and sum the others in half of the columns. Of the last row, less is asked."""
    sums = sheet.ranks.sum(np.array([column.sum() for column in numbers], np.float64))
    last = np.array(sheet.gathered(numbers.tail(1)).row(-1), np.float64)
    marks = at_end & bool(np.abs(last).sum() > 0 and np.allclose(sums - last, last, _EXACTLY, 0))
    votes = pl.zeros(numbers.height, pl.Int64, eager=True)
    for place in np.flatnonzero(np.isclose(sums - largest, largest, _ROUNDING, 0) & (largest > 0)):
        outsize = (_OUTSIZE * numbers.to_series(int(place)).abs() >= largest[place]).fill_null(False)
        if sum(sheet.tally(outsize.to_frame()).values()) == 1:
            votes += outsize
    needed = (numbers.width + 1) // 2
    return marks | (votes >= needed) | (at_end & (votes >= numbers.width / _COLUMNS_PER_SUM))
