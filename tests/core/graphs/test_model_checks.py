from itertools import product

import numpy as np
import pytest

from twinbench import graphs
from twinbench.core.graphs import generators
from twinbench.core.graphs.labels import Graph
from twinbench.core.graphs.model_checks import log_chance_of_losing
from twinbench.reference import graphs as reference

twins = pytest.mark.parametrize("twin", [graphs, reference], ids=["tuned", "reference"])
ONLY_VALUE = {"pattern": "edge", "method": "plain", "level": None}

DENSE, SKEWED = generators.uniform(150, 0.3), generators.power_law(2000, 8000)
KINDS = {
    "star": generators.star(300),
    "book": generators.book(200),
    "hubs": generators.biclique(4, 200),
    "windmill": generators.windmill(150),
    "clique": generators.clique(60),
    "matching": generators.matching(300),
    "ring": generators.ring(300, 3),
    "power law": generators.power_law(300, 900),
}


def visible(edges, hides):
    return edges[~hides[edges].all(axis=1)]


@twins
@pytest.mark.parametrize(("edges", "p"), [(DENSE, 0.5), (DENSE, 0.7), (SKEWED, 0.1), (SKEWED, 0.9)])
def test_one_seed_twice_is_refused(twin, edges, p):
    sample = twin.hide(edges, p)
    for options in {}, ONLY_VALUE, {"p": np.full(2000, p)}:
        with pytest.raises(ValueError, match=r"samples 1 and 2 are too alike .* seed of its own"):
            twin.estimate(sample, sample[::-1, ::-1], **{"p": p} | options)


def test_samples_that_share_most_of_their_luck_are_refused():
    first, other = (graphs.hide(SKEWED, 0.5, seed=seed) for seed in (0, 1))
    for second in first[50:], np.vstack([first[50:], other[::99]]), graphs.hide(SKEWED, 0.55):
        for p in 0.5, None:
            with pytest.raises(ValueError, match="samples 1 and 3 are too alike"):
                graphs.estimate(first, other, second, p=p)


@twins
@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        (lambda hidden: [], "lists 0 of"),
        (lambda hidden: hidden.astype(str), r"such as '\d+', are none of the sample's, such as \d+"),
        (lambda hidden: hidden[::2], "List all that hide"),
    ],
)
def test_a_hidden_that_lacks_many_is_refused(twin, wrong, words):
    sample, hidden = twin.hide(SKEWED, 0.5, return_hidden=True)
    with pytest.raises(ValueError, match=f"hidden contradicts sample 1 and p.*{words}"):
        twin.estimate(sample, p=0.5, hidden=wrong(hidden))


@pytest.mark.parametrize("p", [0, 0.2, 0.8])
def test_a_hidden_from_another_p_is_refused(p):
    sample, hidden = graphs.hide(SKEWED, 0.5, return_hidden=True)
    with pytest.raises(ValueError, match="hidden contradicts"):
        graphs.estimate(sample, p=p, hidden=hidden)


@pytest.mark.parametrize("edges", KINDS.values(), ids=KINDS)
def test_honest_samples_pass_even_if_the_hubs_are_made_to_show_or_hide(edges):
    rng, hubs = np.random.default_rng(0), np.argsort(-np.bincount(edges.ravel()))[:4]
    for p, forced in product([0, 0.001, 0.1, 0.5, 0.8, 0.99, 0.9999], [None, False, True]):
        hides = rng.random((3, edges.max() + 1)) < p
        if p and forced is not None:
            hides[:, hubs] = forced
        samples, hidden = [visible(edges, row) for row in hides], [np.flatnonzero(row) for row in hides]
        assert np.isfinite(graphs.estimate(*samples, p=p, hidden=hidden, **ONLY_VALUE).value)


def test_a_crawler_may_number_the_vertices_that_show_first():
    hides = np.random.default_rng(0).random(2000) < 0.5
    labels = np.argsort(np.argsort(hides, kind="stable"))
    found = graphs.estimate(labels[visible(SKEWED, hides)], p=0.5, hidden=labels[hides], pattern="edge")
    assert found.value == pytest.approx(len(SKEWED), rel=0.05)


@pytest.mark.parametrize("edges", [generators.clique(24), generators.matching(12), generators.star(23)])
@pytest.mark.parametrize("p", [0, 1e-6, 0.5, 0.9999])
def test_the_least_likely_outcomes_of_a_small_graph_pass(edges, p):
    for hides in np.zeros(24, bool), np.arange(24) > 0, np.arange(24) % 2 > 0:
        sample, hidden = visible(edges, hides), np.flatnonzero(hides)
        assert np.isfinite(graphs.estimate(sample, sample, p=p, hidden=[hidden] * 2, **ONLY_VALUE).value)


@pytest.mark.parametrize("seed", range(12))
def test_the_bound_holds_over_all_sets_of_hidden_vertices(seed):
    rng = np.random.default_rng(seed)
    edges, p = generators.uniform(8, rng.uniform(0.3, 1), seed), rng.uniform(0.1, 0.75, 8)
    hides = np.array(list(product([False, True], repeat=8)))
    chances = np.where(hides, p, 1 - p).prod(axis=1)
    bounds = np.exp([log_chance_of_losing(Graph(edges, len(p)), row[edges].all(axis=1), p) for row in hides])
    assert bounds.min() < 0.9
    assert all(chances[bounds <= bound].sum() <= bound * (1 + 1e-12) for bound in bounds)


@twins
def test_samples_with_too_little_in_common_are_refused(twin):
    samples = [twin.hide(SKEWED, 0.5, seed=seed) for seed in (0, 1)]
    for p in 0, 0.1, 0.3, np.full(2000, 0.3):
        with pytest.raises(ValueError, match=r"too little in common .* p is too low"):
            twin.estimate(*samples, p=p, **ONLY_VALUE)
    assert twin.estimate(*samples, p=None, **ONLY_VALUE).p == pytest.approx(0.5, abs=0.1)
    with pytest.raises(ValueError, match="name its vertices alike"):
        twin.estimate(samples[0], samples[1] + 2000, p=0.5, **ONLY_VALUE)


def test_a_hub_that_hides_is_no_sign_of_a_wrong_p():
    hubs = KINDS["hubs"]
    hides = np.bincount(hubs.ravel()) > 4
    hides[np.flatnonzero(~hides)[::10]] = True  # Ten times the edges that are expected go with them.
    assert graphs.estimate(hubs, visible(hubs, hides), p=0.1, **ONLY_VALUE).value > 0
