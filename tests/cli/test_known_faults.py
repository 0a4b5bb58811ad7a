"""Files that were once misread or refused, each with the answer of its clean twin."""

import pytest

TOP = "-n", 2, "-k", 5, "--scale"
POINTS = {
    "cafes-windows.csv cafes-utf16.txt cafes.zip cafes-thousands.csv cafes-currency.csv cafes-units.csv": "",
    "cafes-years.csv": "--header",
    "cafes-total.csv": "--footer=1",
    "cafes-german-thousands.csv": "--decimal=,",
}
GRAPHS = {
    "out.two-sided": (6, 6, 0),
    "karate-time-first.csv karate-arrows.txt karate-header.csv karate-sparse.npz": (34, 78, 45),
    "graph-nested.graphml": (7, 7, 2),
    "graph-triangles.gml": (45, 45, 15),
    "paw.graph paw.net paw.col paw-no-banner.mtx paw-symmetric.mtx": (4, 4, 1),
    "graph-trailing-space.mtx": (3, 3, 1),
}


@pytest.fixture(autouse=True)
def _among_the_files(shared, monkeypatch):
    monkeypatch.chdir(shared / "faults/files")


def test_points(ask):
    for names, option in POINTS.items():
        for name in names.split():
            if option:
                assert option.replace("=", " ") in ask("outliers", name, *TOP, "none", status=2)["error"]
            assert ask("outliers", name, *TOP, "none", *option.split())["rows"] == [17, 15], name
    for name in "points.mat", "points.arff", "points-truth-column.csv":
        answer = ask("outliers", name, "-n", 3, "--scale", "standard")
        assert (answer["rows"], len(answer["columns"])) == ([17, 234, 286], 3)
    assert ask("outliers", "points-pandas-index.parquet", *TOP, "standard")["rows"] == [151, 119]
    assert ask("outliers", "points-duration.parquet", "--columns", "x,y")["columns"] == ["x", "y"]


def test_graphs(ask):
    for names, counts in GRAPHS.items():
        for name in names.split():
            answer = ask("count", name)
            assert (answer["vertices"], answer["edges"], answer["triangles"]) == counts, name
    assert "Left out" not in str(ask("count", "paw-symmetric.mtx")["notes"])


@pytest.mark.parametrize(
    ("words", "edges"),
    [
        ("table-question-marks.csv --drop-missing", []),
        ("risk-dates.csv", [["risk", "smoker"]]),
        ("risk-hash-header.csv", [["# of kids", "risk"]]),
        ("table-partitioned.parquet", [["site", "u"], ["site", "v"]]),
        ("table-second-header.csv --drop-lines 2", [["hose", "wet"], ["rain", "wet"]]),
        ("table-measurements.csv --bin", [["dose", "level"]]),
    ],
)
def test_tables(ask, words, edges):
    assert sorted(map(sorted, ask("learn", *words.split())["arcs"])) == edges


@pytest.mark.parametrize("truth", ["truth-adjacency.csv", "truth-arcs.csv", "truth-tetrad.txt"])
def test_truths(ask, truth):
    assert ask("learn", "table-rain.csv", "--truth", truth)["shd"] == 0
