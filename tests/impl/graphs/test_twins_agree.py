import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import graph_strategies as strategies
from twinbench import graphs as tuned
from twinbench.core.cores import at_most
from twinbench.core.graphs import generators
from twinbench.core.graphs.labels import numbered
from twinbench.impl.graphs import simulation, steadying
from twinbench.impl.graphs import twin as tuned_twin
from twinbench.reference import graphs as reference
from twinbench.reference.graphs import twin as reference_twin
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
def test_trials_agree_where_witnesses_are_trusted(pattern, p, monkeypatch):
    monkeypatch.setattr(steadying, "PASS_BYTES", 1)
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
    monkeypatch.setattr(simulation, "BATCH_BYTES", 1)
    with at_most(1):
        assert run() == whole


@pytest.mark.parametrize(
    "edges",
    [
        generators.rmat(13, 6),
        generators.geometric(6_000, 110),
        np.concatenate([generators.clique(130), generators.matching(40_000)]),
        generators.uniform(1_100, 0.15),
    ],
    ids=["hubs", "long lists", "a clique in a matching", "dense"],
)
def test_every_way_to_count_triangles_agrees_through_repeats_loops_and_sparse_labels(edges):
    edges = generators.shuffled(np.concatenate([edges, edges[::3], edges[::50, [0, 0]]]))
    wanted = reference.counts(edges)
    assert tuned.count(edges) == wanted["triangle"]
    assert tuned.counts(edges * 2**40 - 2**62) == wanted


@pytest.mark.parametrize("stride", [1, 9, 2**33], ids=["dense labels", "gaps", "hashed labels"])
@pytest.mark.parametrize("reach", [1, 8, 9, 17, 25, 100])
def test_one_repeat_is_found_in_a_list_of_any_length(reach, stride):
    vertices = 40_000 // reach + 2_000
    ring = generators.shuffled(generators.ring(vertices, reach)) * stride - 5
    edges = np.concatenate([ring, ring[:: 3 * reach, ::-1], ring[:: 7 * reach, [1, 1]]])
    triangles = vertices * reach * (reach - 1) // 2
    assert tuned.counts(edges) == {"vertex": vertices, "edge": vertices * reach, "triangle": triangles}


@pytest.mark.parametrize("threads", [1, 2])
def test_graphs_that_fill_many_buckets_are_counted_on_any_threads(threads):
    blades, vertices = 200_000, 140_000
    with at_most(threads):
        assert tuned.count(generators.shuffled(generators.windmill(blades))) == blades
        assert tuned.count(generators.ring(vertices, 4)) == 6 * vertices
        assert tuned.count(generators.clique(1_100)) == 1_100 * 1_099 * 1_098 // 6


@pytest.mark.parametrize("edges", [generators.rmat(9), generators.uniform(90, 0.85)], ids=["skewed", "dense"])
def test_squares_and_cliques_agree_where_lists_pass_a_word(edges):
    assert tuned.counts(edges, PATTERNS) == reference.counts(edges, PATTERNS)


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
    assert tuned_twin.choose(graph, 50, 16).tolist() == reference_twin.choose(graph, 50, 16).tolist()
    for least in (1, 3):
        odd = np.arange(graph.vertices) % 2 == 1
        assert np.array_equal(
            *(twin.open_pairs(graph, odd, 20, least) for twin in (tuned_twin, reference_twin))
        )


def test_no_graph_gets_the_lists_of_an_earlier_one_while_python_exits():
    program = """if True:
        import atexit
        atexit.register(lambda: print(*(round(variance(matching(m), 0.5) * 3) for m in range(1, 30))))
        from twinbench.core.graphs.generators import matching
        from twinbench import graphs
        def variance(edges, p):
            return graphs.variance(edges, p, pattern="edge")
        variance(matching(1), 0.5)
    """
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.split() == [str(edges) for edges in range(1, 30)]
