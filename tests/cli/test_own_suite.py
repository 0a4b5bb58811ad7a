"""Problems from outside our families, through every command."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from twinbench.benchmarks import catalogue as timed
from twinbench.benchmarks import store
from twinbench.benchmarks.history.trials import Prepared, Trial, trials
from twinbench.verification import catalogue
from twinbench.verification.candidate import candidate
from twinbench.verification.expect import Mismatch
from twinbench.verification.solver import Solver

EXAMPLES = Path(__file__).parents[2] / "examples"
SUITE = "--suite", "colouring.py"
BRIEFLY = "--effort", 0.02
SORTING = '''
from hypothesis import strategies as st
from twinbench.suite import *

def ordered(values):
    """Sort a list."""
    return sorted(values)

def sorting_twice_changes_nothing(solve, values):
    return solve(solve(values)) == solve(values)

def the_length_is_kept(solve, values):
    assert len(solve(values)) == len(values), "the length differs"

lists = st.tuples(st.lists(st.integers()))
claims = [sorting_twice_changes_nothing, the_length_is_kept]
down = Workload("down", lambda seed: ([3, 2, 1],))
PROBLEM = Problem("sorting", reference=ordered, inputs=lists, properties=claims, workloads=[down])
'''


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())


def test_the_example_is_short_and_is_listed(ask):
    assert len(Path("colouring.py").read_text().splitlines()) < 60
    (listed,) = ask("list", "colouring", *SUITE)["problems"]
    assert (listed["call"], listed["contenders"][1]["name"]) == ("f(edges, vertices)", "networkx")
    assert "colouring" not in [problem["name"] for problem in ask("list")["problems"]]


def test_a_wrong_candidate_gets_a_script_that_runs_from_any_folder(ask, tmp_path_factory):
    words = "verify", "colouring", *SUITE, *BRIEFLY, "--candidate", "my_colouring.py:one_sided"
    (failure,) = ask(*words, status=1)["failures"]
    assert "edges has the shape (1, 2)" in failure["input"]
    command = [sys.executable, "-c", failure["script"]]
    done = subprocess.run(command, cwd=tmp_path_factory.mktemp("elsewhere"), capture_output=True, text=True)
    assert done.stderr.endswith("Mismatch: the ends of an edge have one colour\n")


def test_a_starter_is_timed_on_a_file_and_reported_without_the_suite(ask):
    starter = ask("new", "colouring", *SUITE, "--out", "starter.py")["candidate"]
    Path("edges.txt").write_text("10 20\n20 30\n30 10\n20 10\n30 30\n")
    words = "--candidate", f"Mine={starter}", "--data", "edges.txt", "--contender", "reference"
    answer = ask("bench", "colouring", *SUITE, *BRIEFLY, *words, "--out", "results")
    assert [(each["contender"], each["peer"]) for each in answer["ratios"]] == [("Mine", "reference")]
    assert store.load(Path("results")).comparisons[0].timing("Mine").quality == {"colours": 3}
    Path("colouring.py").unlink()
    report = Path(ask("report", "results", "--format", "markdown")["files"][0]).read_text()
    assert "- Mine on colouring:" in report
    assert "## Colouring graphs" in report


def test_the_gate_takes_an_untidy_graph_file_as_a_simple_graph(ask):
    Path("edges.txt").write_text("10 20\n20 10\n20 20\n20 9000000000000\n")
    assert ask("verify", *SUITE, *BRIEFLY, "--data", "edges.txt")["passed"]


def test_run_verifies_and_times_the_suite_alone(ask):
    Path("sorting.py").write_text(SORTING.replace("reference=ordered", "reference=ordered, tuned=ordered"))
    results = store.load(Path(ask("run", "--suite", "sorting.py")["results"]))
    assert [(each.problem, each.contender) for each in results.verdicts] == [
        ("sorting", "reference"),
        ("sorting", "tuned"),
    ]
    assert [each.timed for each in results.comparisons[0].timings] == [True, True]


def test_compare_holds_a_candidate_to_the_suites_measure(ask):
    both = "my_colouring.py:by_degree", "colouring.py:first_fit"
    answer = ask("compare", "--problem", "colouring", *SUITE, *both, "--workload", "scale-free-200", status=1)
    ((measure,),) = (change["measures"] for change in answer["changes"])
    assert measure["worse"]
    assert measure["old"] < measure["new"]


def test_asv_and_pytest_benchmark_find_the_suites_of_the_project(ask):
    Path("pyproject.toml").write_text('[tool.twinbench]\nsuites = ["colouring.py"]')
    assert "colouring__reference__scale_free_200" in [trial.name for trial in trials()]
    ask("init", "colouring", "--candidate", "my_colouring:by_degree")
    name = "twinbench_colouring.colouring__my_colouring_by_degree__scale_free_200.track_colours"
    program = "from asv_runner.run import _run; import sys; _run(sys.argv[1:])"
    subprocess.run(
        [sys.executable, "-c", program, Path("benchmarks").resolve(), name, "{}", "None", "out"], check=True
    )
    assert 6 <= json.loads(Path("out").read_text()) <= 8  # Each vertex is joined to 5 earlier ones.


def test_a_starter_suite_passes(ask):
    problem = ask("new", "--suite", "graphs.py")["problem"]
    assert [each["problem"] for each in ask("verify", "--suite", "graphs.py", *BRIEFLY)["verdicts"]] == [
        problem
    ]
    assert "exists already" in ask("new", "--suite", "graphs.py", status=2)["error"]


@pytest.mark.parametrize(
    ("claim", "solve", "complaint"),
    [
        (0, lambda values: values, "the answer at \\[0\\]: got 2, expected 1"),
        (0, lambda values: values.sort() or values, "changed its argument"),
        (1, lambda values: values[::-1], "returned False"),
        (2, lambda values: values[1:], "the length differs"),
    ],
)
def test_each_kind_of_claim_can_fail(claim, solve, complaint):
    Path("sorting.py").write_text(SORTING)
    with catalogue.using(["sorting.py"]):
        problem = catalogue.problem_named("sorting")
    check = problem.properties[claim].claim
    check(Solver(candidate(lambda values: sorted(values)), problem.parameters, problem.accept), [2, 1])
    with pytest.raises(Mismatch, match=complaint):
        check(Solver(candidate(solve), problem.parameters, problem.accept), [2, 1])


def test_a_suite_adds_to_one_of_our_problems():
    Path("more.py").write_text(
        "import numpy as np\nfrom twinbench.suite import *\n"
        "from twinbench.verification.graphs.problems import TRIANGLE_COUNT\n"
        "one = Workload('one', lambda seed: (np.array([[0, 1], [1, 2], [2, 0]]), 3))\n"
        "share = Measure('per vertex', lambda count, edges, vertices: count / vertices, better='higher')\n"
        "MORE = Addition('triangle-count', workloads=[one], measures=[share],"
        " peers=[peer('1', lambda *_: 1)])"
    )
    with catalogue.using(["more.py"]):
        (benchmark,) = timed.benchmarks("triangle-count")
    prepared = Prepared(Trial(benchmark, benchmark.contenders[-1], benchmark.workloads[-1]))
    assert prepared.quality(prepared.fresh_call()()) == {"per vertex": 1 / 3}
    with pytest.raises(Mismatch):
        prepared.quality(2)


def test_an_installed_package_offers_a_suite_by_an_entry_point(monkeypatch, request):
    Path("site/sorts-1.dist-info").mkdir(parents=True)
    Path("site/sorts-1.dist-info/METADATA").write_text("Name: sorts\nVersion: 1\n")
    Path("site/sorts-1.dist-info/entry_points.txt").write_text("[twinbench.suites]\nsorts = offered_sorts\n")
    Path("site/offered_sorts.py").write_text(SORTING)
    monkeypatch.syspath_prepend("site")
    catalogue._installed.cache_clear()
    request.addfinalizer(catalogue._installed.cache_clear)
    assert [problem.name for problem in catalogue.problems("offered_sorts")] == ["sorting"]


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("lists = st.", "lists = sd.", "sorting.py, line 15: NameError"),
        ('"sorting"', '"bdeu"', "two problems are named bdeu"),
        ("[down]", "[down, down]", "has the name 'down' twice"),
        (", workloads=[down]", "", "has no workloads to time"),
        ("([3, 2, 1],)", "[3, 2, 1]", "the workload down must give a tuple"),
        ("inputs=lists", "inputs=[[1, 2]]", "inputs must be"),
        ("PROBLEM = ", "", "declares nothing"),
    ],
)
def test_a_faulty_suite_is_status_2_and_names_the_cause(ask, old, new, complaint):
    Path("sorting.py").write_text(SORTING.replace(old, new))
    assert complaint in ask("bench", "sorting", "--suite", "sorting.py", "--no-gate", status=2)["error"]
