import math

import numpy as np
import pandas as pd
import pytest

from twinbench.reference import bayesnet

TRUTH = [("a", "c"), ("b", "c"), ("c", "d")]


def test_edges_and_arrowheads_are_counted_on_the_cpdags():
    found = bayesnet.accuracy([("a", "c"), ("b", "c"), ("d", "a")], TRUTH)  # d - a has no direction.
    assert found == pytest.approx(
        {"SHD": 2, "skeleton precision": 2 / 3, "skeleton recall": 2 / 3, "skeleton F1": 2 / 3}
        | {"arrowhead precision": 1, "arrowhead recall": 2 / 3, "arrowhead F1": 0.8}
    )


def test_the_empty_graph_has_no_precision_and_an_f1_of_zero():
    found = bayesnet.accuracy([], TRUTH)
    assert math.isnan(found["skeleton precision"])
    assert (found["SHD"], found["skeleton recall"], found["skeleton F1"]) == (3, 0, 0)
    assert bayesnet.accuracy([("a", "b")], [("b", "a")])["arrowhead F1"] == 1


@pytest.mark.parametrize("seed", range(5))
def test_the_shd_is_that_of_shd_for_dags_and_cpdags(seed):
    a, b = (bayesnet.random_network(9, seed=2 * seed + each).adjacency for each in (0, 1))
    assert (
        bayesnet.accuracy(a, b)["SHD"] == bayesnet.accuracy(bayesnet.cpdag(a), b)["SHD"] == bayesnet.shd(a, b)
    )


def test_the_held_out_log_likelihood_is_that_of_the_fitted_tables():
    network = bayesnet.random_network(7, max_parents=5, seed=3)
    data, held_out = network.sample(30, seed=1), network.sample(20, seed=2)
    model = bayesnet.fit(data, network, ess=2).model
    codes = np.array([held_out[name].cat.codes for name in network.names])
    wanted = sum(
        np.log(model.factor(child)[*codes[[*parents, child]]]).mean()
        for child, parents in enumerate(model.parents)
    )
    for graph in network, bayesnet.cpdag(network):
        found = bayesnet.held_out_log_likelihood(data, graph, held_out.iloc[:, ::-1], ess=2)
        assert found == pytest.approx(wanted)


def test_states_are_matched_by_name_and_an_unseen_one_counts():
    data, held_out = pd.DataFrame({"a": ["y", "y", "z"]}), pd.DataFrame({"a": ["x", "y"]})
    wanted = (math.log(1 / 3 / 4) + math.log(7 / 3 / 4)) / 2
    assert bayesnet.held_out_log_likelihood(data, [], held_out) == pytest.approx(wanted)


def test_a_family_too_large_to_fit_and_a_graph_that_no_dag_extends_are_measured():
    data, star = np.zeros((1, 71), int), np.zeros((71, 71), bool)
    star[1:, 0] = True
    found = bayesnet.held_out_log_likelihood(data, star, data, states=[2] * 71)
    assert found == pytest.approx(70 * math.log(0.75))
    square = np.roll(np.eye(4, dtype=bool), 1, axis=0)
    assert bayesnet.held_out_log_likelihood(data[:, :4], square | square.T, data[:, :4], states=[2] * 4) < 0
