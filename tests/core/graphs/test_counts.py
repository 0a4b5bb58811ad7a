import gzip
import json

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from twinbench import graphs as tuned
from twinbench.core.graphs import conversion, generators
from twinbench.reference import graphs as reference

PATTERNS = ("vertex", "edge", "wedge", "triangle", "square", "4-clique")
KITE = np.array([(0, 1), (0, 2), (1, 2), (1, 3), (2, 3), (3, 2), (4, 4)])
KITE_COUNTS = dict(zip(PATTERNS, (5, 5, 8, 2, 1, 0), strict=True))
NAMES = ["ann", (1, "b"), 2.5, frozenset({3}), 10**30]

pytestmark = pytest.mark.parametrize("graphs", [tuned, reference], ids=["tuned", "reference"])


def read_only(array):
    array.flags.writeable = False
    return array


FORMS = {
    "list": KITE.tolist(),
    "int8": KITE.astype(np.int8) - 2,
    "big-endian": KITE.astype(">i4"),
    "by columns": np.asfortranarray(KITE),
    "read-only": read_only(KITE.copy()),
    "both ends of int64": np.array([-(2**63), -1, 0, 2**53 + 1, 2**63 - 1])[KITE],
    "top of uint64": np.uint64(2**64 - 1) - KITE.astype(np.uint64),
    "strings": np.array(list("abcde"))[KITE],
    "long strings": np.array(["", "é" * 31, "é" * 30 + "e", "a\0b", "a\0c"])[KITE],
    "bytes": np.array([b"a", b"ab", b"b", b"", b"ba"])[KITE],
    "objects around a word long": np.array(["", "abcdefgh", "abcdefghi", "abcdefg", "abcdefgé"], object)[
        KITE
    ],
    "one object far the longest": np.array(["a" * 999, "a", "b", "c", "d"], object)[KITE],
    "digits beside numbers": np.array([1, "1", 2, "2", 2**63], object)[KITE],
    "networkx": nx.Graph([(NAMES[u], NAMES[v]) for u, v in KITE]),
    "networkx with an isolated vertex": nx.disjoint_union(nx.diamond_graph(), nx.empty_graph(1)),
    "directed multigraph": nx.MultiDiGraph(KITE.tolist() * 2),
    "directed, with an end that nothing leaves": nx.DiGraph(KITE[:, ::-1].tolist()),
    **{
        layout: sparse.coo_array((np.ones(6), KITE[:6].T), (5, 5)).asformat(layout)
        for layout in ("bsr", "csc", "dia", "dok", "lil")
    },
    "sparse array": sparse.csr_array((np.ones(6), KITE[:6].T), (5, 5)),
    "sparse matrix with a stored zero": sparse.coo_matrix(
        ([1] * 6 + [0], np.vstack([KITE[:6], (0, 3)]).T), (5, 5)
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_graph_gives_the_same_counts(graphs, form):
    assert graphs.counts(FORMS[form], PATTERNS) == KITE_COUNTS
    assert graphs.count(FORMS[form]) == 2


@pytest.mark.parametrize("empty", [[], np.empty((0, 2)), nx.Graph(), sparse.csr_array((0, 0))])
def test_an_empty_graph_has_nothing(graphs, empty):
    assert set(graphs.counts(empty, PATTERNS).values()) == {0}
    assert graphs.hide(empty, 0.5).shape == (0, 2)
    assert graphs.estimate(empty, p=0.5).value == graphs.variance(empty, 0.5) == 0
    assert graphs.simulate(empty, 0.5, trials=3, samples=2, budget=4, choose="pairs").tolist() == [0, 0, 0]


def test_strings_whose_hashes_collide_stay_apart(graphs, monkeypatch):
    monkeypatch.setattr(conversion, "draw", lambda key, index: 0 * index)
    assert graphs.counts(FORMS["strings"], PATTERNS) == KITE_COUNTS


@pytest.mark.parametrize("name", [lambda v: v * 10**12 - 10**16, "v{:06}".format], ids=["sparse", "text"])
def test_many_labels_come_back_in_their_order(graphs, name):
    ring = generators.ring(20_000, 1)
    labels = np.array([name(v) for v in range(20_000)])
    assert graphs.hide(labels[ring[::-1, ::-1]], 0).tolist() == labels[ring].tolist()


@pytest.mark.parametrize("prefix", ["v", "v\0", "\ud800"], ids=["plain", "zero", "surrogate"])
def test_many_strings_stay_apart_whatever_they_hold(graphs, prefix):
    labels = np.array([f"{prefix}{v}" for v in range(9_000)], object)
    assert graphs.count(labels[generators.ring(9_000, 2)]) == 9_000


def test_wedges_are_counted_past_32_bits(graphs):
    assert graphs.count(generators.star(100_000), "wedge") == 4_999_950_000


def test_hiding_loses_just_the_edges_between_hidden_vertices(graphs):
    graph = nx.relabel_nodes(nx.gnp_random_graph(400, 0.03, seed=1), lambda v: (v % 7, f"v{v}"))
    visible, hidden = graphs.hide(graph, 0.3, seed=5, return_hidden=True)
    assert 80 < len(hidden) < 160
    graph.remove_edges_from(list(graph.subgraph(hidden).edges))
    assert sorted(map(sorted, visible.tolist())) == sorted(map(sorted, graph.edges))


def test_who_hides_depends_on_the_seed_and_the_label_alone(graphs):
    edges = generators.ring(200, 2) * 10**15
    _, hidden = graphs.hide(edges, 0.5, seed=2**64 - 1, return_hidden=True)
    _, of_a_part = graphs.hide(edges[:100, ::-1], 0.5, seed=2**64 - 1, return_hidden=True)
    assert of_a_part.tolist() == np.intersect1d(hidden, edges[:100]).tolist()
    assert graphs.hide(edges, 0.5, return_hidden=True)[1].tolist() != hidden.tolist()


def test_each_vertex_hides_with_its_own_chance(graphs):
    p = np.resize([0, 0.1, 0.7], 30_000)
    _, hidden = graphs.hide(generators.matching(15_000), p, return_hidden=True)
    assert np.bincount(hidden % 3) / 10_000 == pytest.approx([0, 0.1, 0.7], abs=0.025)


@pytest.mark.parametrize(
    "name", ["as-caida", "ca-grqc", "email-enron", "facebook", "gnutella25", "wiki-vote"]
)
def test_real_graphs_have_the_counts_and_variances_of_outside_tools(graphs, shared, name):
    wanted = json.loads((shared / "expected/graphs.json").read_text())[f"{name}.txt.gz"]
    with gzip.open(shared / f"data/graphs/{name}.txt.gz", "rt") as lines:
        edges = np.array([line.split()[:2] for line in lines if line[0].isdigit()], np.int64)
    counts = graphs.counts(edges, PATTERNS[:4])
    assert list(counts.values()) == [wanted[key] for key in ("vertices", "edges", "wedges", "triangles")]
    assert graphs.count(edges) == wanted["triangles"]

    if graphs is reference and wanted["triangles"] > 100_000:
        return  # It takes seconds, and the smaller graphs try the same code.
    p, q = 0.3, 0.7
    of_edges = (p**2 * q**2 * wanted["edges"] + p**3 * q * wanted["sum_degree_squared"]) / (1 - p**2) ** 2
    assert graphs.variance(edges, p, pattern="edge") == pytest.approx(of_edges, rel=1e-9)
    at_vertices = 4 * p**3 * q**3 * (wanted["triangles"] + wanted["sum_vertex_triangles_squared"])
    at_edges = p**2 * q**2 * (1 - 2 * p) ** 2 * wanted["sum_edge_triangles_squared"]
    assert graphs.variance(edges, p) == pytest.approx(
        (at_vertices + at_edges) / (q**2 * (1 + 2 * p)) ** 2, rel=1e-9
    )
