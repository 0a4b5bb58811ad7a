import numpy as np
import pytest

from twinbench.core.files.structures import read_structure
from twinbench.reference import bayesnet

LABELS = ("low", "very high"), ("no", "yes"), ("u", "v")
TABLES = [[[0.25, 0.75]], [[0.5, 0.5]], [[1, 0], [0, 1], [0, 1], [0, 1]]]
BIF = """network unknown {
}
variable a {
    type discrete [ 2 ] { low, very high };
    property link = http://example.org/a/*;
}
variable b { type discrete [ 2 ] { no, yes }; }
variable c { type discrete [ 2 ] { u, v }; }
probability ( a ) { table 0.25, 0.75; }
probability ( b ) { table 0.5, 0.5; }
probability ( c | a, b ) {
    default 0, 1; // It's the usual row.
    property source = http://example.org;
    ( low, no ) 1, 0;
    ( very high, no ) 0, 1;
}
"""
NET = """% By hand
net { name = "node x { 50% }"; }
node a { label = "states = (z);"; states = ("low" "very high"); }
discrete node b { states = ("no" "yes"); }
node c { position = (1 2); states = ("u" "v"); }
potential (a) { data = (0.25 0.75); }
potential (b |) { data = (0.5 0.5); }
potential (c | a b) { data = (((1 0)  % a=low b=no
  (0 1)) ((0 1) (0 1))); }
"""
XMLBIF = """<?xml version="1.0"?><!DOCTYPE BIF [<!ELEMENT BIF ( NETWORK )*>]><BIF VERSION="0.3"><NETWORK>
<VARIABLE><NAME>a</NAME><OUTCOME>low</OUTCOME><OUTCOME>very high</OUTCOME><PROPERTY>x</PROPERTY></VARIABLE>
<VARIABLE><NAME>b</NAME><OUTCOME>no</OUTCOME><OUTCOME>yes</OUTCOME></VARIABLE>
<VARIABLE><NAME>c</NAME><OUTCOME>u</OUTCOME><OUTCOME>v</OUTCOME></VARIABLE>
<DEFINITION><FOR>a</FOR><TABLE>0.25 0.75</TABLE></DEFINITION>
<DEFINITION><FOR>b</FOR><TABLE>0.5 0.5</TABLE></DEFINITION>
<DEFINITION><FOR>c</FOR><GIVEN>a</GIVEN><GIVEN>b</GIVEN><TABLE>1 0 0 1 0 1 0 1</TABLE></DEFINITION>
</NETWORK></BIF>"""
XDSL = """<smile id="n"><nodes>
<cpt id="a"><state id="low"/><state id="very high"/><probabilities>0.25 0.75</probabilities></cpt>
<cpt id="b"><state id="no"/><state id="yes"/><probabilities>0.5 0.5</probabilities></cpt>
<deterministic id="c"><state id="u"/><state id="v"/><parents>a b</parents>
<resultingstates>u v v v</resultingstates></deterministic></nodes></smile>"""


@pytest.mark.parametrize("text", [BIF, NET, XMLBIF, XDSL], ids=["BIF", "NET", "XMLBIF", "XDSL"])
def test_every_format_gives_the_same_network(files, text):
    network = bayesnet.load(files.save(text, "network.txt"))
    assert (network.names, network.labels, network.model.parents) == (tuple("abc"), LABELS, ((), (), (0, 1)))
    assert [table.tolist() for table in network.model.tables] == TABLES


def test_a_variable_may_have_spaces_in_its_name(files):
    text = BIF.replace("variable a", "variable property tax").replace("( a", "( property tax")
    assert bayesnet.load(files.save(text.replace("| a", "| property tax"))).names[0] == "property tax"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (BIF.replace("}\nvariable b", "}*\nvariable b"), r"line 6: .*'\*'"),
        (BIF.replace("org;\n    ( low", "org\n    ( low"), "line 11: .*malformed line"),
        (NET.replace("(0.5 0.5)", "(0.5)"), "'b' has 1 probabilities"),
        (NET.replace("discrete", "continuous"), "no discrete node"),
        (XDSL.replace("deterministic", "noisymax"), "'noisymax'"),
        ("<!-- This network was created by pyAgrum -->" + XDSL, "Save it as BIF"),
        ("*Vertices 2\n", "Pajek"),
    ],
    ids=range(7),
)
def test_a_fault_is_named(files, text, cause):
    with pytest.raises(ValueError, match=cause):
        bayesnet.load(files.save(text))


@pytest.mark.parametrize("suffix", ["bif", "net", "bifxml"])
def test_pyagrum_reads_what_we_write_and_we_read_what_it_writes(tmp_path, suffix):
    pyagrum = pytest.importorskip("pyagrum")
    drawn = bayesnet.random_network(4, seed=1)
    codes = np.column_stack([column.cat.codes for _, column in drawn.sample(99).items()])
    bayesnet.fit(codes, np.triu(np.ones((4, 4)), 1)).save(tmp_path / "ours.bif")
    pyagrum.saveBN(pyagrum.loadBN(str(tmp_path / "ours.bif")), str(tmp_path / f"theirs.{suffix}"))
    ours, theirs = bayesnet.load(tmp_path / "ours.bif"), bayesnet.load(tmp_path / f"theirs.{suffix}")
    assert ours.names == ("x0", "x1", "x2", "x3")
    assert bayesnet.kl(ours, theirs) == pytest.approx(0, abs=1e-4)


NAMES = ["rain", "hose", "wet", "moon"]
COLLIDERS = {
    "arcs": "from,to\nrain,wet\nhose,wet\n",
    "arcs with no header": "rain wet\nhose wet\n",
    "children first": "child,parent\nwet,rain\nwet,hose\n",
    "arcs from R": '"","from","to"\n"1","rain","wet"\n"2","hose","wet"\n',
    "arrows": "rain -> wet\nhose -> wet\n",
    "a matrix": "wet,rain,hose,moon\n0,0,0,0\n1,0,0,0\n1,0,0,0\n0,0,0,0\n",
    "named rows": ",rain,hose,wet,moon\nmoon,0,0,0,0\nhose,0,0,.5,0\nwet,0,0,0,0\nrain,0,0,-2,0\n",
    "a bare matrix": "0 0 1 0\n0 0 1 0\n0 0 0 0\n0 0 0 0\n",
    "Tetrad": "Graph Nodes:\nrain;hose;wet;moon\n\nGraph Edges:\n1. rain --> wet\n2. wet <-- hose dd\n",
}


@pytest.mark.parametrize("text", COLLIDERS.values(), ids=COLLIDERS)
def test_a_structure_is_the_same_however_it_was_saved(files, text):
    assert np.argwhere(read_structure(files.save(text), NAMES).arranged(NAMES)).tolist() == [[0, 2], [1, 2]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("rain,snow\n", "only one has 'snow'"),
        (COLLIDERS["Tetrad"].replace("-->", "o->"), "no edge of a DAG"),
        ("0 0 -1 0\n0 0 0 0\n1 0 0 0\n0 0 0 0\n", "by signs"),
    ],
)
def test_a_structure_that_does_not_fit_is_refused(files, text, cause):
    with pytest.raises(ValueError, match=cause):
        read_structure(files.save(text), NAMES).arranged(NAMES)


def test_the_header_of_a_matrix_is_no_arc(files):
    with pytest.raises(ValueError, match="no rows of a matrix"):
        read_structure(files.save(",".join(NAMES)), NAMES)
