"""The default learner finds no arc where there is none, and finds those that the data show."""

from importlib.util import find_spec

import numpy as np
import pytest

from twinbench import bayesnet
from twinbench.reference import bayesnet as reference

MARGINS = {
    "uniform": np.ones,
    "zipf": lambda states: 1 / np.arange(1, states + 1),
    "one usual state": lambda states: np.append(states, np.ones(states - 1)),
}


def independent_columns(rows, states, margin, seed):
    random, weights = np.random.default_rng(seed), [MARGINS[margin](each) for each in states]
    return np.column_stack([random.choice(len(each), rows, p=each / each.sum()) for each in weights])


def noisy_chain(rows, variables, states, kept, seed):
    """Each column copies the one before with the chance `kept`."""
    random = np.random.default_rng(seed)
    data = random.integers(states, size=(rows, variables))
    for child in range(1, variables):
        data[:, child] = np.where(random.random(rows) < kept, data[:, child - 1], data[:, child])
    return data


def edges(learned):
    return {tuple(sorted(arc)) for arc in learned.arcs}


@pytest.mark.parametrize("margin", MARGINS)
@pytest.mark.parametrize(
    ("rows", "states"),
    [
        (300, [10] * 6),
        (300, [50, 2, 3, 2, 4]),
        (5000, [250] * 3),
        (4000, [600, 20, 3]),
        (8, [2, 2]),
        (25, [2] * 60),
        (100, [5] * 30),
    ],
)
def test_independent_columns_get_no_arc_in_19_of_20_samples(rows, states, margin):
    samples = (independent_columns(rows, states, margin, seed) for seed in range(20))
    assert sum(bool(bayesnet.learn(data).arcs) for data in samples) <= 1


@pytest.mark.parametrize(
    ("rows", "states", "kept"), [(60, 2, 0.9), (4000, 2, 0.15), (300, 10, 0.5), (2000, 100, 0.4)]
)
def test_a_chain_is_found_among_independent_columns(rows, states, kept):
    noise = independent_columns(rows, [2, 10, 50], "zipf", 1)
    learned = bayesnet.learn(np.hstack([noisy_chain(rows, 3, states, kept, 0), noise]))
    assert edges(learned) == {(0, 1), (1, 2)}


def test_no_arc_joins_two_parts_that_are_exactly_independent():
    first, second = noisy_chain(70, 2, 8, 0.5, 0), noisy_chain(60, 2, 12, 0.5, 1)
    crossed = np.hstack([first.repeat(len(second), axis=0), np.tile(second, (len(first), 1))])
    assert edges(bayesnet.learn(crossed)) == {(0, 1), (2, 3)}


def test_a_weak_arc_is_kept_in_a_network_and_dropped_alone(twin):
    weak = np.repeat([[0, 0], [0, 1], [1, 0], [1, 1]], [33, 17, 17, 33], axis=0)
    gain = twin.local_score(weak, 1, [0], kind="bdm") - twin.local_score(weak, 1, [], kind="bdm")
    assert np.log(3) < gain < 3 + 2 * np.log(3)
    assert not twin.learn(np.column_stack([weak, np.zeros(100, int)])).arcs
    assert len(twin.learn(weak[:, [0, 1, 1]]).arcs) == 2
    assert len(twin.learn(weak, penalty=np.log(3)).arcs) == 1
    assert twin.learn(weak, required=[(1, 0)]).arcs == [(1, 0)]


def test_parents_that_matter_only_together_are_found(twin):
    data = independent_columns(400, [2] * 6, "uniform", 0)
    data[:, 1] = data[:, 3] ^ data[:, 5]
    arcs = twin.learn(data, restarts=0).arcs
    assert len(arcs) == 2
    assert len({child for _, child in arcs}) == 1
    assert set(np.ravel(arcs)) == {1, 3, 5}


@pytest.mark.parametrize("seed", range(3))
def test_the_twins_drop_the_same_components(seed):
    data = np.hstack(
        [noisy_chain(80, 2, 2, kept, [seed, each]) for each, kept in enumerate([0.4] * 4 + [0.9])]
    )
    assert bayesnet.learn(data, restarts=0).arcs == reference.learn(data, restarts=0).arcs


@pytest.mark.parametrize(("name", "most"), [("child", 2), ("alarm", 5), ("insurance", 14), ("hepar2", 55)])
def test_published_networks_are_learned_with_few_errors(name, most):
    if not find_spec("pgmpy"):
        pytest.skip("pgmpy ships the networks")
    truth = bayesnet.load(name)
    frame = truth.sample(10_000).sample(frac=1, axis=1, random_state=0)
    assert bayesnet.shd(bayesnet.learn(frame), truth) <= most


@pytest.mark.parametrize("states", [1000, 5000])
def test_an_unrelated_column_of_many_states_does_not_spoil_the_other_arcs(states):
    truth = bayesnet.load("alarm")
    learned = bayesnet.learn(truth.sample(5000).assign(label=np.arange(5000) % states))
    assert bayesnet.shd(learned.arcs, truth) < 10
