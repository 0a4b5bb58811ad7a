import networkx as nx
import numpy as np
import pytest

from twinbench import graphs
from twinbench.core.graphs import generators
from twinbench.verification.graphs.means import visible
from twinbench.verification.graphs.properties import Oracle


def draws(edges, p, pattern, trials=120):
    hidden = np.random.default_rng(0).random((trials, edges.max() + 1)) < p
    found = [graphs.estimate(visible(edges, row), p=p, pattern=pattern) for row in hidden]
    return np.array([(each.value, each.stderr, *each.interval) for each in found]).T


HELD_OUT = {
    "Holme-Kim": lambda: nx.powerlaw_cluster_graph(400, 3, 0.6, seed=1),
    "Watts-Strogatz": lambda: nx.watts_strogatz_graph(300, 8, 0.2, seed=1),
    "relaxed caveman": lambda: nx.relaxed_caveman_graph(25, 7, 0.15, seed=1),
    "Dorogovtsev-Goltsev-Mendes": lambda: nx.dorogovtsev_goltsev_mendes_graph(6),
    "Les Miserables": lambda: nx.convert_node_labels_to_integers(nx.les_miserables_graph()),
    "karate club": nx.karate_club_graph,
}
"""None of these graphs, nor any of their kinds, had a part in setting the interval's constants."""


@pytest.mark.parametrize("name", HELD_OUT)
@pytest.mark.parametrize(("pattern", "p"), [("triangle", 0.5), ("triangle", 0.9), ("edge", 0.8)])
def test_the_interval_holds_its_level_on_graphs_that_had_no_part_in_its_constants(name, pattern, p):
    graph = HELD_OUT[name]()
    graph.remove_edges_from(list(nx.selfloop_edges(graph)))
    truth = len(graph.edges) if pattern == "edge" else sum(nx.triangles(graph).values()) // 3
    _, _, lows, highs = draws(np.array(graph.edges), p, pattern)
    assert np.mean((lows <= truth) & (truth <= highs)) >= 0.92


@pytest.mark.parametrize(
    ("edges", "pattern", "truth", "p"),
    [
        (generators.star(500), "edge", 500, 0.1),
        (generators.biclique(8, 200), "edge", 1600, 0.9),
        (generators.windmill(300), "triangle", 300, 0.5),
        (generators.windmill(300), "triangle", 300, 0.9),
        (generators.book(300), "triangle", 300, 0.5),
        (generators.book(300), "triangle", 300, 0.9),
        (generators.clique(20), "triangle", 1140, 0.9),
    ],
)
def test_the_interval_holds_its_level_on_the_hard_graphs_that_set_its_constants(edges, pattern, truth, p):
    values, stderrs, lows, highs = draws(edges, p, pattern)
    assert np.mean((lows <= truth) & (truth <= highs)) >= 0.92
    assert np.mean(np.abs(values - truth) <= 1.96 * stderrs) < 0.95
    assert np.all((lows <= values) & (values <= highs))


def test_the_interval_holds_its_level_where_queries_leave_only_hidden_hubs():
    edges, rng = generators.power_law(1_000, 3_000, 2.1), np.random.default_rng(0)
    truth, query, held = graphs.count(edges), Oracle(edges, 1_000), 0
    for _ in range(100):
        samples = (visible(edges, row) for row in rng.random((2, 1_000)) < 0.9)
        low, high = graphs.estimate(*samples, p=0.9, query=query, budget=6).interval
        held += low <= truth <= high
    assert held >= 92


@pytest.mark.parametrize("pattern", ["edge", "triangle"])
@pytest.mark.parametrize("p", [0.1, 0.5, 0.9])
def test_the_interval_is_not_much_wider_where_the_normal_one_holds(pattern, p):
    _, stderrs, lows, highs = draws(generators.ring(1_000, 3), p, pattern, trials=20)
    assert np.mean(highs - lows) <= 1.5 * np.mean(2 * 1.96 * stderrs)


@pytest.mark.parametrize("edges", [generators.biclique(2, 30), generators.clique(5)])
def test_nothing_is_in_doubt_when_nobody_hides(edges):
    found = graphs.estimate(edges, p=0)
    assert (found.stderr, found.interval) == (0, (found.value, found.value))


def test_a_higher_level_gives_a_wider_interval():
    sample = graphs.hide(generators.rmat(7), 0.5)
    (low, high), (lower, higher) = (
        graphs.estimate(sample, p=0.5, level=level).interval for level in (0.8, 0.99)
    )
    assert lower < low < high < higher
