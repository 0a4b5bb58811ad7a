"""The suite of the graph family."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from twinbench.benchmarks.graphs import judges, peers, workloads
from twinbench.benchmarks.graphs.calls import CALLS
from twinbench.benchmarks.graphs.scaling import SCALING
from twinbench.benchmarks.graphs.study import STUDIES
from twinbench.benchmarks.graphs.workloads import BUDGET, TRIALS, P
from twinbench.core.arrays import Ints
from twinbench.reference.graphs.copies import Arcs
from twinbench.suite import Benchmark, Judge, Task, Workload
from twinbench.verification.graphs import problems
from twinbench.verification.graphs.means import visible
from twinbench.verification.problem import Contender, Problem

Pose = Callable[[Task, int], Task]
"""Makes a graph's task into that of another contract, with a seed."""


def _as_it_is(graph: Task, _seed: int) -> Task:
    return graph


def _samples(graph: Task, count: int, seed: int) -> list[Ints]:
    edges, vertices = graph.case
    return [
        visible(edges, hidden) for hidden in np.random.default_rng([seed, 1]).random((count, vertices)) < P
    ]


def _one_sample(graph: Task, seed: int) -> Task:
    return replace(graph, case=(*_samples(graph, 1, seed), graph.case[1], P))


def _two_samples(graph: Task, seed: int) -> Task:
    edges, vertices = graph.case
    query = Arcs.of(np.concatenate([edges, edges[:, ::-1]]), vertices).of_vertex
    return Task((*_samples(graph, 2, seed), query, vertices, P, BUDGET), graph.size, truth=edges)


def _many_trials(graph: Task, _seed: int) -> Task:
    return Task((*graph.case, P, TRIALS), f"{graph.size}, {TRIALS:,} trials")


def _posed(pose: Pose, graph: Workload, seed: int) -> Task:
    return pose(replace(graph, seed=seed).build(), seed)


def _benchmark(
    problem: Problem,
    title: str,
    others: tuple[Contender, ...],
    graphs: tuple[Workload, ...],
    judge: Callable[[Task], Judge],
    pose: Pose = _as_it_is,
) -> Benchmark:
    return Benchmark(
        problem.name,
        title,
        problem,
        (problem.contender("tuned"), *(twin for twin in problem.twins if twin.name != "tuned"), *others),
        tuple(replace(graph, make=partial(_posed, pose, graph)) for graph in graphs),
        judge,
        from_data=lambda edges: pose(workloads.graph_task(edges), 0),
        main=problem is problems.TRIANGLE_COUNT,
    )


__all__ = ["BENCHMARKS", "PROBLEMS", "STUDIES"]

PROBLEMS = problems.PROBLEMS
BENCHMARKS = (
    _benchmark(
        problems.TRIANGLE_COUNT,
        "Count the triangles. The time includes building any graph structure from the array of edges.",
        (*peers.TRIANGLES, *peers.COUNTING_ALONE),
        workloads.TRIANGLES,
        judges.triangle_count,
    ),
    _benchmark(
        problems.SQUARE_COUNT,
        "Count the squares. The time includes building any graph structure from the array of edges.",
        peers.SQUARES,
        workloads.SQUARES,
        partial(judges.count, "square"),
    ),
    _benchmark(
        problems.CLIQUE_COUNT,
        "Count the 4-cliques. The time includes building any graph structure from the array of edges.",
        peers.CLIQUES,
        workloads.CLIQUES,
        partial(judges.count, "4-clique"),
    ),
    _benchmark(
        problems.TRIANGLE_ESTIMATOR,
        f"Estimate the triangles from one sample at p = {P}, without the error bar.",
        peers.ESTIMATES,
        workloads.ESTIMATES,
        judges.plain_estimate,
        _one_sample,
    ),
    _benchmark(
        problems.TRIANGLE_QUERY_ESTIMATOR,
        f"Estimate the triangles from two samples at p = {P} and {BUDGET} queries. No other library does "
        "this.",
        (),
        workloads.QUERIES,
        judges.query_estimate,
        _two_samples,
    ),
    _benchmark(
        problems.TRIANGLE_SIMULATION,
        f"Simulate the plain estimate of triangles in {TRIALS:,} trials at p = {P}. Other libraries count "
        "each sample anew.",
        peers.SIMULATIONS,
        workloads.SIMULATIONS,
        judges.simulation,
        _many_trials,
    ),
    *CALLS,
    *SCALING,
)
