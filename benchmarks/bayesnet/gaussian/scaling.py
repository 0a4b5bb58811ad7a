"""Learning and scoring continuous data over ranks. The judges sum each rank's own rows in plain NumPy."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any

import numpy as np

from twinbench import bayesnet
from twinbench.benchmarks.bayesnet import judges
from twinbench.benchmarks.bayesnet.gaussian import workloads
from twinbench.benchmarks.benchmark import Judge, Task
from twinbench.benchmarks.scaling.declaring import in_blocks, on_ranks_only
from twinbench.core.arrays import Bools, Floats
from twinbench.core.bayesnet.dags import parents_of
from twinbench.core.bayesnet.gaussian_network import GaussianNetwork
from twinbench.core.ranks import Ranks
from twinbench.verification.bayesnet.gaussian.problems import GAUSSIAN_BIC, GAUSSIAN_STRUCTURE_LEARNER
from twinbench.verification.bayesnet.gaussian.regression import bic_of
from twinbench.verification.expect import expect, expect_close
from twinbench.verification.problem import Case
from twinbench.verification.solver import DOUBLE_TOLERANCE

Score = Callable[[int, frozenset[int]], float]

_VARIABLES = 60

_ROUNDING_PER_ROW = 1e-7
"""In nats. It is above the gains that a climb takes for ties, and far below the penalty of an arc."""


@cache
def _network() -> GaussianNetwork:
    return bayesnet.random_gaussian_network(_VARIABLES)


def _share(size: int, ranks: Ranks) -> Case:
    """Standardised by the network's own variances, so that no rank needs another's rows."""
    model = _network().model
    effects = np.linalg.inv(np.eye(_VARIABLES) - model.weights)
    deviations = np.sqrt(model.variances @ effects**2)
    return (in_blocks(lambda rows, seed: _network().sampler(model, rows, seed).T / deviations, size, ranks),)


def _scorer(data: Floats, ranks: Ranks) -> Score:
    """A family's BIC on the rows of all ranks."""
    rows = ranks.total(len(data))
    centred = data - ranks.sum(data.sum(axis=0)) / rows
    scatter = ranks.sum(centred.T @ centred)

    def family(child: int, parents: frozenset[int]) -> float:
        members = [*parents, child]
        return bic_of(np.linalg.cholesky(scatter[np.ix_(members, members)])[-1, -1], rows, len(parents))

    return family


def _climb(data: Floats, comm: Any = None) -> Bools:
    return bayesnet.learn(data, method="hill-climb", continuous=True, comm=comm).adjacency


def _by_bic(case: Case, score: Score, least_share: float | None) -> Judge:
    truth = _network().adjacency if case[0].shape[1] == _VARIABLES else None
    judge = judges.by_score(Task(case, truth=truth), "BIC", score, least_share)
    return lambda graph: {"BIC": judge(np.asarray(graph, bool))["BIC"]}


def _any_learner(case: Case, ranks: Ranks) -> Judge:
    return _by_bic(case, _scorer(case[0], ranks), None)


def _end_of_a_climb(case: Case, ranks: Ranks) -> Judge:
    """Sums differ by rounding between numbers of ranks, so their climbs need not end at one graph.

    But no climb ends while deleting an arc raises the score of all the rows.
    """
    score = cache(_scorer(case[0], ranks))
    measure = _by_bic(case, score, judges.LEAST_SHARE)
    rounding = _ROUNDING_PER_ROW * ranks.total(len(case[0]))

    def judge(graph: Bools) -> Mapping[str, float]:
        measures = measure(graph)
        for child, parents in enumerate(map(frozenset, parents_of(graph))):
            for parent in parents:
                gain = score(child, parents - {parent}) - score(child, parents)
                expect(gain <= rounding, f"deleting the arc {parent} → {child} raises its BIC by {gain:.2f}")
        return measures

    return judge


def _score(data: Floats, comm: Any) -> float:
    return bayesnet.local_score(data, 0, range(1, data.shape[1]), kind="bic", continuous=True, comm=comm)


def _same_score(case: Case, ranks: Ranks) -> Judge:
    (data,), rows = case, ranks.total(len(case[0]))
    wanted = _scorer(data, ranks)(0, frozenset(range(1, data.shape[1])))

    def judge(score: float) -> Mapping[str, float]:
        expect_close("the score", score, wanted, DOUBLE_TOLERANCE, rows)
        return {}

    return judge


_benchmark = partial(
    on_ranks_only,
    source=f"Sampled from a random linear-Gaussian network of {_VARIABLES} variables.",
    unit="rows",
    size=1_000_000,
    share=_share,
    from_data=workloads.from_table,
)

SCALING = (
    _benchmark(
        name=GAUSSIAN_STRUCTURE_LEARNER.name,
        title="Hill climbing on Gaussian BIC. Each rank sums the products of its own rows.",
        problem=GAUSSIAN_STRUCTURE_LEARNER,
        solve=_climb,
        judge=_end_of_a_climb,
        candidate_judge=_any_learner,
    ),
    _benchmark(
        name=GAUSSIAN_BIC.name,
        title="The Gaussian BIC of the first column, given all the others.",
        problem=GAUSSIAN_BIC,
        solve=_score,
        judge=_same_score,
    ),
)
