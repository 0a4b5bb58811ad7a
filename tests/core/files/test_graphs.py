import gzip

import networkx as nx
import numpy as np
import polars as pl
import pytest
import xlsxwriter

from tests.core.files.conftest import saved
from twinbench.core.files.graphs import as_arrays, read_vertices
from twinbench.core.files.matching import matched
from twinbench.core.files.options import Options
from twinbench.core.ranks import Ranks

EDGES = [(10, 20), (20, 30), (30, 10), (30, 40), (40, 50), (50, 20)]
CLEAN = "".join(f"{a} {b}\n" for a, b in EDGES)
CSV = CLEAN.replace(" ", ",")

SAME = {
    "SNAP": "# Directed graph\r\n   -1 (a note, astray)\r\n# From\tTo\r\n" + CLEAN.replace(" ", "\t"),
    "prose": "Who knows whom, as of 2020\nOne pair a line\n\n" + CLEAN,
    "counts on their own lines": "5\n6\n" + CLEAN,
    "spaces and tabs": CLEAN.replace(" ", "\t", 2).replace("40 ", "40   "),
    "weights and times": CLEAN.replace("\n", " 0.5 1700000000\n"),
    "networkx's attributes": CLEAN.replace("\n", " {'w': 1, 'kind': 'a'}\n", 4).replace("50\n", "50 {}\n"),
    "any header": "follower,followed\n" + CSV,
    "ends after other columns": "Type,Id,Source,Target\n" + "".join(f"u,7,{row}\n" for row in CSV.split()),
    "an index": ",0,1\n" + "".join(f"{place},{row}\n" for place, row in enumerate(CSV.split())),
    "floats": "".join(f"{a:.18e} {b}.0\n" for a, b in EDGES),
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_the_same_edges_however_they_were_saved(files, text):
    assert files.edges(text) == EDGES


REFUSED = {
    "counts on one line": ("5 6\n" + CLEAN, "line 1 may count.*--header.*--no-header"),
    "counts of a list both ways": ("# note\n3 2\n1 2\n2 1\n2 3\n3 2\n", "line 2 may count"),
    "cut short": (CLEAN + "60", "line 7"),
    "typo": (CLEAN.replace("40 50", "4O 50"), "line 5.*'4O'.*--vertex-names"),
    "rounded by a spreadsheet": (CSV + "4.61169E+18,10\n", "line 7.*not an exact whole number"),
    "points": ("0.5 1.5\n2.5 3.5\n", "line 1.*not an exact whole number"),
    "neighbours": (CLEAN + "10 40 50\n", "line 7 has more cells"),
    "another separator first": ("1;2\n" + CSV, "1 on line 1"),
    "a tag first": ("".join(f"e {a} {b}\n" for a, b in EDGES), "--columns 2,3"),
    "an unknown header over names": ("boss,clerk\nann,bo\nbo,cy\n", "line 1 has 'boss' and 'clerk'"),
    "one end and a weight": ("Target,Weight\n" + CSV, "not clear which of the columns"),
    "row numbers first": ("".join(f"{n} {a} {b}\n" for n, (a, b) in enumerate(EDGES)), "--columns 2,3"),
    "one column": ("1\n2\n3\n", "needs two columns"),
}


@pytest.mark.parametrize(("text", "cause"), REFUSED.values(), ids=REFUSED)
def test_a_doubtful_graph_is_refused_by_name_and_cause(files, text, cause):
    with pytest.raises(ValueError, match=rf"data\.csv: .*{cause}"):
        files.edges(text)


def test_a_line_of_counts_is_read_as_asked(files):
    assert files.edges("5 6\n" + CLEAN, header=True) == EDGES
    assert files.edges("5 6\n" + CLEAN, header=False) == [(5, 6), *EDGES]
    assert files.edges("4 6\n" + CLEAN) == [(4, 6), *EDGES]


@pytest.mark.parametrize(
    "labels",
    [
        ["NA", "null", "Zürich Nord", "#tag"],
        ["start", "end", "a", "b"],
        ["7", "007", "07", "8"],
        [str(2**62 + step) for step in range(4)],
        [str(2**64 + step) for step in range(4)],
    ],
)
def test_labels_that_differ_are_different_vertices(files, labels):
    square = "".join(f"{labels[step]},{labels[(step + 1) % 4]}\n" for step in range(4))
    [edges] = as_arrays([files.graph(square)], Ranks())
    assert nx.is_isomorphic(nx.Graph(edges.tolist()), nx.cycle_graph(4))


def test_names_that_look_the_same_are_one_vertex(files):
    [edges] = as_arrays([files.graph("from,to\nRen\u00e9 B,a\nb,Rene\u0301\xa0B\n")], Ranks())
    assert edges.tolist() == [[0, 1], [2, 0]]


def test_samples_and_lists_share_one_numbering(files):
    named, numeric = files.graph("from,to\nb,7\nc,b\na,c\n"), files.graph("7,9\n")
    hidden = read_vertices(files.save("c\n7\n", "hidden.txt"), Options(), Ranks())
    nobody = read_vertices(files.save("", "nobody.txt"), Options(), Ranks())
    arrays = [array.tolist() for array in as_arrays([named, numeric, hidden, nobody], Ranks())]
    assert arrays == [[[3, 0], [4, 3], [2, 4]], [[0, 1]], [[4], [0]], []]


def test_a_list_of_vertices_has_one_column(files):
    with pytest.raises(ValueError, match="one vertex to a line, not 3"):
        read_vertices(files.save("1 2 3\n"), Options(), Ranks())


def test_matrix_market_keeps_isolated_vertices_and_drops_stored_zeros(files):
    text = b"%%MatrixMarket matrix coordinate real general\n% note\n5 5 3\n1 2 0.5\n2 3 -1\n3 4 0\n"
    graph = files.graph(gzip.compress(text), "graph.mtx.gz")
    assert (graph.ends.rows(), graph.isolated) == ([(1, 2), (2, 3)], 2)


@pytest.mark.parametrize(
    "body", ["3 4 1\n1 2\n", "3 3 2\n1 2\n", "3 3 1\n1 9\n", "3 3 99999999999999\n1 2\n"]
)
def test_a_matrix_that_is_oblong_or_damaged_is_refused(files, body):
    with pytest.raises(ValueError, match=r"graph\.mtx: "):
        files.graph("%%MatrixMarket matrix coordinate pattern general\n" + body, "graph.mtx")


def test_graphml_keeps_isolated_vertices(files):
    written = nx.DiGraph([("a", "b"), ("b", "a"), ("b", "c")])
    written.add_node("alone")
    graph = files.graph("\n".join(nx.generate_graphml(written)), "graph.GraphML")
    assert (graph.ends.rows(), graph.isolated) == (list(written.edges), 1)


def test_names_whose_hashes_collide_stay_apart(files, monkeypatch):
    graph, hashes = files.graph("from,to\nb,a\nc,b\n"), pl.Series.hash
    monkeypatch.setattr(pl.Series, "hash", lambda names, seed: hashes(names, seed) * min(seed, 1))
    assert as_arrays([graph], Ranks())[0].tolist() == [[1, 0], [2, 1]]


def test_ids_stay_unless_the_files_disagree_on_them(files):
    def ends(*labels):
        texts = (f"*Vertices 3\n1 {a}\n2 {b}\n3 {c}\n*Edges\n1 2\n" for a, b, c in labels)
        read = {place: files.graph(text) for place, text in enumerate(texts)} | {9: files.graph("1 3\n")}
        return [graph.ends.row(0) for graph in matched(read, Ranks()).values()][:-1]

    assert ends("xxy", "xxy") == ends("abc", "abc") == [(1, 2), (1, 2)]
    assert ends("abc", "cba") == [("a", "b"), ("c", "b")]
    with pytest.raises(ValueError, match="a label of its own"):
        ends("xxy", "yxx")


@pytest.mark.parametrize("above", ["nodedef>name,label\n1,a\nedgedef>node1,node2\n", "10 a\n20 b\n30 c\n#\n"])
def test_a_list_of_vertices_above_the_edges_is_refused_by_its_format(files, above):
    with pytest.raises(ValueError, match=r"(GDF|Trivial Graph Format), which is not read"):
        files.graph(above + CLEAN)


@pytest.mark.parametrize(
    ("header", "columns"), [("date,sender,recipient", []), ("date,user,friend", ["user,friend"])]
)
def test_a_header_above_names_is_known_by_its_roles_or_from_the_chosen_columns(files, header, columns):
    text = f"{header}\n2024-01-02,ann,bob\n2024-01-03,bob,cy\n"
    assert files.edges(text, columns=columns) == [("ann", "bob"), ("bob", "cy")]


@pytest.mark.parametrize(
    "write",
    [lambda names: ", ".join(names), lambda names: "|".join(names), str],
    ids=["commas", "bars", "Python's lists"],
)
@pytest.mark.parametrize("label", [str, "Ann {}".format], ids=["numbers", "names"])
def test_a_cell_that_lists_neighbours_is_not_read_as_one_name(files, write, label):
    graph = nx.relabel_nodes(nx.karate_club_graph(), label)
    text = "source,target\n" + "".join(f'{each},"{write(list(graph[each]))}"\n' for each in graph)
    with pytest.raises(ValueError, match=r"lists of vertices.*--adjacency lists --header.*--vertex-names"):
        files.edges(text)
    found = files.edges(text, adjacency="lists", header=True)
    assert {frozenset(map(str, edge)) for edge in found} == set(map(frozenset, graph.edges))
    assert len(files.edges(text, vertex_names=True)) == len(graph)


def test_a_name_with_a_comma_is_one_vertex(files):
    edges = [(f"Lee, A{a}", f"Lee, A{b}") for a, b in EDGES]
    assert files.edges("source,target\n" + "".join(f'"{a}","{b}"\n' for a, b in edges)) == edges


def test_a_title_is_not_taken_for_the_header_of_lists(files):
    text = "Friends\nperson,friends\nann,bo,cy\nbo,cy\n"
    with pytest.raises(ValueError, match=r"line 2 .*--skip 1"):
        files.edges(text, adjacency="lists", header=True)
    assert len(files.edges(text, adjacency="lists", header=True, skip=1)) == 3


NOMINATIONS = [[0, 1, 2], [1, 2, 3], [2, 3, 0], [3, 4, 0], [4, 0, 1]]


@pytest.mark.parametrize("label", [str, "ABCDE".__getitem__], ids=["numbers", "names"])
@pytest.mark.parametrize(
    "header", ["Student,Friend 1,Friend 2", "pupil_id,pal1,pal2", "Author 1,Author 2,Author 3"]
)
def test_a_third_column_of_vertices_is_not_left_out(files, header, label):
    text = "\n".join([header, *(",".join(map(label, row)) for row in NOMINATIONS)])
    with pytest.raises(ValueError, match=r"(seems to hold vertices|not clear which).*--adjacency lists"):
        files.edges(text)
    assert len(files.edges(text, adjacency="lists", header=True)) == 10
    assert len(files.edges(text, columns=["2,3"])) == 5


@pytest.mark.parametrize("first", ["id", "edge_id", "week", ""])
def test_the_number_of_an_edge_is_not_a_third_vertex(files, first):
    text = f"{first},user1,user2\n" + "".join(f"{place},{a},{b}\n" for place, a, b in NOMINATIONS)
    assert files.edges(text) == [(a, b) for _, a, b in NOMINATIONS]


def test_lists_of_neighbours_are_read_from_a_spreadsheet(files):
    def workbook(rows):
        def write(stream):
            with xlsxwriter.Workbook(stream) as book:
                sheet = book.add_worksheet()
                for line, row in enumerate(rows):
                    sheet.write_row(line, 0, row)

        return saved(write)

    wide = workbook([["Student", "Friend 1", "Friend 2"], [9], ["Ann Lee", "Bo", 7], [], ["Bo", None, 7]])
    graph = files.graph(wide, adjacency="lists", header=True)
    assert (graph.ends.rows(), graph.isolated) == ([("Ann Lee", "Bo"), ("Ann Lee", "7"), ("Bo", "7")], 1)
    in_one_cell = workbook([["Ann", "Bo, Cy"], ["Bo", "Cy"], ["Cy", "Ann"]])
    assert files.edges(in_one_cell, adjacency="lists") == [
        ("Ann", "Bo"),
        ("Ann", "Cy"),
        ("Bo", "Cy"),
        ("Cy", "Ann"),
    ]


def test_the_option_for_lists_is_never_ignored(files):
    with pytest.raises(ValueError, match="Leave out --columns"):
        files.edges("a,b,c\nb,c,a\n", adjacency="lists", columns=["1,2"])
    with pytest.raises(ValueError, match="Save the file as CSV"):
        files.edges(saved(lambda stream: np.save(stream, NOMINATIONS)), adjacency="lists")


def test_a_cell_that_lists_a_group_is_not_read_as_one_name(files):
    text = "Paper,Authors\nP1,Ann; Bo; Cy\nP2,Bo; Di\nP3,Ann; Di; Ed\nP4,Cy; Ed\n"
    with pytest.raises(ValueError, match=r"'Authors' look like lists of vertices.*a row of its own"):
        files.edges(text, header=True)
    places = 'from,to\nAnn,"Austin, TX, USA"\nBo,"Dallas, TX, USA"\nCy,"Paris, France"\nDi,Monaco\n'
    assert len(files.edges(places)) == 4


LISTS = "Ann,Bo,Cy\nBo,Cy,\nCy,,\nDi,,\n"
SAME_LISTS = {
    "all quoted": ('"Ann","Bo","Cy"\n"Bo","Cy",""\n"Cy","",""\n"Di","",""\n', {}),
    "some quoted": (LISTS.replace("Ann,Bo", 'Ann,"Bo"'), {}),
    "padded as by R": ("Ann,Bo,Cy\nBo,Cy,NA\nCy,NA,NA\nDi,NA,NA\n", {"missing": ["NA"]}),
    "from the second column": ("".join(f",{line}\n" for line in LISTS.split()), {}),
    "a footer": (LISTS + "Total,2,1\n", {"footer": 1}),
    "two spellings": (LISTS.replace("Cy,,", "CY,,"), {"spellings": "merge"}),
}


@pytest.mark.parametrize(("text", "options"), SAME_LISTS.values(), ids=SAME_LISTS)
def test_the_same_lists_however_they_were_saved(files, text, options):
    graph = files.graph(text, adjacency="lists", **options)
    assert (graph.ends.rows(), graph.isolated) == ([("Ann", "Bo"), ("Ann", "Cy"), ("Bo", "Cy")], 1)


REFUSED_LISTS = {
    "padding": (LISTS.replace("Bo,Cy,\n", "Bo,Cy,NA\n"), "line 2 has 'NA'. Pass --missing"),
    "no vertex": (LISTS + ",Ann,Bo\n", "line 5 has neighbours, but"),
    "a broken quotation": (LISTS + '"Ed\nLee",Ann\n', "line 5 opens"),
    "a further column": ('Ann,"Bo, Cy",x\nBo,"Ann, Cy",x\nCy,Ann,x\n', "look like lists"),
    "two spellings": (LISTS + "Ed,bo\n", "--spellings merge"),
    "nothing": ("# no lists\n", "no rows"),
}


@pytest.mark.parametrize(("text", "cause"), REFUSED_LISTS.values(), ids=REFUSED_LISTS)
def test_doubtful_lists_are_refused(files, text, cause):
    with pytest.raises(ValueError, match=cause):
        as_arrays([files.graph(text, adjacency="lists")], Ranks())
