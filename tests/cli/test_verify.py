import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from platformdirs import user_cache_path

from twinbench.cli.main import main
from twinbench.verification.attempt import Attempt, Examiner
from twinbench.verification.candidate import candidate
from twinbench.verification.catalogue import problems
from twinbench.verification.gate.plan import examples

CANDIDATES = """
import numpy as np

def skeleton(dag, both_ways=True):
    print("working")
    return dag | dag.T if both_ways else dag

def needs_more(dag, more):
    return dag
"""
SKELETON = "verify", "cpdag", "--candidate", "mine.py:skeleton"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(CANDIDATES)
    Path("broken.py").write_text("import sys; sys.exit(0)")


def test_a_failure_has_words_a_smallest_input_junit_and_a_script_that_shows_it_again(ask):
    answer = ask(*SKELETON, "--effort", "0.01", "--junit", "gate.xml", status=1)
    assert answer["passed"] is False
    first = answer["failures"][0]
    assert first["words"]
    assert "expected" in first["message"]
    assert first["input"].count("True") == 2  # A collider is the smallest DAG with a compelled arc.
    assert len(list(ElementTree.parse("gate.xml").iter("failure"))) == len(answer["failures"])
    again = subprocess.run([sys.executable, "-c", first["script"]], capture_output=True, text=True, cwd="/")
    assert f"Mismatch: {first['message']}" in again.stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("cpdog", "the problem must be one of top-outliers,"),
        ("--candidate mine.py:skeleton", "name the candidate's problem"),
        ("cpdag --candidate mine.py", "write it as module:function or file.py:function"),
        ("cpdag --candidate absent.py:f", "No such file or directory: 'absent.py'"),
        ("cpdag --candidate mine:absent", "has no attribute 'absent'"),
        ("cpdag --candidate broken.py:f", "cannot import the candidate broken.py:f: SystemExit"),
        ("cpdag --candidate mine.py:needs_more", "cannot be called with (dag): missing a required argument"),
        ("cpdag --candidate mine.py:skeleton --grid depth=1", "unexpected keyword argument 'depth'"),
        ("cpdag --data mine.py", "cpdag takes no --data"),
        ("--data mine.py", "--data needs the name of a problem"),
        ("cpdag --waive a=b", "apply to candidates"),
    ],
)
def test_bad_usage_is_status_2_and_names_the_cause(ask, arguments, words):
    assert words in ask("verify", *arguments.split(), status=2)["error"]


def test_a_large_failure_on_a_users_data_has_a_script_that_runs_from_any_folder(ask, monkeypatch, tmp_path):
    monkeypatch.setenv("NUMBA_CACHE_DIR", os.environ.get("NUMBA_CACHE_DIR", str(user_cache_path())))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    np.savetxt("points.csv", np.arange(600.0)[:, None] ** [0, 1] + 0.123456, delimiter=",")
    Path("lib.py").write_text(
        "from twinbench.reference.outliers import top\n"
        "def solve(points, n, k):\n"
        "    found = top(points, n, k)\n"
        "    return found.rows, found.weights + (len(points) > 500 and 1.123456 in points)\n"
    )
    command = "verify top-outliers --candidate lib:solve --data points.csv --effort 0.005"
    (failure, *_) = ask(*command.split(), status=1)["failures"]
    assert "points has the shape (501, 1)" in failure["input"]
    again = subprocess.run([sys.executable, "-c", failure["script"]], capture_output=True, text=True, cwd="/")
    assert f"Mismatch: {failure['message']}" in again.stderr


def test_list_shows_every_problem_with_its_contract(ask):
    listed = {problem["name"]: problem for problem in ask("list")["problems"]}
    assert listed["top-outliers"]["call"] == "f(points, n, k)"
    assert all(problem["contract"] and problem["contenders"] for problem in listed.values())


def test_list_gives_each_problem_one_line(capsys):
    assert main(["list"]) == 0
    lines = [line.split() for line in capsys.readouterr().out.splitlines() if line.startswith(" ")]
    assert [line[0] for line in lines] == [problem.name for problem in problems()]
    assert ["cpdag", "f(dag)"] in lines


@pytest.mark.parametrize("problem", problems(), ids=lambda problem: problem.name)
def test_a_starter_keeps_the_contract(problem, ask):
    starter = candidate(str(Path(ask("new", problem.name)["candidate"]).resolve()))
    for claimed in filter(lambda each: each.applies_to(starter) and each.inputs, problem.properties):
        (case,) = examples(claimed.inputs, 1, 1_000)
        assert Examiner(problem, starter).outcome(Attempt(claimed.name, case)).failure is None


def test_new_overwrites_nothing(capsys):
    assert main(["new", "cpdag", "--out", "mine.py"]) == 2
    assert "mine.py exists already" in capsys.readouterr().err
    assert Path("mine.py").read_text() == CANDIDATES


def test_one_line_runs_the_properties_in_a_users_pytest(monkeypatch):
    monkeypatch.delenv("PYTEST_ADDOPTS", raising=False)
    Path("test_mine.py").write_text(
        "from twinbench.verification.catalogue import reference\n"
        "from twinbench.verification.testing import properties\n"
        "def right(edges, vertices):\n"
        "    return reference('triangle-count')(edges, vertices)\n"
        "test_right = properties('triangle-count', right, effort=0.1)\n"
        "test_wrong = properties('triangle-count', lambda edges, vertices: 0)\n"
    )
    command = [sys.executable, "-m", "pytest", "-q", "-k", "brute_force", "-p", "no:cacheprovider"]
    printed = subprocess.run(command, capture_output=True, text=True).stdout
    assert "1 failed, 1 passed" in printed
    assert "got 0, expected 1" in printed
