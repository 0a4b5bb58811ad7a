"""Graphs of two sides, such as users and films, each of which has labels of its own."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from twinbench.core.files.graph_formats import Labelled
from twinbench.core.files.sheet import Sheet

_KEY = re.compile(r"[ _.]?(id|no|nr|key|code)$")
_ITEM = re.compile(r"item|movie|film|product|book|song|track|artist|business|group|tag|paper")
_KIND = re.compile(
    r"(user|person|customer|client|member|student|teacher|patient|doctor|physician|author|actor|director"
    r"|employee|worker|voter|buyer|seller|supplier|investor|player|plant|pollinator|host|parasite|species"
    r"|gene|protein|drug|disease|symptom|course|class|school|hospital|company|firm|board|club|team|project"
    r"|event|meeting|site|store|shop|venue|place|order|basket|document|article|word|term|topic|skill|job)s?"
)
_RELATION = re.compile(
    r"source|src|from|target|dst|dest|origin|parent|child|friend|follow|manager|boss|supervisor|mentor|advis"
    r"|partner|spouse|neighbou?r|contact|peer|other|relat|refer|call|send|receiv|recipient|winner|loser|home"
    r"|away|start|end|head|tail|left|right|first|second|next|prev|node|vertex|reply|^co|^to|(ee|ed|ing)$|^.?$"
)
"""A word for the part that a vertex plays in an edge, which any vertex may play."""


def may_have_two_sides(ends: pl.DataFrame) -> bool:
    """Whether the ends are headed like ``user`` and ``movie``, each of which may be numbered on its own."""
    stems = [_KEY.sub("", name.lower()) for name in ends.columns]
    if sum(bool(_ITEM.fullmatch(stem)) for stem in stems) == 1:
        return True
    words = [set(re.findall(r"[^\W\d_]{2,}", stem)) for stem in stems]
    if ends.dtypes[0] == pl.String or words[0] & words[1] or stems[0] in stems[1] or stems[1] in stems[0]:
        return False
    # In a database, the keys of two tables are numbered apart, whatever the tables hold.
    return all(
        _KIND.fullmatch(stem) or (stem != name.lower() and not _RELATION.search(stem))
        for stem, name in zip(stems, ends.columns, strict=True)
    )


def refuse_shared_labels(sheet: Sheet, ends: pl.DataFrame) -> None:
    left, right = map(sheet.distinct, ends)
    for label in left.filter(left.is_in(right.implode())).head(1):
        raise ValueError(
            f"{sheet.name}: {label!r} is in both {left.name!r} and {right.name!r}. "
            "Pass --two-sided if it stands for two vertices, or --no-two-sided if for one"
        )


def two_sides(sheet: Sheet, ends: pl.DataFrame) -> pl.DataFrame:
    """`ends` with labels of its own for each column."""
    sheet.notes.append("Read each end as a side of its own, so that one label may be two vertices.")
    if ends.dtypes[0] == pl.Int64 and not sheet.any(ends.select(pl.all() < 0)):
        return ends.with_columns((-1 - ends.to_series(1)).alias(ends.columns[1]))
    return pl.DataFrame(
        [f"{side}:" + column.cast(pl.String) for side, column in enumerate(ends, 1)], ends.columns
    )


def two_sided_matrix(sheet: Sheet, names: Sequence[str]) -> Labelled:
    """The whole graph whose rows are one side and whose columns are the other, with or without labels."""
    cells = sheet.gathered(sheet.only(names)).cast(pl.String)
    numbers = cells.fill_null("0").cast(pl.Float64, strict=False).to_numpy()
    own = cells.to_series().is_unique().all() and not cells.to_series().has_nulls()
    above_entries = np.isin(numbers[:, 1:], (0, 1)).all() and not np.isin(numbers[:, 0], (0, 1)).all()
    labelled = int(own and (sheet.is_index(names[0]) or np.isnan(numbers[:, 0]).any() or above_entries))
    entries = numbers[:, labelled:]
    if not np.isfinite(entries).all():
        raise ValueError(f"{sheet.name}: a matrix holds finite numbers, after at most one column of labels")
    left = cells.to_series() if labelled else pl.int_range(1, cells.height + 1, eager=True).cast(pl.String)
    rows, columns = np.nonzero(entries)
    ends = two_sides(
        sheet, pl.DataFrame({"a": left[rows], "b": pl.Series(names[labelled:], dtype=pl.String)[columns]})
    )
    note = f"Read a matrix of {entries.shape[0]:,} by {entries.shape[1]:,} vertices."
    isolated = sum(entries.shape) - sum(column.n_unique() for column in ends)
    return Labelled(ends, [note, *sheet.notes], isolated, declared=True)
