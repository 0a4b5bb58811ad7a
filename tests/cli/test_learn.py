import argparse
import itertools

import networkx as nx
import numpy as np
import pytest

from twinbench import bayesnet
from twinbench.cli.main import main
from twinbench.cli.reading import read_data
from twinbench.core.bayesnet.settings import COUNTED_KINDS, GAUSSIAN_KINDS, METHODS


@pytest.fixture
def data(tmp_path):
    """Exactly the distribution of rain → wet ← tap, and of a pair that stands apart from those."""
    lines = ['rain,wet,tap,"say ""a""\\",$b^$']
    for rain, wet, tap, a, b in itertools.product((0, 1), repeat=5):
        count = (9 if wet == (rain or tap) else 1) * (4 if a == b else 1) * 5
        lines += [f"{('None', 'some')[rain]},{wet},{tap},{a},{b}"] * count
    (tmp_path / "garden.csv").write_text("\n".join(lines))
    return tmp_path / "garden.csv"


PAIR = {'say "a"\\', "$b^$"}


@pytest.mark.parametrize("method", METHODS)
def test_every_method_lists_each_edge_once_and_says_which_have_no_direction(ask, data, method):
    answer = ask("learn", data, "--method", method)
    [pair] = answer["undirected"]
    assert set(pair) == PAIR
    assert sorted(answer["arcs"]) == sorted([["rain", "wet"], ["tap", "wet"], pair])


def test_the_help_lists_every_method_and_score(capsys):
    with pytest.raises(SystemExit):
        main(["learn", "--help"])
    shown = "".join(capsys.readouterr().out.split())
    assert all(name in shown for name in (*METHODS, *COUNTED_KINDS, *GAUSSIAN_KINDS))


def test_arcs_are_required_and_forbidden_by_name(ask, data):
    forbidden = "--forbidden", "rain", "wet", "--forbidden", "wet", "rain"
    answer = ask("learn", data, "--columns", "rain,wet,tap", "--required", "wet", "tap", *forbidden)
    assert ["wet", "tap"] in answer["arcs"]
    assert {"rain", "wet"} not in list(map(set, answer["arcs"]))
    assert ask("learn", data, "--max-parents", 0)["arcs"] == []
    assert "'snow'" in ask("learn", data, "--required", "snow", "wet", status=2)["error"]


def test_a_saved_network_has_the_files_states_and_serves_as_the_truth(ask, data, tmp_path):
    saved, picture = tmp_path / "garden.bif", tmp_path / "garden.svg"
    ask("learn", data, "--out", saved)
    network = bayesnet.load(saved)
    assert network.labels[0] == ("None", "some")
    assert network.model.tables[1][:, 1] == pytest.approx([0.1, 0.9, 0.9, 0.9], abs=1e-3)
    assert ask("learn", data, "--truth", saved, "--columns", "5,3,1,4,2")["shd"] == 0
    empty = ask("learn", data, "--truth", saved, "--max-parents", 0, "--draw", picture)
    full, none = ask("learn", data, "--truth", saved)["measures"], empty["measures"]
    assert (empty["shd"], none["skeleton precision"], none["skeleton F1"], full["skeleton F1"]) == (
        3,
        None,
        0,
        1,
    )
    assert none["held-out log-likelihood"] < full["held-out log-likelihood"] < 0
    assert "missing" in picture.read_text()
    assert "only one has 'tap'" in ask("learn", data, "--truth", saved, "--ignore", "tap", status=2)["error"]
    assert "is an input" in ask("learn", data, "--truth", saved, "--out", saved, status=2)["error"]


def test_graph_files_keep_names_and_directions(ask, data, tmp_path):
    ask("learn", data, "--out", tmp_path / "a.graphml")
    edges = nx.read_graphml(tmp_path / "a.graphml").edges(data="undirected")
    assert [{a, b} for a, b, undirected in edges if undirected] == [PAIR]
    assert {(a, b) for a, b, undirected in edges if not undirected} == {("rain", "wet"), ("tap", "wet")}
    ask("learn", data, "--out", tmp_path / "a.dot")
    dot = (tmp_path / "a.dot").read_text()
    assert '"rain" -> "wet";' in dot
    assert r'  "say \"a\"\\";' in dot
    assert dot.count("[dir=none]") == 1


@pytest.mark.parametrize("suffix", ["csv", "graphml"])
def test_a_written_graph_serves_as_the_truth(ask, data, tmp_path, suffix):
    ask("learn", data, "--out", tmp_path / f"a.{suffix}")
    assert ask("learn", data, "--truth", tmp_path / f"a.{suffix}", "--draw", tmp_path / "a.svg")["shd"] == 0
    assert ask("learn", data, "--truth", tmp_path / f"a.{suffix}", "--max-parents", 0)["shd"] == 3


def test_odd_names_stay_text(ask, tmp_path):
    (tmp_path / "a.csv").write_text("%fat,a\x01b,&lt;\n" + "0,0,0\n1,1,1\n" * 20)
    ask("learn", tmp_path / "a.csv", "--out", tmp_path / "a.graphml")
    assert list(nx.read_graphml(tmp_path / "a.graphml")) == ["%fat", "a\\x01b", "&lt;"]
    ask("learn", tmp_path / "a.csv", "--out", tmp_path / "a.dot")
    assert '" %fat" [label="%fat"];' in (tmp_path / "a.dot").read_text()
    assert '"&lt;" [label="&amp;lt;"];' in (tmp_path / "a.dot").read_text()


def test_other_programs_read_the_names_that_we_make_up(ask, tmp_path):
    values = [(place - 20) * 1e-7 for place in range(40)]
    (tmp_path / "a.csv").write_text("".join(f"{value},{value * 1e30}\n" for value in values))
    reading = "learn", tmp_path / "a.csv", "--no-header", "--bin"
    ask(*reading, "--out", path := str(tmp_path / "a.bif"))
    assert ask(*reading, "--truth", path)["shd"] == 0
    states = dict(zip(["column_1", "column_2"], map(list, bayesnet.load(path).labels), strict=True))
    assert pytest.importorskip("pgmpy.readwrite").BIFReader(path).get_model().states == states
    theirs = pytest.importorskip("pyagrum").loadBN(path)
    assert {name: list(theirs.variable(name).labels()) for name in states} == states


def test_a_network_is_sampled_for_timing_and_is_no_table_to_learn_from(ask, tmp_path):
    bayesnet.random_network(5).save(tmp_path / "a.bif")
    rows, notes = read_data("bayesnet", tmp_path / "a.bif", argparse.Namespace())
    assert rows.shape == (10_000, 5)
    assert "from the network" in notes[0]
    assert "Bayesian network in BIF" in ask("learn", tmp_path / "a.bif", status=2)["error"]


def test_public_tables_and_files_as_people_save_them(ask, shared):
    for path in (shared / "data/tables").glob("*.csv"):
        assert ask("learn", path)["variables"] == path.read_text().split()[0].split(",")
    for name in ("none-is-a-state", "spaces-and-constant"):
        answer = ask("learn", shared / f"awkward/table-{name}.csv")
        assert list(map(set, answer["arcs"])) == [{"pain", "visit"}]
        assert "40 rows" in answer["notes"][0]
    for name, words in {"mixed-case": ["'yes'", "'Yes'"], "measured-column": ["--bin 'weight'"]}.items():
        error = ask("learn", shared / f"awkward/table-{name}.csv", status=2)["error"]
        assert all(word in error for word in words)


def test_without_a_kind_ess_is_for_the_saved_probabilities_alone(ask, data, tmp_path):
    assert "bdeu or bds" in ask("learn", data, "--ess", 1, status=2)["error"]
    assert ask("learn", data, "--ess", 1e9, "--out", tmp_path / "a.bif")["arcs"] == ask("learn", data)["arcs"]
    assert np.ptp(bayesnet.load(tmp_path / "a.bif").model.tables[0]) < 1e-3


@pytest.fixture
def measurements(tmp_path):
    network = bayesnet.random_gaussian_network(6, degree=2, seed=1)  # At seed 0, two paths cancel.
    network.sample(5000).to_csv(tmp_path / "plants.csv")
    network.save(tmp_path / "truth.json")
    return tmp_path / "plants.csv"


def test_measurements_give_a_gaussian_network_that_serves_as_the_truth(ask, measurements, tmp_path):
    truth, saved = tmp_path / "truth.json", tmp_path / "learned.json"
    answer = ask("learn", measurements, "--truth", truth, "--out", saved, "--draw", tmp_path / "a.svg")
    assert answer["shd"] == 0
    entropy = np.log(2 * np.pi * np.e * bayesnet.load(truth).model.variances).sum() / 2
    assert answer["measures"]["held-out log-likelihood"] == pytest.approx(-entropy, abs=0.1)
    assert bayesnet.kl(truth, saved) < 0.005
    assert ask("learn", measurements, "--truth", saved, "--max-parents", 0)["shd"] == 6
    assert "only discrete" in ask("learn", measurements, "--out", tmp_path / "a.bif", status=2)["error"]
    binned = ask("learn", measurements, "--bin", "--truth", truth, "--method", "hill-climb")
    assert "held-out log-likelihood" not in binned["measures"]


def test_a_file_gives_the_kind_of_data_that_a_problem_takes(measurements, data, tmp_path):
    def read(path, **kind):
        return read_data("bayesnet", path, argparse.Namespace(), **kind)[0]

    assert read(measurements, continuous=True).equals(read(measurements, continuous=None))
    assert read(tmp_path / "truth.json", continuous=True).shape == (10_000, 6)
    for path, continuous, cause in (
        (measurements, False, "--bin"),
        (tmp_path / "truth.json", False, "a discrete network is needed"),
        (data, True, "words, not numbers, in 'rain'"),
    ):
        with pytest.raises(ValueError, match=cause):
            read(path, continuous=continuous)


def test_the_sachs_measurements_are_read_as_they_are(ask, shared):
    real = shared / "data/real"
    answer = ask("learn", real / "sachs-continuous.txt.gz", "--truth", real / "sachs-truth.txt")
    assert len(answer["variables"]) == 11
    assert "7,466 rows" in answer["notes"][0]
    assert {"raf", "mek"} in list(map(set, answer["arcs"]))
