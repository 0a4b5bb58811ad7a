"""A triangle with a tail, and one vertex with no edge, in every format that declares its vertices."""

import io
import tarfile

import networkx as nx
import numpy as np
import pytest
import scipy.io
import scipy.sparse

from tests.core.files.conftest import saved

PAW = nx.Graph([(1, 2), (1, 3), (2, 3), (3, 4)])
PAW.add_node(5)
MATRIX = nx.to_numpy_array(PAW, dtype=int)
ROWS = [",".join(map(str, row)) for row in MATRIX]
PAIRS = "2 1\n3 1\n3 2\n4 3\n"
NESTED = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns"><graph edgedefault="undirected">
<node id="a"/><node id="box"><graph><node id="A"/><node id="c"/><node id="d"/>
<edge source="A" target="c"/><edge source="c" target="d"/></graph></node>
<edge source="a" target="A"/><edge source="a" target="c"/></graph></graphml>"""


def tarred(**members):
    def write(stream):
        with tarfile.open(fileobj=stream, mode="w:bz2") as archive:
            for name, text in members.items():
                member = tarfile.TarInfo(f"paw/{name}")
                member.size = len(text)
                archive.addfile(member, io.BytesIO(text.encode()))

    return saved(write)


def graph_of(read):
    graph = nx.Graph(read.ends.rows())
    graph.add_nodes_from(("alone", place) for place in range(read.isolated))
    return graph


PAWS = {
    "nested.graphml": NESTED,
    "a.gexf": "\n".join(nx.generate_gexf(PAW)),
    "a.gml": 'Creator "Zoë"\n' + "\n".join(nx.generate_gml(PAW)),
    "repeats.gml": "\n".join(nx.generate_gml(PAW))[:-1] + "edge [ source 0 target 1 ] ]",
    "a.net": "\n".join(nx.generate_pajek(nx.relabel_nodes(PAW, str))),
    "sections.net": "% note\n*Network paw\n*Vertices 5\n*Arcs\n1 2 0.5\n*Edges\n2 3\n*Edgeslist\n3 1 4\n",
    "matrix.net": "*vertices 5\n*matrix\n"
    + "\n".join(ROWS).replace(",", " ")
    + "\n*Partition p\n*Vertices 5",
    "a.col": "c the paw\np edge 5 4\n" + "".join(f"e {pair}\n" for pair in PAIRS.splitlines()),
    "pace.gr": "p tw 5 4\n" + PAIRS,
    "a.graph": "% note\n5 4\n2 3\n1 3\n1 2 4\n3\n\n",
    "metis.txt": "5 4 011\n9 2 7 3 7\n9 1 7 3 7\n9 1 7 2 7 4 7\n9 3 7\n9\n",
    "a.adjlist": "\n".join(nx.generate_adjlist(PAW)),
    "no-line-end.mtx": "%%MatrixMarket matrix coordinate pattern symmetric\n5 5 4\n" + PAIRS[:-1] + " ",
    "one-mark.mtx": "%MatrixMarket matrix coordinate pattern symmetric\n5 5 4\n" + PAIRS,
    "dense.mtx": saved(lambda stream: scipy.io.mmwrite(stream, MATRIX)),
    "no-banner.mtx": "5 4\n" + PAIRS,
    "sizes.mtx": "% note\n5 5 4\n" + PAIRS,
    "a.npz": saved(lambda stream: scipy.sparse.save_npz(stream, scipy.sparse.csr_array(MATRIX))),
    "a.npy": saved(lambda stream: np.save(stream, MATRIX)),
    "a.mat": saved(
        lambda stream: scipy.io.savemat(
            stream, {"Problem": {"A": scipy.sparse.csc_array(1.0 * MATRIX), "id": 7}}
        )
    ),
    "bare.csv": "\n".join(ROWS),
    "names-above.csv": "\n".join(["a,b,c,d,e", *ROWS]),
    "numbers-above.csv": "\n".join(["0,1,2,3,4", *ROWS]),
    "names-twice.csv": "\n".join(
        [",a,b,c,d,e", *(f"{a},{row}" for a, row in zip("abcde", ROWS, strict=True))]
    ),
    "from-R.csv": "\n".join([",X1,X2,X3,X4,X5", *(f"{a},{row}" for a, row in enumerate(ROWS, 1))]),
    "a.tar.bz2": tarred(**{"README.paw": "About it", "paw.col": "p tw 5 4\n" + PAIRS}),
}


@pytest.mark.parametrize("name", PAWS)
def test_every_format_gives_the_graph_with_all_its_vertices(files, name):
    assert nx.is_isomorphic(graph_of(files.graph(PAWS[name], name)), PAW)


@pytest.mark.parametrize("name", ["nested.graphml", "a.gml", "a.net", "a.col", "a.graph", "one-mark.mtx"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_format_is_known_by_its_content(files, name, encoding):
    content = PAWS[name].replace("\n", "\r\n").encode(encoding)
    assert nx.is_isomorphic(graph_of(files.graph(content, "download")), PAW)


@pytest.mark.parametrize("name", ["no-line-end.mtx", "a.graph", "a.npz", "names-twice.csv"])
def test_a_format_that_implies_both_directions_repeats_no_edge(files, name):
    assert len(files.edges(PAWS[name], name)) == 4


def test_a_wide_matrix_with_names_is_no_list_of_neighbours(files):
    ring = nx.relabel_nodes(nx.cycle_graph(250), "v{}".format)
    assert nx.utils.edges_equal(files.edges(nx.to_pandas_adjacency(ring, dtype=int).to_csv()), ring.edges)


def test_a_cycle_in_metis_is_no_list_of_edges_and_a_list_of_edges_is_no_metis(files):
    assert files.edges("4 4\n2 4\n1 3\n2 4\n1 3\n") == [(1, 2), (1, 4), (2, 3), (3, 4)]
    assert files.edges(PAIRS, "edges.graph") == [(2, 1), (3, 1), (3, 2), (4, 3)]
    assert files.edges("4 3\n1 2\n2 7\n1 7\n", "edges.mtx") == [(4, 3), (1, 2), (2, 7), (1, 7)]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.col", PAWS["a.col"].replace("e 4 3\n", ""), "4 edges, and only 3"),
        ("a.col", PAWS["a.col"].replace("e 4 3", "e 4 6"), "line 6 .* up to 5"),
        ("a.graph", PAWS["a.graph"].replace("1 2 4", "1 2 5"), "both of its ends"),
        ("a.graph", PAWS["a.graph"].replace("1 2 4", "1 2 4 5"), "need 8 neighbours, not 9"),
        ("a.net", "*Vertices 3\n*Edges\n1 2\n2\n", "line 4"),
        ("a.net", "*Vertices 2\n*Edges\n1 2\n*Vertices 2\n", "line 4"),
        ("a.mtx", "5 5 9\n" + PAIRS, "9 entries, and only 4"),
        ("a.graphml", NESTED.replace("</graph></graphml>", "<hyperedge/></graph></graphml>"), "hyperedges"),
        ("a.graphml", NESTED.replace("</graphml>", '<graph id="b"/></graphml>'), "--part .*'1', 'b'"),
        ("a.gml", PAWS["a.gml"][:-20], "expected"),
        ("a.adjlist", "\n".join(nx.generate_multiline_adjlist(PAW)), "write_adjlist"),
        ("a.txt", "graph {\n a -- b;\n}\n", "Graphviz"),
        ("a.txt", '{"nodes": [], "links": []}', "JSON"),
        ("a.txt", "network n {\n}\n", "Bayesian network"),
    ],
    ids=lambda value: value[:12],
)
def test_a_damaged_or_foreign_file_is_refused_by_its_cause(files, name, text, cause):
    with pytest.raises(ValueError, match=f"{name}: .*{cause}"):
        files.graph(text, name)


def test_konect_numbers_each_side_of_a_bipartite_graph_on_its_own(files):
    pairs = "1 2 5\n2 3 5\n3 1 4\n1 1 4\n"
    graph = graph_of(files.graph("% bip weighted\n% 4 3 3\n" + pairs))
    assert nx.is_isomorphic(graph, nx.disjoint_union(nx.path_graph(4), nx.path_graph(2)))
    assert files.edges("% sym weighted\n" + pairs) == [(1, 2), (2, 3), (3, 1), (1, 1)]


def test_an_array_of_two_long_rows_has_an_edge_in_each_column(files):
    ring = list(nx.cycle_graph(5).edges)
    assert files.edges(saved(lambda stream: np.save(stream, np.transpose(ring)))) == ring
