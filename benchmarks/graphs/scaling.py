"""The counts that run over ranks, and the estimators, which do so as the trials of a simulation."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from twinbench import graphs
from twinbench.benchmarks.benchmark import Benchmark, Judge, Task
from twinbench.benchmarks.graphs import judges, workloads
from twinbench.benchmarks.graphs.workloads import BUDGET, P
from twinbench.benchmarks.scaling.declaring import cut_from_whole, gathering, on_ranks_only
from twinbench.core.arrays import Floats, Ints
from twinbench.core.graphs import generators
from twinbench.reference import graphs as reference
from twinbench.verification.expect import expect_close, expect_equal
from twinbench.verification.graphs.problems import (
    CLIQUE_COUNT,
    SQUARE_COUNT,
    TRIANGLE_COUNT,
    TRIANGLE_SIMULATION,
)
from twinbench.verification.problem import Problem

_DEGREE = 100
_TRIALS = 2**15
_REFERENCE_TRIALS = 2


def _geometric(edges: int) -> Ints:
    """A graph with some edges to spare, which go at random."""
    return generators.shuffled(generators.geometric(2 * edges // _DEGREE + 100, 1.25 * _DEGREE))[:edges]


_benchmark = partial(
    on_ranks_only,
    source=f"Random points in a square, each joined to about {_DEGREE} that lie near.",
    unit="edges",
)


def _count(pattern: str, edges: Ints, _vertices: int, comm: Any) -> int:
    return graphs.count(edges, pattern, comm=comm)


def _counting(
    problem: Problem, pattern: str, size: int, judge: Callable[[Task], Judge] | None = None
) -> Benchmark:
    return _benchmark(
        name=problem.name,
        title=f"Count the {pattern}s. Each rank builds some of the lists, gets the rest, and counts in some.",
        problem=problem,
        size=size,
        share=cut_from_whole(_geometric, workloads.graph_task),
        from_data=workloads.graph_task,
        solve=partial(_count, pattern),
        judge=gathering(judge or partial(judges.count, pattern)),
    )


def _with_trials(edges: Ints) -> Task:
    graph = workloads.graph_task(edges)
    return Task((*graph.case, P, _TRIALS), graph.size)


def _simulate(
    settings: dict[str, Any], edges: Ints, _vertices: int, p: float, trials: int, comm: Any
) -> Floats:
    return graphs.simulate(edges, p, trials=trials, comm=comm, **settings)


def _same_trials(settings: dict[str, Any], task: Task) -> Judge:
    """The reference is slow, so it vouches for the first trials, and one process for the rest."""
    edges, vertices, p, trials = task.case
    first = reference.simulate(edges, p, trials=_REFERENCE_TRIALS, **settings)
    alone = _simulate(settings, edges, vertices, p, trials, None)

    def judge(estimates: Floats) -> Mapping[str, float]:
        expect_close("the first estimates", estimates[: len(first)], first, task.tolerance)
        expect_equal("the estimates, against those of one process", estimates, alone)
        return {}

    return judge


def _simulating(name: str, size: int, **settings: Any) -> Benchmark:
    queries = f", with two samples and {BUDGET} queries" if "budget" in settings else ""
    return _benchmark(
        name=name,
        title=f"Estimate the {settings['pattern']}s in {_TRIALS:,} trials at p = {P}{queries}. "
        "Every rank builds the whole graph, and takes some of the trials.",
        problem=TRIANGLE_SIMULATION,
        size=size,
        share=cut_from_whole(_geometric, _with_trials),
        from_data=_with_trials,
        solve=partial(_simulate, settings),
        judge=gathering(partial(_same_trials, settings)),
    )


SCALING = (
    _counting(TRIANGLE_COUNT, "triangle", 1_000_000, judges.triangle_count),
    _counting(SQUARE_COUNT, "square", 200_000),
    _counting(CLIQUE_COUNT, "4-clique", 50_000),
    _simulating("triangle-estimator", 20_000, pattern="triangle"),
    _simulating("edge-estimator", 100_000, pattern="edge"),
    _simulating("triangle-query-estimator", 2_000, pattern="triangle", samples=2, budget=BUDGET),
    _simulating("edge-query-estimator", 2_000, pattern="edge", samples=2, budget=BUDGET),
)
