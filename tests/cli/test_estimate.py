from pathlib import Path

import networkx as nx
import numpy as np
import pytest

from twinbench.reference import graphs

TRUTH = nx.relabel_nodes(nx.karate_club_graph(), "m{}".format)
SAMPLES, HIDDEN = zip(
    *(graphs.hide(TRUTH, 0.4, seed=seed, return_hidden=True) for seed in (1, 2)), strict=True
)


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nx.write_edgelist(TRUTH, "truth.txt")
    for number in (0, 1):
        np.savetxt(f"sample{number}.txt", SAMPLES[number], "%s")
        np.savetxt(f"hidden{number}.txt", HIDDEN[number], "%s")


def test_one_sample_is_divided_by_the_chance_of_being_seen(ask):
    Path("kite.txt").write_text("1 2\n2 3\n3 1\n")
    answer = ask(
        "estimate", "kite.txt", "--p", 0.5, "--pattern", "wedge", "--out", "a.csv", "--draw", "a.png"
    )
    values = [answer[name]["value"] for name in ("edges", "triangles", "wedges")]
    assert values == pytest.approx([3 / 0.75, 1 / 0.5, 3 / 0.625])
    assert answer["edges"]["interval"][0] <= 4 <= answer["edges"]["interval"][1]
    assert Path("a.csv").read_text().splitlines()[-1] == "wedges,4.8,,,"
    assert Path("a.png").exists()


QUERIES = {"query": lambda vertex: list(TRUTH[vertex]), "budget": 4}


@pytest.mark.parametrize(
    ("options", "settings"),
    [
        ("--level 0.5", {"level": 0.5}),
        ("--p unknown", {"p": None}),
        ("--hidden hidden0.txt hidden1.txt", {"hidden": HIDDEN}),
        ("--query truth.txt --budget 4", QUERIES),
        ("--query truth.txt --budget 4 --method reuse", QUERIES | {"method": "reuse"}),
        (
            "--query truth.txt --budget 4 --method thesis --choose pairs",
            QUERIES | {"method": "thesis", "choose": "pairs"},
        ),
    ],
)
def test_each_option_reaches_the_estimator(ask, options, settings):
    answer = ask("estimate", "sample0.txt", "sample1.txt", "--p", 0.4, *options.split())["triangles"]
    expected = graphs.estimate(*SAMPLES, **{"p": 0.4} | settings)
    assert [answer["value"], answer["stderr"], *answer["interval"]] == pytest.approx(
        [expected.value, expected.stderr, *expected.interval]
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("./sample0.txt --p 0.4", "same file"),
        ("--p 1", "below 1"),
        ("--p 0.4 --budget 3", "--query and --budget"),
        ("sample1.txt --p 0.4 --hidden hidden0.txt", "a file for each sample"),
        ("--p 0.4 --hidden hidden1.txt", "'m"),
    ],
)
def test_a_mistake_is_named(ask, options, cause):
    assert cause in ask("estimate", "sample0.txt", *options.split(), status=2)["error"]


def test_a_copy_of_a_sample_is_refused(ask):
    sample = graphs.hide(nx.cycle_graph(400), 0.5)
    np.savetxt("first.txt", sample, "v%d")
    np.savetxt("copy.txt", sample[::-1], "v%d")
    assert "too alike" in ask("estimate", "first.txt", "copy.txt", "--p", 0.5, status=2)["error"]


def write_numbered_graphml(graph, path):
    nx.write_graphml(nx.convert_node_labels_to_integers(graph, label_attribute="name"), path)


@pytest.mark.parametrize("write", [nx.write_gml, nx.write_pajek, write_numbered_graphml])
@pytest.mark.parametrize("prefix", ["m", ""])
def test_files_that_number_their_vertices_are_matched_by_label(ask, write, prefix):
    def relabelled(labels):
        return np.char.replace(labels.astype(str), "m", prefix)

    for number in (0, 1):
        write(nx.Graph(relabelled(SAMPLES[number]).tolist()), f"graph{number}")
        rows = (f"{row},{label}\n" for row, label in enumerate(relabelled(HIDDEN[number])))
        Path(f"indexed{number}").write_text(",who\n" + "".join(rows))
    both = ask("estimate", "graph0", "graph1", "--p", 0.4)
    assert both["triangles"]["value"] == pytest.approx(graphs.estimate(*SAMPLES, p=0.4).value)
    one = ask("estimate", "graph0", "--p", 0.4, "--hidden", "indexed0", "--method", "plain")
    expected = graphs.estimate(SAMPLES[0], p=0.4, hidden=HIDDEN[0], method="plain")
    assert one["triangles"]["value"] == pytest.approx(expected.value)
