"""The solving set of G2d as what it is, a random quantity."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from pandas import DataFrame

from twinbench.core.outliers.generators import normal
from twinbench.reports.document import Block, Table
from twinbench.reports.papers.claims import Check, claim
from twinbench.reports.papers.experiment import Experiment, Request, Step
from twinbench.reports.papers.outliers import sets
from twinbench.reports.papers.outliers.searches import Beside, search
from twinbench.reports.papers.outliers.sets import G2D, NEAR, TABLED_NODES
from twinbench.reports.wording import counted

SEEDS = range(10)
PUBLISHED = dict(zip(TABLED_NODES[:2], G2D.solving_sets, strict=False))
"""The solving sets by nodes."""


def _steps(request: Request) -> Iterator[Step]:
    if G2D in sets.chosen(request):
        for seed in SEEDS:
            data = replace(G2D, make=partial(normal, G2D.shape[0], seed=seed))
            for nodes in PUBLISHED:
                name = f"seed {seed} on {counted(nodes, 'node')}"
                yield Step(name, partial(search, data, request, nodes, seed=seed))


@claim(
    "Over seeds, G2d has the published solving sets.",
    f"The mean over seeds {SEEDS[0]} to {SEEDS[-1]} is within {NEAR:.0%} of the published figure.",
)
def the_mean_is_as_published(rows: DataFrame) -> Iterator[Check]:
    for nodes, sizes in rows.groupby("nodes").solving_set:
        what = f"the mean of {len(sizes)} from {sizes.min():,} to {sizes.max():,} on {counted(nodes, 'node')}"
        yield Beside(what, round(sizes.mean()), PUBLISHED[nodes]).check


def _exhibits(rows: DataFrame) -> Iterator[Block]:
    seeds = sorted(set(rows.seed))
    cells = [
        [f"{nodes}", f"{PUBLISHED[nodes]:,}", f"{group.solving_set.mean():,.0f}"]
        + [f"{own.iloc[0]:,}" if len(own := group.solving_set[group.seed == seed]) else "" for seed in seeds]
        for nodes, group in rows.groupby("nodes")
    ]
    yield Table("The solving set", ["Nodes", "Published", "Mean", *(f"Seed {seed}" for seed in seeds)], cells)


EXPERIMENT = Experiment(
    "Solving sets by seed",
    "The thesis gives one search of one draw of G2d. Here each seed draws the points and the first "
    "candidates anew. The points matter most: the lighter the n-th outlier, the larger the solving set.",
    _steps,
    (the_mean_is_as_published,),
    _exhibits,
)
