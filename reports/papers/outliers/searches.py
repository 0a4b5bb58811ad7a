"""Measures one search, and sets what it finds beside the published figures."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from pandas import DataFrame

from twinbench import outliers
from twinbench.reports.document import Cell, Tone
from twinbench.reports.papers.claims import Check
from twinbench.reports.papers.experiment import Request, Row
from twinbench.reports.papers.outliers.sets import SETS, USUAL, DataSet, near


def search(data: DataSet, request: Request, nodes: int, **changed: int) -> Iterator[Row]:
    """What the thesis measures of one lazy search, less the times."""
    points, settings = data.points(request), dict[str, Any](USUAL | changed)
    top = outliers.top(points, method="lazy", nodes=nodes, **settings)
    assert top.solving_set is not None
    rows, loads = len(points), top.stats.distances_per_node
    yield {"set": data.name, "rows": rows, "columns": points.shape[1], "nodes": nodes, **settings} | {
        "outliers": " ".join(map(str, top.rows)),
        "solving_set": len(top.solving_set),
        "iterations": top.stats.iterations,
        "distances": top.stats.distances,
        "pairs": top.stats.distances / (rows * (rows - 1) / 2),
        "unevenness": float(abs(loads / loads.mean() - 1).max()),
        "requests": top.stats.requests_per_iteration,
        "numbers_sent": top.stats.numbers_sent,
    }


def as_published(rows: DataFrame) -> DataFrame:
    """The searches of sets that have the thesis's shape, so that its figures apply."""
    return rows[[SETS[row.set].shape == (row.rows, row.columns) for row in rows.itertuples()]]


class Beside(NamedTuple):
    """One of our figures, and the thesis's."""

    what: str
    ours: int
    published: int

    @property
    def cell(self) -> Cell:
        tone = Tone.PLAIN if near(self.ours, self.published) else Tone.BAD
        return Cell(f"{self.ours:,} ({self.published:,})", tone)

    @property
    def check(self) -> Check:
        gap = self.ours / self.published - 1
        found = f"{self.what}: {self.ours:,} for {self.published:,} ({gap:+.1%})"
        return Check(found, near(self.ours, self.published))
