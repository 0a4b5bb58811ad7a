"""The tuned learners against their twins, on tables that take each path of the counting."""

from importlib.util import find_spec

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.bayesnet_strategies import dags
from twinbench import bayesnet
from twinbench.benchmarks.bayesnet.workloads import sampled
from twinbench.core.bayesnet.settings import COUNTED_KINDS, EQUIVALENT_KINDS, METHODS, Scoring
from twinbench.core.bayesnet.table import read_table
from twinbench.core.cores import at_most
from twinbench.impl.bayesnet.counting.dataset import Dataset
from twinbench.impl.bayesnet.scores.discrete_score import DiscreteScore
from twinbench.reference import bayesnet as reference


@pytest.mark.parametrize("kind", COUNTED_KINDS)
@pytest.mark.parametrize(
    ("rows", "states", "parents"),
    [
        (1, [2, 3, 2], 1),
        (513, [2, 3, 1, 4, 2], 2),
        (3000, [4, 4, 4, 4, 4, 2, 3], 4),  # More cells than masks.
        (2000, [3, 40, 5, 300, 2, 33, 32], 2),  # Variables without bitsets, and tables past one batch.
        (33_000, [2, 2, 3, 20], 1),  # Two blocks of words, and counts past the tables of terms.
    ],
)
def test_gains_are_differences_of_the_references_scores(kind, rows, states, parents):
    data = np.random.default_rng(rows).integers(states, size=(rows, len(states)))
    table, size = read_table(data, np.add(states, 1)), len(states)
    tuned = DiscreteScore(Dataset(table), Scoring(kind, 2.5, 1.0))

    def score(members):
        return reference.local_score(data, 0, members, kind=kind, ess=2.5, states=table.states) - len(members)

    members, gains = set(range(1, parents + 1)), np.empty(size)
    own = tuned.gains(0, np.isin(range(size), list(members)), np.arange(size) > 0, size, gains)
    assert own == pytest.approx(score(members), rel=1e-11)
    assert own + gains[1:] == pytest.approx([score(members ^ {other}) for other in range(1, size)], rel=1e-11)


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=8)
@given(st.data())
def test_the_twins_agree_and_keep_their_constraints(method, data):
    truth = bayesnet.random_network(6, states=(2, 3), seed=data.draw(st.integers(0, 99)))
    frame = truth.sample(data.draw(st.sampled_from([400, 30, 1500])))
    required = data.draw(dags(6, 6)) & data.draw(dags(6, 6))
    forbidden = data.draw(dags(6, 6)) & ~required
    most = max(required.sum(axis=0).max(), data.draw(st.sampled_from([5, 2, 1, 0])))
    options = {
        "required": np.argwhere(required),
        "forbidden": np.argwhere(forbidden),
        "max_parents": most,
        "kind": data.draw(st.sampled_from(EQUIVALENT_KINDS if method in ("exact", "ges") else COUNTED_KINDS)),
        "max_given": data.draw(st.sampled_from([None, 1, 0])),
        "tabu": data.draw(st.sampled_from([0, 3])),
        "restarts": data.draw(st.sampled_from([0, 4])),
        "lm_steps": 20,
    }
    learned = bayesnet.learn(frame, method=method, **options)
    assert learned.arcs == reference.learn(frame[::-1], method=method, **options).arcs
    graph, dag = learned.adjacency, learned.dag.adjacency
    assert (graph & ~graph.T)[required].all()
    assert not graph[forbidden].any()
    assert dag.sum(axis=0).max() <= most
    assert bayesnet.equivalent(graph, dag)


@pytest.mark.parametrize("method", sorted(set(METHODS) - {"exact"}))
def test_the_twins_agree_on_a_larger_network(method):
    frame = bayesnet.random_network(11, seed=3).sample(700)
    options = {"method": method, "restarts": 6, "tabu": 4, "lm_steps": 25}
    assert bayesnet.learn(frame, **options).arcs == reference.learn(frame, **options).arcs


def test_the_twins_agree_on_which_of_several_copies_is_a_parent():
    data = sampled(bayesnet.random_network(6, seed=2), 300, 0).case[0][:, [0, 1, 2, 1, 3, 4, 0, 5, 1]]
    assert bayesnet.learn(data, restarts=20).arcs == reference.learn(data, restarts=20).arcs


def test_the_twins_agree_if_more_parents_pay_than_are_remembered(monkeypatch):
    monkeypatch.setattr("twinbench.impl.bayesnet.search.parent_set_cache.KEPT_ADDITIONS", 2)
    monkeypatch.setattr("twinbench.reference.bayesnet.auto.KEPT_ADDITIONS", 2)
    random = np.random.default_rng(0)
    data = random.integers(2, size=(150, 1)) ^ (random.random((150, 8)) < 0.1)
    assert bayesnet.learn(data, restarts=5).arcs == reference.learn(data, restarts=5).arcs


@pytest.mark.parametrize("method", ["pc", "grow-shrink", "mmhc", "auto"])
def test_the_twins_agree_around_a_hub(method):
    """Most of its tests are settled by the kept log-likelihoods, and some have too few rows to trust."""
    random = np.random.default_rng(0)
    hub = random.integers(3, size=(900, 1))
    spokes = np.where(
        random.random((900, 9)) < np.linspace(0.3, 0.6, 9), hub, random.integers(3, size=(900, 9))
    )
    data, options = np.hstack([spokes[:, :4], hub, spokes[:, 4:]]), {"method": method, "restarts": 2}
    assert bayesnet.learn(data, **options).arcs == reference.learn(data, **options).arcs


@pytest.mark.parametrize("method", METHODS)
def test_threads_do_not_change_the_answer(method):
    if numba.get_num_threads() < 2:
        pytest.skip("one core")
    frame = bayesnet.random_network(15, seed=1).sample(4000 if method == "exact" else 150_000)
    with at_most(1):
        alone = bayesnet.learn(frame, method=method, restarts=5)
    assert bayesnet.learn(frame, method=method, restarts=5).arcs == alone.arcs


def test_a_climb_over_more_than_one_word_of_variables_ends_at_a_local_optimum():
    frame = bayesnet.random_network(140, seed=2).sample(600)
    dag = bayesnet.learn(frame, method="hill-climb", tabu=5).adjacency
    score, gains = DiscreteScore(Dataset(read_table(frame, None)), Scoring()), np.empty(dag.shape)
    for child in range(len(dag)):
        score.gains(child, dag[:, child].copy(), np.arange(len(dag)) != child, len(dag), gains[child])
    long_paths = dag @ np.linalg.matrix_power(dag | np.eye(len(dag), dtype=bool), len(dag)) @ dag
    assert not long_paths.diagonal().any()
    assert gains[~(long_paths | dag)].max() < 1e-6
    assert (gains + gains.T)[dag & ~long_paths].max() < 1e-6


def test_exact_bounds_every_other_learner():
    frame = bayesnet.random_network(15, seed=4).sample(500)
    scores = {
        method: bayesnet.score(frame, bayesnet.learn(frame, method=method, kind="bdeu")) for method in METHODS
    }
    assert scores["exact"] >= max(scores.values()) - 1e-6
    assert scores["exact"] > scores["hill-climb"] + 1


@pytest.mark.parametrize("method", METHODS)
def test_every_learner_beats_the_empty_graph_on_child(method):
    if not find_spec("pgmpy"):
        pytest.skip("pgmpy ships the network")
    child = bayesnet.load("child")
    frame = child.sample(20_000).sample(frac=1, axis=1, random_state=0)
    learned = bayesnet.learn(frame, method=method, max_parents=3 if method == "exact" else None)
    assert bayesnet.shd(learned, child) < len(child.arcs)


def test_the_skeleton_of_pc_does_not_depend_on_the_order_of_columns():
    frame = bayesnet.random_network(25, seed=5).sample(300)
    first, second = (bayesnet.learn(each, method="pc").arcs for each in (frame, frame.iloc[:, ::-1]))
    assert set(map(frozenset, first)) == set(map(frozenset, second))
