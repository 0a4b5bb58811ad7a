from itertools import product

import networkx as nx
import numpy as np
import pytest

from twinbench import graphs as tuned
from twinbench.core.graphs import generators
from twinbench.reference import graphs as reference
from twinbench.verification.graphs.means import visible
from twinbench.verification.graphs.properties import Oracle, by_brute_force

PATTERNS = ("edge", "wedge", "triangle", "square", "4-clique")
DIAMOND = np.array([(0, 1), (2, 0), (1, 2), (3, 1), (2, 3)])
FAN = [(4, 0), (1, 4), (2, 4), (4, 3), (0, 1), (2, 1), (2, 3)]
OWN_P = np.array([0.3, 0.8, 0.0, 0.55, 0.1])
both_twins = pytest.mark.parametrize("graphs", [tuned, reference], ids=["tuned", "reference"])


def every_estimate(graphs, edges, p, samples=1, told=False, **options):
    """The chance of each way to hide in each sample, and the estimate from it."""
    vertices = edges.max() + 1
    each_p = np.resize(p, vertices)
    chances, estimates = [], []
    for hidden in np.reshape(
        list(product([False, True], repeat=samples * vertices)), (-1, samples, vertices)
    ):
        if chance := np.where(hidden, each_p, 1 - each_p).prod():
            lists = [np.flatnonzero(row) for row in hidden] if told else None
            estimates.append(
                graphs.estimate(*(visible(edges, row) for row in hidden), p=p, hidden=lists, **options)
            )
            chances.append(chance)
    return np.array(chances), estimates


@both_twins
@pytest.mark.parametrize("pattern", PATTERNS)
@pytest.mark.parametrize("p", [0.7, OWN_P], ids=["one p", "own p"])
@pytest.mark.parametrize("told", [False, True])
def test_one_sample_is_unbiased_for_every_pattern(graphs, pattern, p, told):
    edges = np.array([*FAN, (0, 2)])
    chances, estimates = every_estimate(graphs, edges, p, told=told, pattern=pattern, level=None)
    assert chances @ [each.value for each in estimates] == pytest.approx(
        by_brute_force(edges, 5, pattern), rel=1e-9
    )


@pytest.mark.parametrize("method", ["plain", "thesis", "reuse", "auto"])
@pytest.mark.parametrize(
    ("pattern", "p", "options"),
    [
        ("triangle", 0.6, {"told": True, "budget": 2}),
        ("triangle", OWN_P, {"budget": 2}),
        ("edge", OWN_P, {"told": True, "budget": 1}),
        ("square", 0.4, {"budget": 3, "choose": "pairs"}),
    ],
)
def test_two_samples_with_queries_are_unbiased(method, pattern, p, options):
    chances, estimates = every_estimate(
        tuned, DIAMOND, p, 2, pattern=pattern, method=method, query=Oracle(DIAMOND, 4), level=None, **options
    )
    assert chances @ [each.value for each in estimates] == pytest.approx(
        by_brute_force(DIAMOND, 4, pattern), rel=1e-9
    )


@pytest.mark.parametrize("told", [False, True])
def test_halves_of_unequal_size_are_unbiased(told):
    edges = generators.clique(3)
    options = {"query": Oracle(edges, 3), "budget": 1, "level": None}
    chances, estimates = every_estimate(tuned, edges, 0.7, 3, told, **options)
    assert chances @ [each.value for each in estimates] == pytest.approx(1, rel=1e-9)


@both_twins
@pytest.mark.parametrize("pattern", ["edge", "triangle"])
@pytest.mark.parametrize("p", [0.2, 0.9, OWN_P], ids=["0.2", "0.9", "own p"])
@pytest.mark.parametrize("told", [False, True])
def test_the_variance_is_exact_and_its_estimate_unbiased(graphs, pattern, p, told):
    edges = np.array(FAN)
    chances, estimates = every_estimate(graphs, edges, p, told=told, pattern=pattern, method="plain")
    variance = (
        chances @ (np.array([each.value for each in estimates]) - by_brute_force(edges, 5, pattern)) ** 2
    )
    assert graphs.variance(edges, p, pattern=pattern, hidden=told) == pytest.approx(variance, rel=1e-9)
    mean_estimate = chances @ [each.stderr**2 for each in estimates]
    if p is OWN_P:  # Copies differ, so the estimate is only near, and errs mostly on the safe side.
        assert 0.95 * variance <= mean_estimate <= 1.5 * variance
    else:
        assert mean_estimate == pytest.approx(variance, rel=1e-9)


@both_twins
@pytest.mark.parametrize("pattern", ["edge", "triangle"])
@pytest.mark.parametrize(("samples", "budget"), [(1, 0), (2, 2)])
def test_auto_stays_unbiased_where_vertices_have_witnesses_to_trust(graphs, pattern, samples, budget):
    edges, p = generators.clique(6), np.array([0.6, 0.3, 0.5, 0, 0, 0])
    options = {"pattern": pattern, "query": Oracle(edges, 6), "budget": budget, "level": None}
    told, unaware = (every_estimate(graphs, edges, p, samples, told, **options) for told in (True, False))
    (chances, steadied), (_, plain) = told, unaware
    assert [each.value for each in steadied] != pytest.approx([each.value for each in plain])
    truth = {"edge": 15, "triangle": 20}[pattern]
    assert chances @ [each.value for each in steadied] == pytest.approx(truth, rel=1e-9)


@pytest.mark.parametrize("p", [0.5, 0.9])
@pytest.mark.parametrize("budget", [0, 30])
@pytest.mark.parametrize(
    "edges", [generators.disjoint_triangles(300), generators.ring(300, 3), generators.rmat(8, 8)]
)
def test_auto_with_hidden_is_as_good_as_plain_with_or_without(edges, budget, p):
    def spread(method, hidden):
        return tuned.simulate(edges, p, samples=2, budget=budget, method=method, hidden=hidden).std()

    assert spread("auto", True) < 1.05 * min(spread("plain", True), spread("plain", False))


def test_knowing_who_hides_takes_the_hubs_out_of_the_variance():
    odds = 0.6 / 0.4
    assert tuned.variance(generators.star(50), 0.6, pattern="edge", hidden=True) == pytest.approx(
        50 * odds**2
    )
    at_edges = 50**2 + 100
    assert tuned.variance(generators.book(50), 0.6, hidden=True) == pytest.approx(
        odds**2 * at_edges + 200 * odds**3
    )


@both_twins
@pytest.mark.parametrize(
    ("method", "value"), [("plain", 3 / 0.84375), ("thesis", 3 / 0.75), ("reuse", 2 + 1 / 0.75)]
)
def test_each_method_weighs_a_windmill_as_defined(graphs, method, value):
    edges = generators.windmill(4)
    first, second = (visible(edges, np.isin(np.arange(9), hidden)) for hidden in ([5, 6, 7, 8], [7, 8]))
    found = graphs.estimate(first, second, p=0.5, method=method, query=Oracle(edges, 9), budget=1)
    assert (found.value, found.queries) == (pytest.approx(value), int(method != "plain"))


@both_twins
@pytest.mark.parametrize(("choose", "wanted"), [("degree", {"hub", "a", "b"}), ("pairs", {"hub", "x", "y"})])
def test_queries_follow_the_rule_in_the_users_own_labels(graphs, choose, wanted):
    graph = nx.Graph([(end, page) for end in "xy" for page in range(3)])
    for centre, leaves in (("hub", 9), ("c", 4), ("b", 4), ("a", 4)):
        graph.add_edges_from((centre, (centre, leaf)) for leaf in range(leaves))
    asked = []
    graphs.estimate(
        graph,
        graph,
        p=0.5,
        method="thesis",
        choose=choose,
        budget=3,
        query=lambda v: asked.append(v) or graph[v],
    )
    assert sorted(asked) == sorted(wanted)


def test_a_single_sample_spends_no_query():
    found = tuned.estimate(DIAMOND, p=0.5, query=Oracle(DIAMOND, 4), budget=2)
    assert found == tuned.estimate(DIAMOND, p=0.5, method="plain")


@pytest.mark.parametrize(("samples", "told"), [(1, True), (2, False), (3, False)])
def test_an_unknown_p_is_estimated_whatever_vertices_have_no_edge(samples, told):
    loops = np.repeat(np.arange(10_000, 20_000), 2).reshape(-1, 2)
    edges = np.concatenate([generators.ring(10_000, 3), loops])
    drawn, hidden = zip(
        *(tuned.hide(edges, 0.4, seed=seed, return_hidden=True) for seed in range(samples)), strict=True
    )
    found = tuned.estimate(*drawn, p=None, hidden=hidden if told else None)
    assert found.p == pytest.approx(0.4, abs=0.02)
    assert abs(found.value - 30_000) < 4 * found.stderr < 3_000


@pytest.mark.parametrize("p", [0.1, 0.5, 0.9])
@pytest.mark.parametrize(
    "edges",
    [
        generators.disjoint_triangles(300),
        generators.geometric(300, 8),
        generators.windmill(300),
        generators.rmat(8),
    ],
    ids=["apart", "geometric", "hub", "rmat"],
)
def test_auto_does_not_lose_to_the_plain_union(edges, p):
    spread = {
        method: tuned.simulate(edges, p, samples=2, budget=30, method=method, trials=8_000).std()
        for method in ("auto", "plain")
    }
    assert spread["auto"] < 1.02 * spread["plain"]


def test_auto_has_at_most_six_tenths_of_the_error_of_the_thesis():
    def spread(edges, method):
        return tuned.simulate(edges, 0.5, samples=2, budget=40, method=method, trials=2_000).std()

    some = (
        generators.rmat(10),
        generators.power_law(5_000, 20_000),
        generators.geometric(2_000, 10),
        generators.windmill(500),
    )
    assert np.exp(np.mean([np.log(spread(edges, "auto") / spread(edges, "thesis")) for edges in some])) < 0.6
