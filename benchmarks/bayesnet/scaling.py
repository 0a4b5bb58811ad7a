"""The learning and scoring that run over ranks."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from twinbench import bayesnet
from twinbench.benchmarks.bayesnet import judges, workloads
from twinbench.benchmarks.benchmark import Benchmark, Judge, Task
from twinbench.benchmarks.scaling.declaring import cut_from_whole, gathering, on_ranks_only
from twinbench.core.arrays import Bools, Ints
from twinbench.reference import bayesnet as reference
from twinbench.verification.bayesnet.problems import BDEU, BDS, K2, STRUCTURE_LEARNER
from twinbench.verification.expect import expect_close, expect_equal
from twinbench.verification.problem import Problem

_VARIABLES = 30
_benchmark = partial(
    on_ranks_only,
    source=f"Sampled from a random network of {_VARIABLES} variables.",
    unit="rows",
    size=400_000,
    share=cut_from_whole(
        lambda rows: reference.random_network(_VARIABLES).sample(rows), workloads.from_table
    ),
    from_data=workloads.from_table,
)


def _climb(data: Ints, states: Ints, comm: Any = None) -> Bools:
    return bayesnet.learn(data, method="hill-climb", states=states, comm=comm).adjacency


def _same_climb(task: Task) -> Judge:
    """Many graphs are a fair end of a climb, but ranks must reach the one that a single process does."""
    fair, alone = judges.climber(task), _climb(*task.case)

    def judge(graph: Bools) -> Mapping[str, float]:
        expect_equal("the graph, against that of one process", graph, alone)
        return fair(graph)

    return judge


def _band(variables: int) -> Bools:
    return np.eye(variables, k=1, dtype=bool) | np.eye(variables, k=2, dtype=bool)


def _score(kind: str, data: Ints, states: Ints, comm: Any) -> float:
    return bayesnet.score(data, _band(len(states)), kind=kind, states=states, comm=comm)


def _reference_score(kind: str, task: Task) -> Judge:
    data, states = task.case
    wanted = reference.score(data, _band(len(states)), kind=kind, states=states)

    def judge(score: float) -> Mapping[str, float]:
        expect_close("the score", score, wanted, task.tolerance)
        return {}

    return judge


def _scoring(problem: Problem, score: str) -> Benchmark:
    return _benchmark(
        name=problem.name,
        title=f"The {score} score of the DAG in which each column has the two before it as parents.",
        problem=problem,
        solve=partial(_score, problem.name),
        judge=gathering(partial(_reference_score, problem.name)),
    )


SCALING = (
    _benchmark(
        name=STRUCTURE_LEARNER.name,
        title="Hill climbing on BDeu. Each rank counts its own rows, and the counts are summed.",
        problem=STRUCTURE_LEARNER,
        solve=_climb,
        judge=gathering(_same_climb),
    ),
    _scoring(BDEU, "BDeu"),
    _scoring(BDS, "BDs"),
    _scoring(K2, "K2"),
)
