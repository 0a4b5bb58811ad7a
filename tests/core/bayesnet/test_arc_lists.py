import networkx as nx
import numpy as np
import pytest

from twinbench.reference import bayesnet

COLLIDER, CHAIN = [("rain", "wet"), ("hose", "wet")], [["rain", "wet"], ["wet", "hose"]]


def test_a_list_of_arcs_need_not_name_every_variable():
    graph = nx.DiGraph(COLLIDER)
    graph.add_node("moon")
    assert [bayesnet.shd(graph, arcs) for arcs in (COLLIDER, 2 * COLLIDER, graph.edges, CHAIN, [])] == [
        *(0, 0, 0),
        *(2, 2),
    ]
    assert bayesnet.shd(CHAIN, graph) == 2
    assert bayesnet.shd(COLLIDER, [*COLLIDER, ("moon", "tide")]) == 1
    with pytest.raises(ValueError, match="unknown variable 'snow'"):
        bayesnet.shd(graph, [("snow", "wet")])


def test_numbered_arcs_are_places_in_a_matrix_and_two_rows_of_flags_are_a_matrix():
    assert bayesnet.shd(np.eye(4, k=1), [(2, 3), (1, 2)]) == 1
    assert bayesnet.shd([[0, 1], [0, 0]], [(1, 0)]) == 0
