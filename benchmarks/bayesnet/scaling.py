"""The learning and scoring that run over ranks. The judges count each rank's own rows in plain NumPy."""

import math
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any

import numpy as np

from twinbench import bayesnet
from twinbench.benchmarks.bayesnet import judges, workloads
from twinbench.benchmarks.benchmark import Benchmark, Judge
from twinbench.benchmarks.scaling.declaring import in_blocks, on_ranks_only
from twinbench.core.arrays import Bools, Ints
from twinbench.core.bayesnet.dags import parents_of
from twinbench.core.bayesnet.network import Network
from twinbench.core.bayesnet.settings import Scoring
from twinbench.core.ranks import Ranks
from twinbench.reference.bayesnet.scores import uniform_prior_score
from twinbench.reference.bayesnet.structure import force_dag
from twinbench.verification.bayesnet.problems import BDEU, BDS, K2, STRUCTURE_LEARNER
from twinbench.verification.bayesnet.structures import acyclic
from twinbench.verification.expect import expect, expect_close, expect_equal
from twinbench.verification.problem import Case, Problem

_VARIABLES = 30

_TOLERANCE = 1e-9
"""Of a score, as in the gate."""


@cache
def _network() -> Network:
    return bayesnet.random_network(_VARIABLES)


def _share(size: int, ranks: Ranks) -> Case:
    def sample(rows: int, seed: int) -> Ints:
        return _network().sampler(_network().model, rows, seed).T.astype(np.int64)

    return in_blocks(sample, size, ranks), _network().states


def _scorer(case: Case, kind: str, ranks: Ranks) -> Callable[[Bools], float]:
    """Return the reference's score of a DAG on the rows of all ranks."""
    data, states = case
    columns = np.ascontiguousarray(data.astype(np.min_scalar_type(states.max())).T)

    @cache
    def family(child: int, parents: tuple[int, ...]) -> float:
        cells = np.zeros(len(data), np.int64)
        n_j = n_jk = np.array([ranks.total(len(data))])
        for variable in (*parents, child):  # Split each cell, and number the parts that occur on any rank.
            cells = cells * states[variable] + columns[variable]
            counts = ranks.sum(np.bincount(cells, minlength=len(n_jk) * states[variable]))
            n_j, n_jk, cells = n_jk, counts[counts > 0], (np.cumsum(counts > 0) - 1)[cells]
        q = math.prod(states[list(parents)].tolist())
        return uniform_prior_score(n_jk, n_j, int(states[child]), q, Scoring(kind))

    return lambda dag: sum(family(child, parents) for child, parents in enumerate(parents_of(dag)))


def _climb(data: Ints, states: Ints, comm: Any = None) -> Bools:
    return bayesnet.learn(data, method="hill-climb", states=states, comm=comm).adjacency


def _any_learner(case: Case, ranks: Ranks) -> Judge:
    score = _scorer(case, "bdeu", ranks)
    return lambda graph: {"BDeu": score(force_dag(acyclic(graph)))}


def _same_climb(case: Case, ranks: Ranks) -> Judge:
    """Many graphs are a fair end of a climb, but every number of ranks must reach the same one."""
    score, states, answers = _scorer(case, "bdeu", ranks), case[1], list[Bools]()
    floor = score(np.zeros((len(states),) * 2, bool))
    if np.array_equal(states, _network().states):  # The true DAG of a user's data is not known.
        floor += judges.LEAST_SHARE * max(0.0, score(_network().adjacency) - floor)

    def judge(graph: Bools) -> Mapping[str, float]:
        bdeu = score(force_dag(acyclic(graph)))
        expect(bdeu >= floor, f"its BDeu is {bdeu:.1f}, where a climb reaches at least {floor:.1f}")
        answers.append(graph)
        expect_equal("the graph, against the first that was found", graph, answers[0])
        return {"BDeu": bdeu}

    return judge


def _band(variables: int) -> Bools:
    return np.eye(variables, k=1, dtype=bool) | np.eye(variables, k=2, dtype=bool)


def _score(kind: str, data: Ints, states: Ints, comm: Any) -> float:
    return bayesnet.score(data, _band(len(states)), kind=kind, states=states, comm=comm)


def _reference_score(kind: str, case: Case, ranks: Ranks) -> Judge:
    wanted = _scorer(case, kind, ranks)(_band(len(case[1])))

    def judge(score: float) -> Mapping[str, float]:
        expect_close("the score", score, wanted, _TOLERANCE)
        return {}

    return judge


_benchmark = partial(
    on_ranks_only,
    source=f"Sampled from a random network of {_VARIABLES} variables.",
    unit="rows",
    size=4_000_000,
    share=_share,
    from_data=workloads.from_table,
    work="rows counted",
)


def _scoring(problem: Problem, score: str) -> Benchmark:
    return _benchmark(
        name=problem.name,
        title=f"The {score} score of the DAG in which each column has the two before it as parents.",
        problem=problem,
        solve=partial(_score, problem.name),
        judge=partial(_reference_score, problem.name),
    )


SCALING = (
    _benchmark(
        name=STRUCTURE_LEARNER.name,
        title="Hill climbing on BDeu. Each rank counts its own rows, and the counts are summed.",
        problem=STRUCTURE_LEARNER,
        solve=_climb,
        judge=_same_climb,
        candidate_judge=_any_learner,
    ),
    _scoring(BDEU, "BDeu"),
    _scoring(BDS, "BDs"),
    _scoring(K2, "K2"),
)
