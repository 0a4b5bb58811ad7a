"""Makes the vertices of several files comparable, where a format numbers them afresh in each file."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import polars as pl

from twinbench.core.files.graph_formats import Labelled
from twinbench.core.ranks import Ranks


def matched(read: Mapping[Path, Labelled], ranks: Ranks) -> dict[Path, Labelled]:
    """`read` with labels in place of ids, if the files disagree on the ids or the others use the labels."""
    captions = [each.captions for each in read.values() if each.captions is not None]
    if not captions or len(read) < 2:
        return dict(read)
    known = pl.concat(captions).drop_nulls().unique()
    apart = all(each["label"].drop_nulls().is_unique().all() for each in captions)
    disagree = known["id"].is_duplicated().any() or (apart and known["label"].is_duplicated().any())
    columns = [ends.cast(pl.String) for each in read.values() if each.captions is None for ends in each.ends]
    others = pl.concat(ranks.allgather(pl.concat([known["id"].clear(), *columns]).unique())).unique()
    as_ids, as_labels = (others.is_in(column.implode()).sum() for column in known)
    if not disagree and as_labels < max(as_ids, 1):
        return dict(read)
    with ranks.checking():
        return {path: _by_labels(path, each) for path, each in read.items()}


def _by_labels(path: Path, graph: Labelled) -> Labelled:
    if graph.captions is None:
        return graph
    ids, labels = graph.captions.drop_nulls().unique("id")
    ends = graph.ends.select(pl.all().cast(pl.String).replace_strict(ids, labels, default=None))
    if labels.is_duplicated().any() or any(column.has_nulls() for column in ends):
        raise ValueError(
            f"{path}: its vertices must be matched with those of the other files by their labels, and some "
            "have none or share one. Give each vertex a label of its own"
        )
    return replace(graph, ends=ends, notes=[*graph.notes, "Matched the vertices by their labels."])
