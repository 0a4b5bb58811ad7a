"""The counts that run over ranks, and the estimators, which do so as the trials of a simulation."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from twinbench import graphs
from twinbench.benchmarks.benchmark import Benchmark, Judge, Task
from twinbench.benchmarks.graphs import judges, on_ranks, workloads
from twinbench.benchmarks.graphs.workloads import BUDGET, P
from twinbench.benchmarks.scaling.declaring import cut_from_whole, gathering, on_ranks_only
from twinbench.core.arrays import Floats, Ints
from twinbench.core.graphs import generators
from twinbench.core.graphs.patterns import CLIQUE, SQUARE, TRIANGLE, Pattern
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


_RMAT = f"Draws of R-MAT, about {on_ranks.EDGE_FACTOR} for each vertex. Loops and repeats are dropped."
_BAND = f"Draws of pairs at most {on_ranks.REACH} apart on a circle. A third are repeats, and are dropped."


def _count(pattern: str, edges: Ints, _vertices: int, comm: Any) -> int:
    return graphs.count(edges, pattern, comm=comm)


def _by_reference(pattern: Pattern, edges: Ints, _vertices: int) -> int:
    return reference.count(edges, pattern.name)


def _counting(
    problem: Problem, pattern: Pattern, check: Callable[[Ints, int], int] | None = None, **data: Any
) -> Benchmark:
    judge = partial(on_ranks.count_judge, pattern, check or partial(_by_reference, pattern))
    return on_ranks_only(
        name=problem.name,
        title=f"Count the {pattern.name}s. More than two ranks partition the graph, and exchange its blocks.",
        problem=problem,
        unit="edges",
        work="list entries",
        from_data=workloads.graph_task,
        solve=partial(_count, pattern.name),
        judge=judge,
        candidate_judge=judge,
        **data,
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
    return on_ranks_only(
        source=f"Random points in a square, each joined to about {_DEGREE} that lie near.",
        unit="edges",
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
    _counting(
        TRIANGLE_COUNT, TRIANGLE, judges.triangles, source=_RMAT, share=on_ranks.rmat_share, size=2**24
    ),
    _counting(SQUARE_COUNT, SQUARE, source=_BAND, share=on_ranks.band_share, size=2**23),
    _counting(CLIQUE_COUNT, CLIQUE, source=_BAND, share=on_ranks.band_share, size=2**21),
    _simulating("triangle-estimator", 20_000, pattern="triangle"),
    _simulating("edge-estimator", 100_000, pattern="edge"),
    _simulating("triangle-query-estimator", 2_000, pattern="triangle", samples=2, budget=BUDGET),
    _simulating("edge-query-estimator", 2_000, pattern="edge", samples=2, budget=BUDGET),
)
