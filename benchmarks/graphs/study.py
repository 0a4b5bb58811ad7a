"""The studies of estimators: their bias, RMSE and coverage, against p and the budget of queries."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from twinbench import graphs as tuned
from twinbench.benchmarks.graphs.workloads import graph_task
from twinbench.benchmarks.studies.records import ROUNDING
from twinbench.core.arguments import choice
from twinbench.core.arrays import Ints
from twinbench.core.graphs import generators
from twinbench.reference import graphs as reference
from twinbench.suite import Axis, Judge, Measure, Study, Task, expect
from twinbench.verification.expect import accept_number
from twinbench.verification.graphs.means import visible
from twinbench.verification.graphs.properties import Oracle
from twinbench.verification.problem import Contender, Role

GENERATED: dict[str, Callable[[], Ints]] = {
    "rmat-10": partial(generators.rmat, 10, 8),
    "power-law-2k": partial(generators.power_law, 2_000, 6_000, 2.1),
    "geometric-1k": partial(generators.geometric, 1_000, 10),
    "ring-1k": partial(generators.ring, 1_000, 3),
    "windmill-300": partial(generators.windmill, 300),
    "book-300": partial(generators.book, 300),
}

UNSEEN: dict[str, Callable[[], Any]] = {
    "attachment-1k": partial(nx.dual_barabasi_albert_graph, 1_000, 2, 8, 0.6, seed=0),
    "duplication-1k": partial(nx.partial_duplication_graph, 1_000, 6, 0.4, 0.6, seed=0),
    "communities-600": partial(nx.gaussian_random_partition_graph, 600, 15, 3, 0.5, 0.003, seed=0),
    "threshold-500": partial(nx.geographical_threshold_graph, 500, 400, seed=0),
    "internet-1k": partial(nx.random_internet_as_graph, 1_000, seed=0),
    "cliques-50x8": partial(nx.ring_of_cliques, 50, 8),
}
"""Kinds of graph that had no part in setting the interval's constants."""

_LEVEL, _NORMAL_QUANTILE = 0.95, 1.96
_SEEDS = 100
"""A cell is one estimate. This many give an RMSE to about a tenth of itself."""
_MEASURES = (
    Measure("relative RMSE", better="lower", average="rms", bounds=(0, None), resolution=ROUNDING),
    Measure("relative bias", target=0.0),
    Measure("coverage", target=_LEVEL, average="share"),
    Measure("relative width", better="lower", bounds=(0, None), resolution=ROUNDING),
)


class _Graph(NamedTuple):
    edges: Ints
    vertices: int
    copies: int


def _from_data(pattern: str, edges: Ints) -> _Graph:
    edges, vertices = graph_task(edges).case
    if not (copies := reference.count(edges, pattern)):
        raise ValueError(f"the graph has no {pattern}, so an estimate has no relative error")
    return _Graph(edges, vertices, copies)


def _load(pattern: str, name: str) -> _Graph:
    choice("a truth that is not a file", name, GENERATED | UNSEEN)
    return _from_data(pattern, GENERATED[name]() if name in GENERATED else np.array(UNSEEN[name]().edges()))


def _make(graph: _Graph, seed: int, p: float, budget: int | None = None) -> Task:
    """One sample, or given a budget two and the means to query."""
    if not 0 <= p < 1 or (budget or 0) < 0:
        raise ValueError("--p must be at least 0 and below 1, and --budget at least 0")
    edges, vertices = generators.shuffled(graph.edges, seed), graph.vertices
    first, second = (
        visible(edges, hidden) for hidden in np.random.default_rng([seed, 1]).random((2, vertices)) < p
    )
    case = (
        (first, vertices, p)
        if budget is None
        else (first, second, Oracle(edges, vertices), vertices, p, budget)
    )
    return Task(case, truth=graph.copies)


def _accept(answer: Any, *case: Any) -> tuple[float, ...]:
    """The estimate, and the ends of its interval if it has one."""
    for oracle in (each for each in case if isinstance(each, Oracle)):
        expect(
            len(oracle.asked) <= case[-1],
            f"it queried {len(oracle.asked)} vertices on a budget of {case[-1]}",
        )
    if not (isinstance(answer, tuple) and len(answer) == 3):
        return (accept_number(answer),)
    low, high = map(float, answer[1:])
    expect(low <= high, f"expected (estimate, low, high), got {answer!r:.80}")
    return accept_number(answer[0]), low, high


def _judge(task: Task) -> Judge:
    def judge(answer: tuple[float, ...]) -> dict[str, float]:
        error = answer[0] / task.truth - 1
        measures = {"relative RMSE": abs(error), "relative bias": error}
        if len(answer) > 1:
            _, low, high = answer
            slack = task.tolerance * task.truth
            measures["coverage"] = low - slack <= task.truth <= high + slack
            measures["relative width"] = (high - low) / task.truth
        return measures

    return judge


def _alone(pattern: str, normal: bool, sample: Ints, _vertices: int, p: float) -> tuple[float, ...]:
    found: Any = tuned.estimate(sample, p=p, pattern=pattern, level=_LEVEL)
    if normal:
        return found.value, *(found.value + side * _NORMAL_QUANTILE * found.stderr for side in (-1, 1))
    return found.value, *found.interval


def _querying(
    pattern: str,
    method: str,
    first: Ints,
    second: Ints,
    query: Oracle,
    _vertices: int,
    p: float,
    budget: int,
    choose: str = "degree",
) -> tuple[float, ...]:
    found: Any = tuned.estimate(
        first,
        second,
        p=p,
        pattern=pattern,
        query=query,
        budget=budget,
        method=method,
        choose=choose,
        level=_LEVEL,
    )
    return found.value, *found.interval


def _study(problem: str, pattern: str, axes: tuple[Axis, ...], ours: dict[str, Callable[..., Any]]) -> Study:
    return Study(
        problem,
        _make,
        truths=("rmat-10", "power-law-2k", "geometric-1k"),
        axes=axes,
        load=partial(_load, pattern),
        from_data=partial(_from_data, pattern),
        independent_on_files=True,
        measures=_MEASURES,
        judge=_judge,
        accept=_accept,
        contenders=[Contender(name, Role.TUNED, solve) for name, solve in ours.items()],
        defaults=list(ours),
        seeds=_SEEDS,
    )


STUDIES = [
    study
    for pattern in ("edge", "triangle")
    for study in (
        _study(
            f"{pattern}-estimator",
            pattern,
            (Axis("p", (0.1, 0.5, 0.9)),),
            {
                "plain": partial(_alone, pattern, False),
                "plain with a normal interval": partial(_alone, pattern, True),
            },
        ),
        _study(
            f"{pattern}-query-estimator",
            pattern,
            (Axis("p", (0.5,)), Axis("budget", (10, 40))),
            {method: partial(_querying, pattern, method) for method in ("auto", "thesis", "reuse", "plain")},
        ),
    )
]
