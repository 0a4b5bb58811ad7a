import contextlib
import itertools
import json
import sys
from pathlib import Path

import pytest

from twinbench.cli.main import main

CLIQUE = "".join(f"{a} {b}\n" for a, b in itertools.combinations(range(5), 2))


def test_every_pattern_of_a_clique_is_counted(ask, tmp_path):
    (tmp_path / "k5.txt").write_text(CLIQUE + "1 0\n9 9\n")
    answer = ask("count", tmp_path / "k5.txt", "--pattern=wedge", "--pattern=square", "--pattern=4-clique")
    assert answer.pop("notes")[-1].endswith("repeat an edge in either direction: 2.")
    assert answer == {
        "vertices": 6,
        "edges": 10,
        "triangles": 10,
        "wedges": 30,
        "squares": 15,
        "4-cliques": 5,
    }


@pytest.mark.parametrize(("entries", "edges"), [("1\n2 1\n", 1), ("0\n", 0)])
def test_declared_vertices_count_though_no_edge_names_them(ask, tmp_path, entries, edges):
    (tmp_path / "a.mtx").write_text(f"%%MatrixMarket matrix coordinate pattern symmetric\n9 9 {entries}")
    answer = ask("count", tmp_path / "a.mtx")
    assert (answer["vertices"], answer["edges"], answer["triangles"]) == (9, edges, 0)


def test_counts_are_written_and_drawn(ask, tmp_path):
    (tmp_path / "k5.txt").write_text(CLIQUE)
    ask("count", tmp_path / "k5.txt", "--out", tmp_path / "k5.csv", "--draw", tmp_path / "k5.pdf")
    assert (tmp_path / "k5.csv").read_text() == "pattern,count\nvertices,5\nedges,10\ntriangles,10\n"
    assert (tmp_path / "k5.pdf").read_bytes().startswith(b"%PDF")


def test_an_unknown_format_is_refused_before_any_work(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["count", "absent.txt", "--out", "counts.docx"])
    assert "must end in one of .csv, .json" in capsys.readouterr().err


def test_public_graphs_give_their_published_counts(ask, shared):
    keys = "vertices", "edges", "triangles", "wedges"
    for name, expected in json.loads((shared / "expected/graphs.json").read_text()).items():
        answer = ask("count", shared / "data/graphs" / name, "--pattern", "wedge")
        assert [answer[key] for key in keys] == [expected[key] for key in keys]


def test_files_as_people_save_them(ask, shared):
    causes = {"graph-count-line": ["line 1", "--header", "--no-header"], "graph-cut-short": ["line 6"]}
    for path in (shared / "awkward").glob("graph-*"):
        answer = ask("count", path, status=2 * (path.stem in causes))
        if path.stem in causes:
            assert all(word in answer["error"] for word in causes[path.stem])
        else:
            assert (answer["vertices"], answer["edges"], answer["triangles"]) == (5, 6, 2)


@pytest.mark.parametrize("other", ["ann", "Ann.", "\uff21nn"])
def test_two_spellings_of_a_vertex_are_one_or_two_only_if_the_user_says(ask, tmp_path, other):
    path = tmp_path / "friends.csv"
    path.write_text(f"from,to\nAnn,bo\nbo,Cy\nCy,{other}\n", encoding="utf-8")
    assert f"{other!r} and 'Ann'" in ask("count", path, status=2)["error"]
    assert f"{other!r} and 'Ann'" in ask("estimate", path, "--p=0.5", status=2)["error"]
    assert ask("count", path, "--spellings=merge")["triangles"] == 1
    assert ask("estimate", path, "--p=0.5", "--spellings=merge")["triangles"]["value"] == 2
    assert ask("count", path, "--spellings=keep")["vertices"] == 4


def test_a_file_that_is_written_again_keeps_its_mode(ask, tmp_path):
    (tmp_path / "k5.txt").write_text(CLIQUE)
    (tmp_path / "private.csv").touch(0o600)
    ask("count", tmp_path / "k5.txt", "--out", tmp_path / "private.csv")
    assert (tmp_path / "private.csv").stat().st_mode & 0o777 == 0o600


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a device that is always full")
@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_full_device_gets_a_clear_error(tmp_path, capsys, options):
    (tmp_path / "k5.txt").write_text(CLIQUE)
    with Path("/dev/full").open("w") as full, contextlib.redirect_stdout(full):
        assert main(["count", str(tmp_path / "k5.txt"), *options]) == 2
    assert "cannot write to standard output: No space" in capsys.readouterr().err
