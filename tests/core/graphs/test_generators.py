import networkx as nx
import numpy as np
import pytest

from twinbench.core.graphs import generators


@pytest.mark.parametrize(
    ("edges", "wanted"),
    [
        (generators.matching(3), nx.caveman_graph(3, 2)),
        (generators.disjoint_triangles(3), nx.caveman_graph(3, 3)),
        (generators.clique(5), nx.complete_graph(5)),
        (generators.biclique(2, 4), nx.complete_bipartite_graph(2, 4)),
        (generators.star(4), nx.star_graph(4)),
        (generators.windmill(4), nx.windmill_graph(4, 3)),
        (generators.book(4), nx.complete_multipartite_graph(1, 1, 4)),
        (generators.ring(9, 2), nx.circulant_graph(9, [1, 2])),
        (generators.uniform(6, 1), nx.complete_graph(6)),
        (generators.shuffled(generators.windmill(4)), nx.windmill_graph(4, 3)),
    ],
)
def test_a_family_is_the_graph_that_networkx_builds(edges, wanted):
    assert len(edges) == wanted.number_of_edges()
    assert nx.is_isomorphic(nx.Graph(edges.tolist()), wanted)


@pytest.mark.parametrize(
    ("generate", "edges", "skewed"),
    [
        (lambda seed: generators.uniform(1000, 0.02, seed), 9_990, False),
        (lambda seed: generators.geometric(2000, 10, seed), 10_000, False),
        (lambda seed: generators.power_law(4000, 10_000, seed=seed), 9_500, True),
        (lambda seed: generators.rmat(12, 2, seed), 7_800, True),
    ],
)
def test_a_random_family_is_simple_seeded_and_of_its_size_and_shape(generate, edges, skewed):
    drawn = generate(1)
    assert nx.Graph(drawn.tolist()).number_of_edges() == len(drawn) == pytest.approx(edges, rel=0.08)
    assert (drawn[:, 0] != drawn[:, 1]).all()
    assert (np.bincount(drawn.ravel()).max() > 100) == skewed
    assert np.array_equal(drawn, generate(1))
    assert not np.array_equal(drawn, generate(2))
