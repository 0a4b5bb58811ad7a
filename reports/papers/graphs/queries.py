"""What queries buy: the error at each budget, and the budget that a given error needs."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
from pandas import DataFrame, Series

from twinbench import graphs
from twinbench.core.arrays import Ints
from twinbench.core.graphs.generators import star
from twinbench.reports.document import Block, Chart, Charts, Table
from twinbench.reports.papers.claims import Check, claim
from twinbench.reports.papers.curves import Axis, by, curves, percent
from twinbench.reports.papers.experiment import Experiment, Request, Row, Step
from twinbench.reports.papers.graphs.subjects import BUDGETS, P, Subject, power_law, rms, subjects
from twinbench.reports.wording import figure

_DELTA = 0.05
_LOOSE, _TIGHT = 0.05, 0.01
"""Values of ε. The tight one needs so many queries from two samples that they have room to fall."""
_SIZES = 1_000, 4_000, 16_000, 64_000
_SAMPLES = 2, 4, 6, 8
_STARS = 20


def _errors(subject: Subject, trials: int) -> Iterator[Row]:
    """The thesis sets the error of triangles against the wedges."""
    choose, yardstick = ("degree", "edge") if subject.pattern == "edge" else ("pairs", "wedge")
    scale = graphs.count(subject.edges, subject.pattern) / graphs.count(subject.edges, yardstick)
    for budget in BUDGETS:
        error = rms(subject.errors(method="thesis", samples=2, budget=budget, choose=choose, trials=trials))
        setting: Row = {
            "subject": subject.name,
            "pattern": subject.pattern,
            "budget": budget,
            "trials": trials,
        }
        yield setting | {"error": error, "bounded error": scale * error}


def _error_steps(request: Request) -> Iterator[Step]:
    trials = 1000 if request.full else 256
    return (Step(subject.name, partial(_errors, subject, trials)) for subject in subjects())


GUARANTEE = (
    f"At each budget k up to {BUDGETS[-1]}, k times the mean square of the relative error is at most 1. "
    "By Chebyshev's inequality, 1 / (ε² δ) queries then suffice."
)


def keeps_the_guarantee(rows: DataFrame, error: str) -> Iterator[Check]:
    """Applies `GUARANTEE` to the column `error`."""
    for name, errors in by(rows, "subject", "budget", error).items():
        worst = (errors.index * errors**2).max()
        yield Check(f"{name}: up to {figure(worst)}", worst <= 1)


@claim(
    "Two samples and Θ(1 / (ε² δ)) queries count edges within ε times their number (Theorem 4.1).", GUARANTEE
)
def queries_bound_the_error_of_edges(rows: DataFrame) -> Iterator[Check]:
    return keeps_the_guarantee(rows[rows.pattern == "edge"], "bounded error")


@claim("As many count triangles within ε times the number of wedges (Theorem 4.2).", GUARANTEE)
def queries_bound_the_error_of_triangles(rows: DataFrame) -> Iterator[Check]:
    return keeps_the_guarantee(rows[rows.pattern == "triangle"], "bounded error")


def _error_exhibits(rows: DataFrame) -> Iterator[Block]:
    bound = {"1 / √k": Series({budget: budget**-0.5 for budget in BUDGETS})}
    axes = Axis("queries, k", log=True), Axis("relative RMSE", log=True, words=percent)
    drawn = curves(by(rows.round({"error": 12}), "subject", "budget", "error"), *axes, bound)
    yield Charts([Chart("Error against queries", drawn)])


ERROR = Experiment(
    "Error against queries",
    f"The thesis's estimator from two samples, at p = {P}, with its weight for triangles mended. It "
    "queries by degree for edges, and by pairs with most common neighbours for triangles. "
    "An error of 0 is not drawn.",
    _error_steps,
    (queries_bound_the_error_of_edges, queries_bound_the_error_of_triangles),
    _error_exhibits,
)


def _stars(vertices: int) -> Ints:
    """Equal stars: the thesis's picture of a hard graph."""
    size = vertices // _STARS
    return np.concatenate([star(size - 1) + size * each for each in range(_STARS)])


_GROWING = {"star": star, f"{_STARS} stars": _stars, "power law": power_law}


def _needed(graph: str, vertices: int, samples: int, epsilon: float, trials: int) -> Iterator[Row]:
    """The least of 0, 1, 2, 4, ... queries with which at most δ of the trials miss the edges by over ε."""
    errors = partial(Subject(graph, "edge", _GROWING[graph](vertices)).errors, method="thesis", trials=trials)
    budget = 0
    while np.mean(abs(errors(samples=samples, budget=budget)) > epsilon) > _DELTA:
        budget = max(1, 2 * budget)
    setting: Row = {"graph": graph, "vertices": vertices, "samples": samples, "epsilon": epsilon}
    yield setting | {"trials": trials, "queries": budget}


def _needed_steps(request: Request) -> Iterator[Step]:
    trials = 4000 if request.full else 1000
    for graph in _GROWING:
        for vertices in _SIZES:
            yield Step(
                f"{graph} of {vertices:,} vertices", partial(_needed, graph, vertices, 2, _LOOSE, trials)
            )
    for samples in _SAMPLES:
        yield Step(f"{samples} samples", partial(_needed, "power law", _SIZES[1], samples, _TIGHT, trials))


def _listed(queries: Series) -> str:
    return ", ".join(map(figure, queries))


@claim(
    "The queries needed do not grow with the graph (§4.1).",
    f"From {_SIZES[0]:,} to {_SIZES[-1]:,} vertices, the queries needed at most double.",
)
def queries_do_not_grow_with_the_graph(rows: DataFrame) -> Iterator[Check]:
    for name, queries in by(rows[rows.epsilon == _LOOSE], "graph", "vertices", "queries").items():
        if len(queries) > 1:
            yield Check(f"{name}: {_listed(queries)}", queries.max() <= 2 * max(1, queries.iloc[0]))


@claim(
    "With N samples, the queries needed fall as p^N (Remark 4.1).",
    "They are at most p^(N − 2) times those for two samples, rounded up.",
)
def queries_fall_with_samples(rows: DataFrame) -> Iterator[Check]:
    for name, queries in by(rows[rows.epsilon == _TIGHT], "graph", "samples", "queries").items():
        if len(queries) > 1:
            met = all(each <= math.ceil(queries[2] * P ** (samples - 2)) for samples, each in queries.items())
            yield Check(f"{name}: {_listed(queries)}", met)


def _needed_exhibits(rows: DataFrame) -> Iterator[Block]:
    for epsilon, varied in (_LOOSE, "vertices"), (_TIGHT, "samples"):
        if found := by(rows[rows.epsilon == epsilon], "graph", varied, "queries"):
            header = ["Graph", *(f"{value:,} {varied}" for value in next(iter(found.values())).index)]
            cells = [[name, *map(figure, queries)] for name, queries in found.items()]
            yield Table(f"Queries needed for ε = {epsilon}, by {varied}", header, cells)


NEEDED = Experiment(
    "Queries needed",
    "The least of 0, 1, 2, 4, … queries with which the thesis's estimator counts edges within ε in "
    f"{1 - _DELTA:.0%} of the trials. It chooses in half of the samples, and counts in the rest.",
    _needed_steps,
    (queries_do_not_grow_with_the_graph, queries_fall_with_samples),
    _needed_exhibits,
)
