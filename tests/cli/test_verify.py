import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import Phase, find, settings

from twinbench.cli.main import main
from twinbench.verification.attempt import Attempt, Subject
from twinbench.verification.candidate import candidate
from twinbench.verification.catalogue import problems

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
    answer = ask(*SKELETON, "--junit", "gate.xml", status=1)
    assert answer["passed"] is False
    first = answer["failures"][0]
    assert first["words"]
    assert "expected" in first["message"]
    assert first["input"].count("True") == 2  # A collider is the smallest DAG with a compelled arc.
    assert len(list(ElementTree.parse("gate.xml").iter("failure"))) == len(answer["failures"])
    again = subprocess.run([sys.executable, "-c", first["script"]], capture_output=True, text=True)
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
        ("cpdag --waive a=b", "apply to candidates"),
    ],
)
def test_bad_usage_is_status_2_and_names_the_cause(ask, arguments, words):
    assert words in ask("verify", *arguments.split(), status=2)["error"]


def test_list_shows_every_problem_with_its_contract(ask):
    listed = {problem["name"]: problem for problem in ask("list")["problems"]}
    assert listed["top-outliers"]["call"] == "f(points, n, k)"
    assert all(problem["contract"] and problem["contenders"] for problem in listed.values())


@pytest.mark.parametrize("problem", problems(), ids=lambda problem: problem.name)
def test_a_starter_keeps_the_contract(problem, ask):
    starter = candidate(str(Path(ask("new", problem.name)["candidate"]).resolve()))
    for claimed in filter(
        lambda each: each.applies_to(starter) and each.small is not None, problem.properties
    ):
        subject = Subject(starter, problem.parameters, problem.accept)
        case = find(claimed.small, lambda case: True, settings=settings(phases=[Phase.generate]))
        assert subject.outcome(Attempt(claimed.claim, case)) is None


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
        "test_right = properties('triangle-count', right)\n"
        "test_wrong = properties('triangle-count', lambda edges, vertices: 0)\n"
    )
    command = [sys.executable, "-m", "pytest", "-q", "-k", "brute_force", "-p", "no:cacheprovider"]
    printed = subprocess.run(command, capture_output=True, text=True).stdout
    assert "1 failed, 1 passed" in printed
    assert "got 0, expected 1" in printed
