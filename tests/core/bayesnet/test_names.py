"""Variables are found by their names, and keep them."""

import copy
import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from twinbench import bayesnet

TRUTH = bayesnet.random_network(9, seed=1)
FRAME = TRUTH.sample(200)


def reordered(network):
    graph = nx.DiGraph()
    graph.add_nodes_from(reversed(network.names))
    graph.add_edges_from(network.arcs)
    return graph


def test_names_survive_cpdag_and_extend(twin):
    other = reordered(TRUTH)
    assert twin.shd(np.asarray(twin.cpdag(TRUTH)), np.asarray(twin.cpdag(other))) > 0
    assert twin.shd(twin.cpdag(TRUTH), twin.cpdag(other)) == 0
    member = twin.extend(twin.cpdag(other))
    assert member.names == TRUTH.names[::-1]
    assert twin.score(FRAME, member) == pytest.approx(twin.score(FRAME, TRUTH))
    assert twin.markov_blanket(member, "x0")[::-1] == twin.markov_blanket(TRUTH, "x0")


@pytest.mark.parametrize(
    "copied",
    [
        copy.copy,
        copy.deepcopy,
        lambda m: m.copy(),
        lambda m: m.astype(int),
        lambda m: pickle.loads(pickle.dumps(m)),
    ],
)
def test_a_copy_keeps_the_names(copied):
    assert bayesnet.shd(copied(bayesnet.cpdag(reordered(TRUTH))), TRUTH) == 0


def test_a_named_matrix_serves_as_a_plain_one():
    member = bayesnet.extend(reordered(TRUTH))
    codes = np.column_stack([FRAME[name].cat.codes for name in member.names])
    wanted = bayesnet.score(FRAME, TRUTH, kind="loglik")
    assert bayesnet.score(codes, member, kind="loglik") == pytest.approx(wanted)
    assert bayesnet.shd(member[::-1, ::-1], TRUTH) == 0
    assert isinstance(member.sum(), np.integer)
    assert type(member | member.T) is type(bayesnet.cpdag(TRUTH.adjacency)) is np.ndarray


@pytest.mark.parametrize("names", [[0, 2, 3], [2, 3, 4], [10, 20, 30], ["a", 0, "b"], [0.0, 2.0, 3.0]])
def test_a_number_is_no_index_among_names_that_are_numbers(names):
    frame = FRAME.iloc[:, :3].set_axis(names, axis=1)
    calls = (
        lambda: bayesnet.entropy(frame, 1),
        lambda: bayesnet.learn(frame, forbidden=[(1, 1)]),
        lambda: bayesnet.markov_blanket(bayesnet.learn(frame), 1),
    )
    for call in calls:
        with pytest.raises(ValueError, match="unknown variable 1"):
            call()


def test_a_graph_without_names_is_in_the_order_of_the_columns():
    frame = pd.DataFrame({2021: [0, 1, 1], 2020: [0, 1, 0], 2022: [1, 1, 0]})
    graph = nx.DiGraph([(0, 1), (2, 1)])
    assert bayesnet.score(frame, graph) == bayesnet.score(frame.to_numpy(), graph)
