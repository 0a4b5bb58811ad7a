import json
import subprocess
from pathlib import Path

import pytest

from tests.tools import has_bnlearn, needs
from twinbench.benchmarks.catalogue import peer
from twinbench.verification.attempt import Attempt, Examiner
from twinbench.verification.candidate import candidate, traits
from twinbench.verification.catalogue import problem_named, problems, using
from twinbench.verification.child import Child
from twinbench.verification.gate import Terms, verify
from twinbench.verification.gate.plan import examples

EXAMPLES = Path(__file__).parents[2] / "examples/languages"

SUITE = '''
from twinbench.suite import Problem, Workload, inputs

def neighbours(long, new, seed=0):
    """Each vertex's neighbours, and a seed. \\\\"""
    lists = [sorted(long[(long == v).any(1)].sum(1) - v) for v in range(new)]
    return {"lists": lists, "seed": seed, "name": "é"}

OWN = Problem("own", reference=neighbours, inputs=inputs.graphs(20, 10))
EDGES = Problem(
    "edges",
    reference=lambda edges, vertices: len(edges),
    inputs=inputs.graphs(20, 10),
    workloads=[Workload("one", lambda seed: (__import__("numpy").array([[0, 1]]), 2))],
)
'''
COUNT = (
    '#include <stdint.h>\n#include "more.h"\n'
    "int f(const int64_t *edges, int64_t rows, int64_t columns, int64_t vertices, int64_t *answer)"
    "{ *answer = rows + MORE; return 0; }"
)
ONE_OF_EACH_SIGNATURE = {
    (each.parameters, repr(each.types.answer)): each.name for each in problems()
}.values()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("suite.py").write_text(SUITE)


@pytest.mark.parametrize(
    ("language", "names"),
    [
        pytest.param("c", [*ONE_OF_EACH_SIGNATURE, "own"], marks=needs("cc")),
        pytest.param("cpp", ["triangle-simulation", "own"], marks=needs("c++")),
        pytest.param("r", [*ONE_OF_EACH_SIGNATURE, "own"], marks=needs("Rscript")),
        ("exec", [*ONE_OF_EACH_SIGNATURE, "own"]),
    ],
    ids=["c", "cpp", "r", "exec"],
)
def test_a_starter_keeps_the_contract(ask, monkeypatch, language, names):
    for flags in "CFLAGS", "CXXFLAGS":
        monkeypatch.setenv(flags, "-O0 -Wall -Wextra -Werror")
    for name in names:
        written = ask("new", name, "--language", language, "--suite", "suite.py")
        assert Path(written["path"]).exists()
        with using(["suite.py"]):
            problem = problem_named(name)
            claimed = problem.properties[1 if "query" in name else 0]
            examiner = Examiner(problem, candidate(written["candidate"], problem=problem))
            outcomes = [
                examiner.outcome(Attempt(claimed.name, case)) for case in examples(claimed.inputs, 3, 1000)
            ]
        assert [(each.failure, each.declined) for each in outcomes] == [(None, "")] * 3


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        pytest.param("triangle-count", "triangles.c:count", "triangles.c:wrong", marks=needs("cc")),
        pytest.param("top-outliers", "outliers.cpp:top", "outliers.cpp:wrong", marks=needs("c++")),
        pytest.param("bdeu", "bdeu.R:score", "bdeu.R:wrong", marks=needs("Rscript")),
        pytest.param(
            "triangle-count",
            "exec:java Triangles.java",
            "exec:java Triangles.java wrong",
            marks=needs("java", "javac"),
        ),
        pytest.param(
            "triangle-count",
            "triangles_mpi.c:count",
            "triangles_mpi.c:wrong",
            marks=needs("mpicc", "mpiexec"),
        ),
        pytest.param("top-outliers", "outliers_mpi.py:top", "outliers_mpi.py:wrong", marks=needs("mpiexec")),
    ],
    ids=["c", "cpp", "r", "java", "c-mpi", "python-mpi"],
)
def test_an_example_passes_and_its_wrong_variant_is_caught(monkeypatch, name, right, wrong):
    monkeypatch.chdir(EXAMPLES)
    problem, terms = problem_named(name), Terms(effort=0.002, explain=False)
    with Child() as child:
        passed, failed = (
            verify(problem, candidate(text, problem=problem, ranks=[2]), terms, child)
            for text in (right, wrong)
        )
    assert passed.passed, passed.failed
    assert {check.failure.fault for check in failed.failed} in (
        {"wrong answer"},
        {"answer that depends on the split"},
    )


def test_bnlearn_learns_the_same_graph_as_a_candidate_and_as_a_peer():
    if not has_bnlearn():
        pytest.skip("R's bnlearn is not installed")
    from twinbench import bayesnet

    table, problem = bayesnet.load("asia").sample(500, seed=1), problem_named("structure-learner")
    case = table.apply(lambda column: column.cat.codes).to_numpy("int64"), table.nunique().to_numpy("int64")
    both = candidate(f"{EXAMPLES}/tabu.R:learn", problem=problem), peer(problem.name, "bnlearn tabu")
    theirs, ours = (each.solve(*case) for each in both)
    assert (theirs == ours).all()
    assert theirs.sum() > 3
    assert all({"R", "bnlearn"} <= set(traits(each).tools) for each in both)


@needs("cc", "git")
def test_compare_builds_each_commit_with_its_own_header_and_records_the_compiler(ask):
    Path("count.c").write_text(COUNT)
    git = ["git", "-c", "user.name=A", "-c", "user.email=a@example.org"]
    subprocess.run([*git, "init", "-q"], check=True)
    for more in 0, 1:
        Path("more.h").write_text(f"#define MORE {more}\n")
        subprocess.run([*git, "add", "."], check=True)
        subprocess.run([*git, "commit", "-qm", "Change"], check=True)
    Path("more.h").write_text("#define MORE 0\n")
    command = "compare --problem edges --suite suite.py --candidate count.c:f --commits HEAD^ HEAD --no-gate"
    assert not ask(*command.split(), status=1)["passed"]
    old, new = json.loads(Path("twinbench-results/results.json").read_text())["heats"][0]["timings"]
    assert (old["status"], new["status"], old["traits"]["tools"]["flags"]) == ("timed", "failed", "-O2")
    assert old["traits"]["tools"]["compiler"].split()[0] in Path("twinbench-results/report.html").read_text()


@needs("mpiexec")
def test_bench_times_ranks_and_says_which_candidates_prepare(ask):
    Path("mine.py").write_text(
        "def f(count, comm): return comm.reduce(count)\nf.prepare = lambda edges, vertices: (len(edges),)\n"
    )
    assert ask(
        *["bench", "edges", "--suite", "suite.py", "--candidate", "mine.py:f", "--ranks", "2", "--no-gate"]
    )["ratios"]
    report = Path("twinbench-results/report.html").read_text()
    assert "mine.py:f: on 2 ranks, uses an untimed prepare step" in report
    assert "as fast as the reference on one; it uses an untimed prepare step" in report


@needs("cc")
def test_a_study_reuses_the_answers_of_c_until_a_header_changes(ask):
    Path("learn.c").write_text(
        '#include <stdbool.h>\n#include <stdint.h>\n#include "arc.h"\n'
        "int f(const int64_t *data, int64_t rows, int64_t columns, const int64_t *states, int64_t length,"
        "bool *(*new_answer)(int64_t, int64_t)) { bool *graph = new_answer(columns, columns);"
        "for (int at = 0; at < columns * columns; at++) graph[at] = at == ARC; return 0; }"
    )
    command = "study structure-learner --truth asia --rows 50 --seeds 0 --candidate C=learn.c:f --no-gate"

    def reused():
        ask(*command.split(), "--contender", "reference hill-climb")
        study = json.loads(Path("twinbench-results/results.json").read_text())["study"]
        return study["cells"][0]["runs"]["C"]["reused"]

    Path("arc.h").write_text("#define ARC 1\n")
    assert [reused(), reused()] == [False, True]
    Path("arc.h").write_text("#define ARC 2\n")
    assert not reused()
