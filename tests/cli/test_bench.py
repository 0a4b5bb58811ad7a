import json
from pathlib import Path

import pytest

from tests.runs import run
from twinbench.benchmarks import store
from twinbench.benchmarks.results import Timing
from twinbench.verification.problem import Role

COUNTER = """
import numpy as np

def count(edges, vertices, error=0):

    joined = np.zeros((vertices, vertices))
    joined[edges, edges[:, ::-1]] = 1
    return (joined @ joined * joined).sum() / 6 + error
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_grid_of_candidates_on_a_users_file_is_checked_timed_and_stored(ask):
    Path("mine.py").write_text(COUNTER)
    Path("graph.csv").write_text("a,b\nb,c\nc,a\nc,d\n")
    words = "bench triangle-count --data graph.csv --no-header --contender networkx --no-gate --threads 1"
    answer = ask(*words.split(), "--candidate", "mine.py:count", "--grid", "error=0,1", status=1)
    assert [failure["contender"] for failure in answer["failures"]] == ["mine.py:count error=1"]
    stored = json.loads(Path(answer["results"]).read_text())
    assert (stored["format"], stored["threads"], stored["finished"]) == (1, 1, True)
    assert {"numba", "networkx", "python"} <= set(stored["versions"])
    (comparison,) = stored["heats"]
    assert comparison["size"] == "4 vertices, 4 edges"
    assert not comparison["large"]
    runs = [(each["status"], len(each["seconds"])) for each in comparison["timings"]]
    assert runs == [("timed", 40), ("timed", 11), ("timed", 40), ("failed", 0)]
    page = Path(answer["report"]).read_text()
    assert "Failed: mine.py:count error=1 failed on graph.csv" in page
    assert "<svg" in page

    assert stored["request"]["header"] == "False"
    again = *words.split(), "--candidate", "mine.py:count", "--grid", "error=0,1", "--resume"
    assert "cannot resume" in ask(*again, "--footer", 0, status=2)["error"]
    Path("graph.csv").write_text("a,b\nb,c\nc,a\nc,d\nd,a\n")
    assert "cannot resume" in ask(*again, status=2)["error"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("bench triangle-count --workload rmat-1", "a workload must be one of rmat-11"),
        ("bench --data graph.csv", "--data needs the name of one problem"),
        ("bench triangle-count --data absent.csv", "absent.csv"),
        ("bench bdeu --suite absent.py", "cannot load the suite"),
        ("bench bdeu --candidate A=a:f --candidate A=b:f", "two candidates are named A"),
        ("run --threads 100000", "--threads is 100000, but only"),
        ("report absent", "absent"),
    ],
)
def test_bad_usage_is_status_2_and_names_the_cause(ask, arguments, words):
    assert words in ask(*arguments.split(), status=2)["error"]


def test_a_grid_reaches_only_the_candidates_that_take_it_and_each_file_is_timed(ask):
    Path("mine.py").write_text(COUNTER + "\ndef plain(edges, vertices):\n    return count(edges, vertices)")
    for name, edges in ("a.csv", "1,2\n2,3\n3,1\n"), ("b.csv", "1,2\n2,3\n"):
        Path(name).write_text(edges)
    words = [
        "bench",
        "triangle-count",
        "--data",
        "a.csv",
        "--data",
        "b.csv",
        "--contender",
        "tuned",
        "--no-tuned",
        "--no-gate",
    ]
    words += "--candidate", "Plain=mine.py:plain"
    assert "which no candidate takes" in ask(*words, "--grid", "error=0", status=2)["error"]
    assert not Path("twinbench-results").exists()
    stored = store.load(Path(ask(*words, "--candidate", "mine.py:count", "--grid", "error=0")["results"]))
    assert stored.entrants == ["Plain", "mine.py:count error=0"]
    assert [each.size for each in stored.comparisons] == ["3 vertices, 3 edges", "3 vertices, 2 edges"]


def test_a_learner_that_returns_the_empty_graph_has_regressed(ask):
    Path("learn.py").write_text(
        "from twinbench.reference.bayesnet import learn\n"
        "def real(data, states): return learn(data, states=states, method='pc').adjacency\n"
        "def empty(data, states): return [[False] * len(states)] * len(states)"
    )
    words = "compare --problem pc learn.py:real learn.py:empty --workload random10-1000"
    (change,) = ask(*words.split(), status=1)["changes"]
    assert change["finding"] == "worse answers"
    assert (
        "gives worse answers on random10-1000 (SHD from" in Path("twinbench-results/report.html").read_text()
    )


def test_any_learner_is_timed_on_its_problem_and_the_empty_graph_gets_no_headline(ask):
    Path("learn.py").write_text("def empty(data, states): return [[False] * len(states)] * len(states)")
    words = "bench structure-learner --candidate learn.py:empty --workload random10-1000 --no-gate --no-tuned"
    answer = ask(*words.split(), "--contender", "PyBNesian mmhc", "--contender", "pc")
    (ratio,) = answer["ratios"]
    assert ratio["quality"]["SHD"] > ratio["peer_quality"]["SHD"]
    assert ratio["quality"]["skeleton precision"] is None
    report = Path(answer["report"]).read_text()
    assert "<b>worse SHD</b>" in report
    assert "The gate was skipped." in report


def test_compare_fails_on_a_regression_and_only_then(ask):
    store.save(run([0.0100, 0.0101, 0.0102]), Path("old"))
    store.save(run([0.0200, 0.0201, 0.0202]), Path("new"))
    assert ask("compare", "old", "new", status=1)["changes"][0]["finding"] == "slower"
    assert ask("compare", "new", "old")["changes"][0]["finding"] == "faster"
    assert ask("compare", "old", "old/results.json")["passed"]


def test_our_twin_alone_is_no_pass_for_candidates_that_cannot_be_paired(ask):
    for age in "old", "new":
        results = run()
        results.comparisons[0].timings += [
            Timing(age + each, Role.CANDIDATE, seconds=[1, 1]) for each in "ab"
        ]
        store.save(results, Path(age))
    assert "only one of the two runs has it" in ask("compare", "old", "new", status=2)["error"]


def test_two_checkouts_of_one_library_do_not_mix_when_compared(ask):
    for age, error in ("old", 0), ("new", 1):
        Path(age).mkdir()
        Path(age, "library.py").write_text(COUNTER.replace("error=0", f"error={error}"))
        Path(age, "entry.py").write_text("from library import count")
    words = "compare old/entry.py:count new/entry.py:count --problem triangle-count --workload les-miserables"
    (change,) = ask(*words.split(), status=1)["changes"]
    assert change["finding"] == "no longer finishes with a right answer"
    assert "got 468, expected 467" in change["note"]


def test_report_writes_every_format(ask):
    store.save(run(), Path("results"))
    written = [Path(name) for name in ask("report", "results", "--format", "all")["files"]]
    assert {path.suffix for path in written} == {".html", ".md", ".tex", ".csv", ".svg", ".pdf"}
    assert all(path.stat().st_size for path in written)
