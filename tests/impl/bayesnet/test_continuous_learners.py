"""Learners on continuous data: the twins agree, the kernels match the formulas, and noise gets no arcs."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.bayesnet_strategies import dags
from twinbench import bayesnet
from twinbench.benchmarks.scaling.hosting import each_rank
from twinbench.core.bayesnet.measurements import read_data
from twinbench.core.bayesnet.settings import GAUSSIAN_KINDS, METHODS, Scoring
from twinbench.core.ranks import Ranks
from twinbench.impl.bayesnet.moments import moments
from twinbench.impl.bayesnet.scores.correlations import Correlations
from twinbench.impl.bayesnet.scores.gaussian_score import GaussianScore
from twinbench.impl.bayesnet.search import continuous_auto, stepwise_regression
from twinbench.impl.jit import threads
from twinbench.impl.jit.thresholds import overridden
from twinbench.reference import bayesnet as reference


def simulated(variables, degree, rows, seed=0, graph="erdos-renyi"):
    network = bayesnet.random_gaussian_network(variables, degree=degree, graph=graph, seed=seed)
    data = network.sample(rows, seed=seed).to_numpy()
    return (data - data.mean(axis=0)) / data.std(axis=0), network.adjacency


@pytest.mark.parametrize("kind", GAUSSIAN_KINDS)
@pytest.mark.parametrize(("variables", "parents"), [(2, 0), (3, 1), (17, 16), (35, 6)])
def test_gains_are_differences_of_the_references_scores(kind, variables, parents):
    data = simulated(variables, 1, 60)[0] * np.geomspace(0.01, 100, variables)
    known = moments(read_data(data, None, None, Ranks(), threads.each))
    tuned = GaussianScore(Correlations(known), Scoring(kind, 2.5, 1.0))

    def score(members):
        return reference.local_score(data, 0, members, kind=kind, ess=2.5) - len(members)

    members, (gains, screened) = set(range(1, parents + 1)), np.empty((2, variables))
    family = 0, np.isin(range(variables), list(members)), np.arange(variables) > 0, variables
    own = tuned.gains(*family, gains)
    assert own == pytest.approx(score(members), rel=1e-11)
    assert own + gains[1:] == pytest.approx([score(members ^ {v}) for v in range(1, variables)], rel=1e-11)
    tuned.gains(*family, screened, floor=-1.0)
    assert (np.maximum(screened, -1) == np.maximum(gains, -1)).all()


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=15)
@given(st.data())
def test_the_twins_agree_and_keep_their_constraints(method, data):
    rows, seed = data.draw(st.sampled_from([400, 30, 7])), data.draw(st.integers(0, 99))
    table = simulated(6, data.draw(st.sampled_from([2, 4])), rows, seed)[0]
    required = data.draw(dags(6, 6)) & data.draw(dags(6, 6))
    forbidden = data.draw(dags(6, 6)) & ~required
    most = max(required.sum(axis=0).max(), data.draw(st.sampled_from([5, 2, 1, 0])))
    options = {
        "required": np.argwhere(required),
        "forbidden": np.argwhere(forbidden),
        "max_parents": most,
        "kind": data.draw(st.sampled_from([None, *GAUSSIAN_KINDS])),
        "max_given": data.draw(st.sampled_from([None, 1, 0])),
        "tabu": data.draw(st.sampled_from([0, 3])),
        "restarts": data.draw(st.sampled_from([None, 0, 4])),
        "lm_steps": 20,
    }
    learned = bayesnet.learn(table, method=method, **options)
    assert learned.arcs == reference.learn(table[::-1], method=method, **options).arcs
    graph, dag = learned.adjacency, learned.dag.adjacency
    assert (graph & ~graph.T)[required].all()
    assert not graph[forbidden].any()
    assert dag.sum(axis=0).max() <= most
    assert bayesnet.equivalent(graph, dag)


@pytest.mark.parametrize("method", sorted(set(METHODS) - {"exact"}))
@pytest.mark.parametrize("rows", [300, 12])
def test_the_twins_agree_on_more_than_a_block_of_variables(method, rows):
    data, options = simulated(18, 4, rows)[0], {"method": method, "lm_steps": 10, "max_given": 2}
    assert bayesnet.learn(data, **options).arcs == reference.learn(data, **options).arcs


def test_neither_threads_nor_ranks_nor_the_room_for_families_change_the_answer(monkeypatch):
    data, options = simulated(30, 10, 200)[0], {"restarts": 25}
    alone = bayesnet.learn(data, **options).arcs
    assert alone != bayesnet.learn(data, restarts=0).arcs
    with overridden(stepwise_regression, MOST_GAINS=0):
        assert bayesnet.learn(data, **options).arcs == alone
    shares = np.array_split(data, 3)
    on_ranks = each_rank(lambda comm: bayesnet.learn(shares[comm.Get_rank()], comm=comm, **options).arcs, 3)
    assert on_ranks == [alone] * 3
    monkeypatch.setattr(threads, "count", lambda: 3)
    with overridden(continuous_auto, VARIABLES_PER_THREAD=1):
        assert bayesnet.learn(data, **options).arcs == alone


@pytest.mark.parametrize("graph", ["erdos-renyi", "scale-free"])
@pytest.mark.parametrize("degree", [4, 16])
def test_auto_recovers_a_random_network_but_for_a_few_edges(graph, degree):
    data, truth = simulated(60, degree, 1000, graph=graph)
    assert bayesnet.shd(bayesnet.learn(data), truth) <= 0.05 * truth.sum()


@pytest.mark.parametrize("kind", GAUSSIAN_KINDS)
def test_exact_bounds_every_other_learner(kind):
    data = simulated(12, 5, 100, seed=1)[0]
    scores = {
        method: bayesnet.score(data, bayesnet.learn(data, method=method, kind=kind), kind=kind)
        for method in METHODS
    }
    assert scores["exact"] >= max(scores.values()) - 1e-6
    assert scores["exact"] > scores["mmhc"] + 1


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("noise", [1e-3, 1e-5])
def test_nearly_collinear_columns_are_joined_and_spoil_nothing_else(method, noise):
    """Rounding errors in their gains pass the tolerance for ties, which must not make a search endless."""
    for seed in range(10):
        a, b, c, d, e = np.random.default_rng(seed).normal(size=(5, 500))
        data = np.column_stack([a, b, a + b + noise * c, d, d + e])
        graph = bayesnet.learn(data, method=method, alpha=1e-4, kind="bic", penalty=5.0).adjacency
        edges = set(map(tuple, np.argwhere(np.triu(graph | graph.T)).tolist()))
        assert edges - {(0, 1)} == {(0, 2), (1, 2), (3, 4)}  # A climb that misses the collider joins 0 and 1.


@pytest.mark.parametrize("twin", [bayesnet, reference])
@pytest.mark.parametrize("method", ["auto", "hill-climb", "ges"])
def test_a_collinear_family_of_a_wide_table_is_refused_by_name(twin, method):
    data = np.random.default_rng(0).normal(size=(14, 15))
    data[:, 2] = data[:, 0] + 0.3 * data[:, 1]
    with pytest.raises(ValueError, match="columns 0, 1, 2 are collinear"):
        twin.learn(data, method=method, max_parents=2)


@pytest.mark.parametrize("method", ["auto", "hill-climb", "pc", "mmhc"])
@pytest.mark.parametrize("rows", [4, 5, 6, 10])
def test_what_is_learned_from_a_wide_table_can_be_fitted(method, rows):
    data = np.random.default_rng(rows).normal(size=(rows, 300))
    assert (bayesnet.fit(data, bayesnet.learn(data, method=method)).model.variances > 0).all()
