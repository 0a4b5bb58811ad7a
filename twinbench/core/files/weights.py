"""Finds the rows of a list of pairs that are no edges, since their weight is 0."""

import re
from collections.abc import Sequence

import polars as pl

from twinbench.core.files.options import Options
from twinbench.core.files.sheet import Sheet

_WEIGHT_NAME = re.compile(r"(?i)weights?|value|count|n|freq(uency)?|edge|link(ed)?|connected|adjacent|tie")
_SAMPLED = 10_000  # Rows among which a stacked matrix shows a 0.
_LEAST_ORDER = 4  # Three edges may well join all of three vertices.
_COMMON_SHARE = 0.25  # Fewer zeros than this, in a list that leaves pairs out, were rounded or measured.


def absent_edges(
    sheet: Sheet, ends: pl.DataFrame, others: Sequence[str], options: Options
) -> pl.Series | None:
    """Which rows of `ends` one of the `others` columns declares to be no edge, or None if all are edges."""
    name = sheet.named_one("--weights", options.weights) if options.weights else _weights(sheet, ends, others)
    if name is None:
        return None
    weights = _numbers(sheet.cells[name])
    sheet.refuse(weights.is_null().to_frame(), lambda *_: "the weight is no number. Write 0 for no edge")
    absent = weights == 0
    sheet.notes.append(f"Left out {sheet.tally(absent.to_frame())[name]:,} pairs with 0 in {name!r}.")
    return absent


def _numbers(column: pl.Series) -> pl.Series:
    text = column.cast(pl.String).str.to_lowercase().replace({"false": "0", "true": "1"})
    return text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)


def _weights(sheet: Sheet, ends: pl.DataFrame, others: Sequence[str]) -> str | None:
    """The column of a stacked matrix's entries. Where a 0 may as well be an edge's own, it asks."""
    for name in others:
        if sheet.is_index(name):
            continue
        some = pl.DataFrame([sheet.cells[name], *ends])
        weights, a, b = sheet.gathered(sheet.sample(some, _SAMPLED))
        zeros = ((_numbers(weights) == 0) & (a != b)).sum()
        if not zeros:
            continue
        named, stacked = bool(_WEIGHT_NAME.fullmatch(name)), _lists_every_pair(sheet, ends)
        if named and stacked:
            return name
        if (stacked and zeros > 1) or (named and zeros >= max(2, _COMMON_SHARE * weights.len())):
            raise ValueError(
                f"{sheet.name}: a row with 0 in {name!r} may be no edge. "
                f"Pass {sheet.option('--weights', [name])} if so, "
                f"or {sheet.option('--columns', ends.columns)} if every row is one"
            )
    return None


def _lists_every_pair(sheet: Sheet, ends: pl.DataFrame) -> bool:
    """Whether each entry of a matrix has a row, or each of its upper half, with or without the diagonal."""
    left, right = map(sheet.distinct, ends)
    order = pl.concat([left, right]).n_unique()
    sizes = {order * (order - 1), order * (order - 1) // 2, order * (order + 1) // 2}
    if min(left.len(), right.len()) > 1:
        sizes.add(left.len() * right.len())
    return order >= _LEAST_ORDER and sheet.height() in sizes and sheet.gathered(ends).is_unique().all()
