"""Searches on more and more nodes: the solving sets, and what finding them costs."""

from collections.abc import Iterator
from functools import partial

from pandas import DataFrame

from twinbench.reports.document import Block, Cell, Chart, Charts, Table
from twinbench.reports.papers.claims import Check, Claim, claim
from twinbench.reports.papers.curves import Axis, by, curves, percent
from twinbench.reports.papers.experiment import Experiment, Request, Step
from twinbench.reports.papers.outliers import sets
from twinbench.reports.papers.outliers.searches import Beside, as_published, search
from twinbench.reports.papers.outliers.sets import NEAR, SETS, TABLED_NODES, DataSet
from twinbench.reports.wording import counted, figure

_SMALL = 0.05
"""The largest solving set that the thesis tables is 4.3% of its data."""
_EVEN = 0.05


def _steps(request: Request) -> Iterator[Step]:
    for data in sets.chosen(request):
        for nodes in data.nodes(request):
            yield Step(f"{data.name} on {counted(nodes, 'node')}", partial(search, data, request, nodes))


def _beside(data: DataSet, rows: DataFrame) -> list[Beside | None]:
    """The solving sets on `TABLED_NODES` and then the iterations, where they were measured."""
    own = rows[rows.set == data.name].set_index("nodes")
    tabled = [("solving_set", *pair) for pair in zip(TABLED_NODES, data.solving_sets, strict=True)]
    return [
        Beside(f"{column.replace('_', ' ')} on {counted(nodes, 'node')}", int(own[column][nodes]), published)
        if nodes in own.index
        else None
        for column, nodes, published in (*tabled, ("iterations", data.sweep_nodes, data.iterations["n"][0]))
    ]


def _has_the_published_figures(data: DataSet) -> Claim:
    def checks(rows: DataFrame) -> list[Check]:
        if found := [each.check for each in _beside(data, as_published(rows)) if each]:
            return found
        if data.name in set(rows.set):
            return [Check("the file is not the thesis's, of {:,} rows and {} columns".format(*data.shape))]
        return [] if data in sets.QUICK else [Check(f"it needs {data.option}")]

    statement = f"{data.name} has the published solving sets and iterations."
    return Claim(statement, f"At seed 0, each figure is within {NEAR:.0%} of the published one.", checks)


def _swept(rows: DataFrame) -> Iterator[tuple[str, DataFrame]]:
    """Each set that was searched on one node and on more, with its searches by nodes."""
    for name, group in rows.groupby("set", sort=False):
        if len(group) > 1:
            yield name, group.set_index("nodes")


@claim(
    "The solving set is a small part of the data, in general about 1%.",
    f"It is under {_SMALL:.0%} of the rows in every search.",
)
def the_solving_set_is_small(rows: DataFrame) -> Iterator[Check]:
    for name, group in rows.groupby("set", sort=False):
        share = (group.solving_set / group.rows).max()
        yield Check(f"{name}: {percent(share)}", share < _SMALL)


@claim(
    "The nodes change neither the outliers nor, by much, the solving set and the iterations.",
    f"The outliers are those of one node, and the other two are within {NEAR:.0%} of one node's.",
)
def the_answer_ignores_the_nodes(rows: DataFrame) -> Iterator[Check]:
    for name, group in _swept(rows):
        sizes = group[["solving_set", "iterations"]]
        gap, same = abs(sizes / sizes.loc[1] - 1).max(axis=None), group.outliers.nunique() == 1
        yield Check(f"{name}: within {gap:.0%}" if same else f"{name}: other outliers", same and gap <= NEAR)


@claim(
    "But for Poker and Covtype, under 1% of all pairs are computed, on any number of nodes.",
    "The distances are under 1% of N (N − 1) / 2 in every search.",
)
def few_pairs_are_computed(rows: DataFrame) -> Iterator[Check]:
    for name, pairs in by(rows, "set", "nodes", "pairs").items():
        if not SETS[name].hard:
            yield Check(f"{name}: {percent(pairs.min())} to {percent(pairs.max())}", pairs.max() < 0.01)


@claim(
    "The distances computed vary slowly with the nodes.",
    "They are never more than twice those of one node.",
)
def distances_vary_slowly(rows: DataFrame) -> Iterator[Check]:
    for name, group in _swept(rows):
        growth = group.distances.max() / group.distances[1]
        yield Check(f"{name}: up to {figure(growth)}×", growth <= 2)


@claim(
    "The load is even: on G3d, each of 31 nodes computes nearly the mean of 31,566,994 distances.",
    f"Every node is within {_EVEN:.0%} of our mean.",
)
def the_load_is_even(rows: DataFrame) -> Iterator[Check]:
    for row in rows[(rows.set == "G3d") & (rows.nodes == 31)].itertuples():
        found = f"within {percent(row.unevenness)} of a mean of {row.distances / row.nodes:,.0f}"
        yield Check(found, row.unevenness <= _EVEN)


@claim(
    "But for 2Mass, the supervisor asks for more distances about twice an iteration, and never more.",
    "No search has a mean of over 2 requests an iteration.",
)
def requests_are_few(rows: DataFrame) -> Iterator[Check]:
    for name, requests in by(rows[rows.nodes > 1], "set", "nodes", "requests").items():
        if name != "2Mass":
            yield Check(f"{name}: {figure(requests.min())} to {figure(requests.max())}", requests.max() <= 2)


_CHARTS = {
    "solving_set": ("The solving set", Axis("rows", log=True)),
    "pairs": ("Distances computed", Axis("share of all pairs", log=True, words=percent)),
    "requests": ("Requests for more distances", Axis("mean in an iteration")),
}


def _exhibits(rows: DataFrame) -> Iterator[Block]:
    header = ["Set", "Rows × columns", *(f"Solving set, {counted(each, 'node')}" for each in TABLED_NODES)]
    cells: list[list[Cell | str]] = [
        [name, f"{group.rows.iloc[0]:,} × {group['columns'].iloc[0]}"]
        + [each.cell if each else "not run" for each in _beside(SETS[name], group)]
        for name, group in rows.groupby("set", sort=False)
    ]
    yield Table(f"Ours (published). Bold is over {NEAR:.0%} apart", [*header, "Iterations"], cells)
    charts = [
        Chart(title, curves(by(rows, "set", "nodes", column), Axis("nodes", log=True), axis))
        for column, (title, axis) in _CHARTS.items()
    ]
    yield Charts(charts)


EXPERIMENT = Experiment(
    "Searches by nodes",
    "The lazy method at n = 10, k = 50 and m = 100, once on each number of nodes. Counts are those of "
    "separate nodes, though one process hosts them. The distances are those of our tuned search, which "
    "compares whole vectors of rows and finds a candidate's neighbours in a tree. G3d's means are ours, "
    "since the thesis gives none, and Poker is dealt at random.",
    _steps,
    (
        *map(_has_the_published_figures, sets.PUBLISHED),
        the_solving_set_is_small,
        the_answer_ignores_the_nodes,
        few_pairs_are_computed,
        distances_vary_slowly,
        the_load_is_even,
        requests_are_few,
    ),
    _exhibits,
)
