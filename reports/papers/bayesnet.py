"""The experiment of the paper on Bayesian networks: which learners come nearest to the true graph."""

from collections.abc import Iterator
from functools import partial

from pandas import DataFrame

from twinbench import bayesnet
from twinbench.benchmarks.bayesnet.workloads import sampled
from twinbench.reports.document import Block, Cell, Chart, Charts, Table, Tone
from twinbench.reports.papers.claims import Check, Claim, claim
from twinbench.reports.papers.curves import Axis, by, curves
from twinbench.reports.papers.experiment import Experiment, Request, Row, Step
from twinbench.reports.wording import figure

_PARTS = "variables", "arcs", "parameters"
_PUBLISHED = {
    "Mildew": (34, 46, 540_150),
    "Andes": (223, 338, 1157),
    "Link": (724, 1125, 14_211),
    "Alarm": (37, 46, 509),
    "Water": (32, 66, 10_082),
}
_PLOTTED = "Mildew", "Andes", "Link"
"""The paper's figure is of these, and it only names the other two."""

_FAVOURED, _OTHERS = ["blanket-lm", "mmhc"], ["grow-shrink", "pc"]


def _size(name: str) -> Iterator[Row]:
    network = bayesnet.load(name)
    parameters = sum(len(table) * (table.shape[1] - 1) for table in network.model.tables)
    sizes = len(network.names), int(network.adjacency.sum()), parameters
    for part, ours, published in zip(_PARTS, sizes, _PUBLISHED[name], strict=True):
        yield {"network": name, "part": part, "ours": ours, "published": published}


@claim("The five networks have the stated variables, arcs and parameters.", "Every figure is the same.")
def the_networks_are_as_stated(rows: DataFrame) -> Iterator[Check]:
    for row in rows.itertuples():
        found = f"{row.network} has {row.ours:,} {row.part}, for {row.published:,}"
        yield Check(found, row.ours == row.published)


def _size_exhibits(rows: DataFrame) -> Iterator[Block]:
    cells: dict[str, list[Cell | str]] = {}
    for row in rows.itertuples():
        cell = Cell(
            f"{row.ours:,} ({row.published:,})", Tone.PLAIN if row.ours == row.published else Tone.BAD
        )
        cells.setdefault(row.network, [row.network]).append(cell)
    yield Table("Ours (published)", ["Network", *map(str.title, _PARTS)], list(cells.values()))


NETWORKS = Experiment(
    "The networks",
    "Those of the bnlearn repository, as pgmpy ships them.",
    lambda _request: (Step(name, partial(_size, name)) for name in _PUBLISHED),
    (the_networks_are_as_stated,),
    _size_exhibits,
    packages=("pgmpy",),
)


def _learn(name: str, rows: int, samples: int) -> Iterator[Row]:
    network = bayesnet.load(name)
    for seed in range(samples):
        task = sampled(network, rows, seed)
        data, states = task.case
        setting: Row = {"network": name, "rows": rows, "seed": seed, "arcs": int(network.adjacency.sum())}
        for method in *_FAVOURED, *_OTHERS:
            learned = bayesnet.learn(data, method=method, states=states, seed=seed)
            yield setting | {"method": method, "shd": bayesnet.shd(learned, task.truth)}


def _learning_steps(request: Request) -> Iterator[Step]:
    for name in _PUBLISHED:
        samples = 3 if request.full and name != "Link" else 1  # Link takes longer than the rest together.
        for rows in (500, 1000, 2000, 5000, 10_000) if request.full else (500, 2000, 5000):
            yield Step(f"{name}, {rows:,} rows", partial(_learn, name, rows, samples))


def _favoured_do_best(name: str) -> Claim:
    def checks(rows: DataFrame) -> Iterator[Check]:
        means = rows[rows.network == name].groupby("method").shd.mean().sort_values()
        if len(means):
            found = ", ".join(f"{method} {figure(shd)}" for method, shd in means.items())
            yield Check(found, means[_FAVOURED].max() < means[_OTHERS].min())

    statement = f"On {name}, blanket-lm and mmhc come nearest to the true graph."
    rule = "Over all sizes and samples, the mean SHD of each is below that of both grow-shrink and pc."
    return Claim(statement, rule, checks)


_THE_FIGURE = Claim(
    "The mean SHDs are those of the paper's figure.",
    "None: there is nothing to compare with.",
    lambda _rows: [Check("the paper's text gives neither the figure's values nor its numbers of rows")],
)


def _learning_exhibits(rows: DataFrame) -> Iterator[Block]:
    charts, cells = [], list[list[Cell | str]]()
    for name, group in rows.groupby("network", sort=False):
        means = by(group, "method", "rows", "shd")
        empty = {"empty graph": group.groupby("rows").arcs.first()}
        charts.append(Chart(name, curves(means, Axis("rows", log=True), Axis("mean SHD"), empty)))
        for size, *shds in DataFrame(means | empty).itertuples():
            marked = (Cell(figure(shd), Tone.STRONG if shd == min(shds) else Tone.PLAIN) for shd in shds)
            cells.append([name, f"{size:,}", str(group.seed.nunique()), *marked])
    yield Charts(charts)
    header = ["Network", "Rows", "Samples", *_FAVOURED, *_OTHERS, "Empty graph"]
    yield Table("Mean SHD. The least is bold", header, cells)


LEARNERS = Experiment(
    "SHD against rows",
    "Each learner, at its default settings, gets the same samples with their columns shuffled. The "
    "structural Hamming distance, SHD, is between CPDAGs. The paper only sketches its own learner, so "
    "blanket-lm is our reading of it.",
    _learning_steps,
    (*map(_favoured_do_best, _PLOTTED), _THE_FIGURE),
    _learning_exhibits,
    packages=("pgmpy",),
)
