from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import graph_strategies as strategies
from twinbench import graphs as tuned
from twinbench.core.cores import at_most
from twinbench.core.graphs import generators
from twinbench.core.graphs.labels import numbered
from twinbench.impl.graphs.estimation import query_order
from twinbench.impl.graphs.estimation.simulation import control_variates, trials
from twinbench.impl.jit.thresholds import overridden
from twinbench.reference import graphs as reference
from twinbench.reference.graphs import queries
from twinbench.verification.graphs.properties import Oracle

PATTERNS = ("edge", "wedge", "triangle", "square", "4-clique")
SKEWED = generators.shuffled(generators.rmat(9, 8))


@st.composite
def designs(draw):
    edges, vertices = draw(strategies.graphs(9))
    p = draw(strategies.CHANCES | st.lists(strategies.CHANCES, min_size=vertices, max_size=vertices))
    options = {
        "pattern": draw(st.sampled_from(PATTERNS)),
        "method": draw(st.sampled_from(["auto", "plain", "thesis", "reuse"])),
        "choose": draw(st.sampled_from(["degree", "pairs"])),
        "budget": draw(st.integers(0, 12)),
    }
    return edges, vertices, p, draw(st.integers(2, 4)), draw(st.booleans()), options


@given(designs())
def test_estimates_and_error_bars_agree(design):
    edges, vertices, p, samples, told, options = design
    drawn, hidden = zip(
        *(tuned.hide(edges, p, seed=seed, return_hidden=True) for seed in range(samples)), strict=True
    )
    options |= {"p": p, "query": Oracle(edges, vertices), "hidden": hidden if told else None}
    ours, wanted = tuned.estimate(*drawn, **options), reference.estimate(*drawn, **options)
    assert (ours.value, ours.stderr, ours.queries) == pytest.approx(
        (wanted.value, wanted.stderr, wanted.queries), abs=1e-6
    )
    assert ours.interval == pytest.approx(wanted.interval, abs=1e-6)


def numbers(estimate):
    return [estimate.value, estimate.stderr, *estimate.interval, estimate.p or 0, estimate.queries]


@pytest.mark.parametrize("pattern", ["edge", "triangle"])
def test_estimates_error_bars_and_variances_agree_on_the_graphs_of_the_gate(pattern):
    rng = np.random.default_rng(0)
    for edges in filter(len, strategies.gate_graphs(60, edges=600, vertices=300)):
        vertices, samples, knows_hidden = edges.max() + 1, int(rng.integers(1, 4)), bool(rng.integers(2))
        p = rng.choice([0.07, 0.45, 0.8, 0.93])
        if is_per_vertex := rng.random() < 0.3:
            p = p * rng.uniform(0.8, 1, vertices)
        drawn, hidden = zip(
            *(tuned.hide(edges, p, seed=seed, return_hidden=True) for seed in range(samples)), strict=True
        )
        can_estimate_p = knows_hidden or samples > 1
        options = {
            "p": None if can_estimate_p and not is_per_vertex and len(edges) > 100 and p < 0.9 else p,
            "pattern": pattern,
            "hidden": hidden if knows_hidden else None,
            "method": str(
                rng.choice(["auto", "plain", "auto", "thesis", "reuse"][: 2 if samples == 1 else 5])
            ),
            "query": Oracle(edges, vertices),
            "budget": int(rng.integers(12)),
            "level": rng.choice([0.8, 0.95, 0.999]),
        }
        ours, wanted = (numbers(twin.estimate(*drawn, **options)) for twin in (tuned, reference))
        assert ours == pytest.approx(wanted, rel=1e-9, abs=1e-6)
        ours, wanted = (
            twin.variance(edges, p, pattern=pattern, hidden=knows_hidden) for twin in (tuned, reference)
        )
        assert ours == pytest.approx(wanted, rel=1e-9)


@pytest.mark.parametrize("pattern", ["edge", "triangle"])
@pytest.mark.parametrize("crawled", [0, 2])
def test_plans_agree(pattern, crawled):
    edges = generators.rmat(5, 6)
    for graph, p in (edges, 0.6), (edges, np.linspace(0.1, 0.7, 32)), (None, 0.9999):
        options = {"epsilon": 0.2, "delta": 0.1, "pattern": pattern, "crawled": crawled}
        assert astuple(tuned.plan(graph, p, **options)) == astuple(reference.plan(graph, p, **options))


def test_trials_agree_on_the_graphs_of_the_gate():
    for i, edges in enumerate(filter(len, strategies.gate_graphs(16, edges=150, vertices=100))):
        p = np.linspace(0.1, 0.8, 100) if i % 3 == 0 else 0.6
        options = {"pattern": PATTERNS[i % 5], "samples": 2, "budget": 4, "hidden": i % 2 == 0, "trials": 2}
        wanted = reference.simulate(edges, p, **options)
        assert tuned.simulate(edges, p, **options) == pytest.approx(wanted, rel=1e-9, abs=1e-9)


@settings(max_examples=150)
@given(designs())
def test_simulations_agree_in_every_trial(design):
    edges, _, p, samples, told, options = design
    options |= {"samples": samples, "hidden": told, "trials": 4}
    assert tuned.simulate(edges, p, **options) == pytest.approx(
        reference.simulate(edges, p, **options), abs=1e-9
    )


@pytest.mark.parametrize("pattern", ["edge", "triangle"])
@pytest.mark.parametrize("p", [0.6, np.linspace(0, 0.9, 64)], ids=["one p", "own p"])
def test_trials_agree_where_control_variates_are_not_zero(pattern, p, monkeypatch):
    monkeypatch.setattr(control_variates, "MAX_BYTES_PER_PASS", 1)
    edges = generators.rmat(6, 8)
    options = {"pattern": pattern, "samples": 3, "budget": 5, "hidden": True, "trials": 66}
    assert tuned.simulate(edges, p, **options) == pytest.approx(reference.simulate(edges, p, **options))


def test_trials_agree_past_a_word_and_a_chunk():
    edges, options = (
        generators.windmill(3),
        {"samples": 2, "budget": 3, "method": "thesis", "choose": "pairs", "trials": 530},
    )
    assert tuned.simulate(edges, 0.3, **options) == pytest.approx(reference.simulate(edges, 0.3, **options))


@pytest.mark.parametrize("pattern", PATTERNS)
@pytest.mark.parametrize("p", [0.4, np.linspace(0, 0.9, 512)], ids=["one p", "own p"])
def test_copies_that_fill_many_blocks_are_all_weighed(pattern, p):
    edges = SKEWED[:1500] if pattern == "square" else SKEWED
    visible, hidden = tuned.hide(edges, p, seed=3, return_hidden=True)
    wanted = reference.estimate(visible, p=p, pattern=pattern, hidden=hidden, level=None).value
    assert tuned.estimate(visible, p=p, pattern=pattern, hidden=hidden).value == pytest.approx(
        wanted, rel=1e-9
    )
    assert tuned.simulate(edges, p, pattern=pattern, hidden=True, trials=1, seed=3) == pytest.approx(
        wanted, rel=1e-9
    )


def test_threads_and_batches_do_not_change_a_simulation(monkeypatch):
    def run():
        return tuned.simulate(SKEWED[:1200], 0.3, samples=2, budget=9, trials=1_600).tolist()

    whole = run()
    monkeypatch.setattr(trials, "MAX_BATCH_BYTES", 1)
    with at_most(1):
        assert run() == whole


@pytest.mark.parametrize(
    "edges",
    [
        SKEWED,
        generators.book(400),
        generators.windmill(300),
        np.concatenate([generators.star(600), 1 + generators.ring(600, 2)]),
    ],
    ids=["skewed", "book", "windmill", "wheel"],
)
def test_the_closest_pairs_agree_around_long_lists(edges):
    _, graph = numbered(generators.shuffled(edges))
    assert query_order.query_order(graph, 50, 16).tolist() == queries.query_order(graph, 50, 16).tolist()
    for least in (1, 3):
        odd = np.arange(graph.vertices) % 2 == 1
        assert np.array_equal(
            *(twin.likeliest_missing_edges(graph, odd, 20, least) for twin in (query_order, queries))
        )


@pytest.mark.parametrize("min_unread_list", [0, 2**30], ids=["prefix filter", "every list read"])
def test_the_closest_pairs_agree_on_the_graphs_of_the_gate(min_unread_list):
    for edges in strategies.gate_graphs(20, edges=300):
        _, graph = numbered(edges)
        with overridden(query_order, MIN_UNREAD_LIST=min_unread_list):
            assert (
                query_order.query_order(graph, 12, 4).tolist() == queries.query_order(graph, 12, 4).tolist()
            )
